"""The server's addresses in OAuth: its origin is the issuer, and its MCP addresses are the resources."""

import re
from urllib.parse import unquote, urlsplit

from tickler import services
from tickler.actions.access.oauth_grants import OAuthError
from tickler.actions.caller import SESSION_ID
from tickler_api.http import HttpRequest

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"

_MCP_PATH = re.compile(rf"((/v1/sessions/(?P<session>{SESSION_ID.pattern}))?/mcp)?")


def origin_of(request: HttpRequest) -> str:
    return request.server_origin(services.current().settings.public_url)


def canonical_resource(url: str) -> str:
    """One spelling for each address. The query is left out, since it selects nothing."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise OAuthError("invalid_target", "resource is not an address.") from None
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}://{host}{unquote(parts.path).rstrip('/')}"


def read_resource(written: str | None, origin: str) -> tuple[str, str | None]:
    """The resource that a client asks for, and the session in its path, if it has one."""
    resource = canonical_resource(written or origin)
    path = _MCP_PATH.fullmatch(resource.removeprefix(origin))
    if path is None or not resource.startswith(origin):
        raise OAuthError("invalid_target", f"resource must be {origin}/mcp or {origin}/v1/sessions/SESSION/mcp.")
    return resource, path["session"]
