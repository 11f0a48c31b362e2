"""An authorization request: checking its parameters, and the redirect that answers it."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode, urlsplit

from tickler.actions.access.oauth_grants import OAuthError
from tickler.records.oauth import AuthorizationRequest
from tickler.services import Services
from tickler_api.http import HttpRequest
from tickler_api.oauth.addresses import origin_of, read_resource
from tickler_api.oauth.clients import Client, find_client

_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")


@dataclass(frozen=True)
class Callback:
    """Where the answer goes."""

    redirect_uri: str
    state: str | None
    issuer: str

    def url(self, **answer: str) -> str:
        parameters = answer | ({} if self.state is None else {"state": self.state}) | {"iss": self.issuer}
        return f"{self.redirect_uri}{'&' if '?' in self.redirect_uri else '?'}{urlencode(parameters)}"


@dataclass(frozen=True)
class Authorization:
    """What the consent page asks about."""

    client: Client
    callback: Callback
    request: AuthorizationRequest
    session: str | None
    """From the MCP address. If that names none, the user chooses."""
    timezone: str | None
    """From the MCP address's query."""


def read_authorization(services: Services, http: HttpRequest) -> Authorization:
    """Check the query. A refusal has `return_url` in `extra` once the redirect is known to be the client's own."""
    query = {name: value for name, value in http.query.items() if value}  # in OAuth, an empty parameter is absent
    client, issuer = find_client(services, query.get("client_id", "")), origin_of(http)
    callback = Callback(client.choose_redirect(query.get("redirect_uri")), query.get("state"), issuer)
    try:
        if query.get("response_type") != "code":
            raise OAuthError("unsupported_response_type", "response_type must be code.")
        if query.get("code_challenge_method") != "S256" or not _CHALLENGE.fullmatch(query.get("code_challenge", "")):
            raise OAuthError("invalid_request", "PKCE is required: send code_challenge with the method S256.")
        resource, session = read_resource(query.get("resource"), issuer)
    except OAuthError as error:
        return_url = callback.url(error=error.code, error_description=error.detail)
        raise OAuthError(error.code, error.detail, return_url=return_url) from None
    request = AuthorizationRequest(
        client_id=client.id,
        client_name=client.name,
        redirect_uri=callback.redirect_uri,
        code_challenge=query["code_challenge"],
        resource=resource,
    )
    timezone = parse_qs(urlsplit(query.get("resource", "")).query).get("timezone")
    return Authorization(client, callback, request, session, timezone[0] if timezone else None)
