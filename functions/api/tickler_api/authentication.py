"""Who sent a request: the holder of a key, or at an MCP address of an OAuth access token."""

from urllib.parse import quote, unquote

from tickler import services
from tickler.actions.access.keys import authenticate
from tickler.actions.access.oauth_grants import authenticate_token, is_access_token
from tickler.actions.caller import RequestContext
from tickler.errors import Unauthorized
from tickler_api.http import HttpRequest
from tickler_api.oauth.addresses import RESOURCE_METADATA, canonical_resource, origin_of
from tickler_api.routing import DEFAULT_SESSION, ApiCall, Route


def authenticate_call(route: Route, request: HttpRequest, session: str | None) -> ApiCall:
    """Check the request's bearer token, or raise `Unauthorized`. `session` is the one in its path."""
    current, secret = services.current(), _read_bearer(request)
    if not is_access_token(secret):
        grant, oauth = authenticate(current, secret), None
    elif route.takes_oauth:
        grant, oauth = authenticate_token(current, secret, canonical_resource(origin_of(request) + request.path))
    else:
        raise Unauthorized("unauthorized", "An OAuth access token works only for MCP. This route needs a key.")
    if session is None:
        session = grant.session or DEFAULT_SESSION
    return ApiCall(current, request, grant, RequestContext(current.now()), session, oauth)


def challenge_for(route: Route, request: HttpRequest) -> str:
    """The WWW-Authenticate header of a 401, from which an MCP client learns how to sign in."""
    if not route.takes_oauth:
        return "Bearer"
    target = quote(unquote(request.path), safe="/:@")
    if request.query_string:
        target += "?" + quote(request.query_string, safe="%/:=&+", errors="replace")
    error = 'error="invalid_token", ' if "authorization" in request.headers else ""
    return f'Bearer {error}resource_metadata="{origin_of(request)}{RESOURCE_METADATA}{target}"'


def _read_bearer(request: HttpRequest) -> str:
    scheme, _, secret = request.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthorized("unauthorized", "Send a key in the header: Authorization: Bearer KEY")
    return secret.strip()
