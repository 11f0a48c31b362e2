"""An OAuth client by hand, through the api handler."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.harness import ADMIN_KEY, Client

ORIGIN = "https://abc123.execute-api.eu-west-1.amazonaws.com"
REDIRECT = "https://assistant.example/callback"
# The example in RFC 7636, appendix B.
VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"


class AtOrigin(Client):
    """Its requests name the server as API Gateway's do."""

    def send(self, method, path, body=None, headers=None):
        return super().send(method, path, body, {"Host": urlsplit(ORIGIN).netloc} | (headers or {}))


def encode(fields):
    return urlencode({name: value for name, value in fields.items() if value is not None})


def callback_of(answer):
    assert answer.status == 303, answer.text
    return dict(parse_qsl(urlsplit(answer.headers["location"]).query))


class OAuthClient:
    """A parameter given as None is left out."""

    def __init__(self, world, path="/mcp", name="Assistant", redirect=REDIRECT):
        self.world, self.http = world, AtOrigin(world, None)
        self.id = self.http.post("/oauth/register", client_name=name, redirect_uris=[redirect]).ok["client_id"]
        self.common = {"redirect_uri": redirect, "resource": path and ORIGIN + path}

    def authorize_url(self, **changes):
        asked = {"client_id": self.id, "response_type": "code", "state": "s t&ate"}
        pkce = {"code_challenge": CHALLENGE, "code_challenge_method": "S256"}
        return f"/oauth/authorize?{encode(self.common | asked | pkce | changes)}"

    def page(self, **changes):
        return self.http.get(self.authorize_url(**changes))

    def consent(self, url=None, **form):
        return self.submit(url or self.authorize_url(), **{"key": ADMIN_KEY, "answer": "allow"} | form)

    def code(self, **form):
        return callback_of(self.consent(**form))["code"]

    def exchange(self, code, **changes):
        fields = {"grant_type": "authorization_code", "client_id": self.id, "code": code, "code_verifier": VERIFIER}
        return self.submit("/oauth/token", **self.common | fields | changes)

    def connect(self, **form):
        return self.exchange(self.code(**form)).ok

    def refresh(self, tokens, **changes):
        fields = {"grant_type": "refresh_token", "client_id": self.id, "refresh_token": tokens["refresh_token"]}
        return self.submit("/oauth/token", **fields | changes)

    def submit(self, path, **form):
        return self.http.send("POST", path, encode(form).encode())

    def holder(self, tokens, session="default"):
        return AtOrigin(self.world, tokens["access_token"], session)
