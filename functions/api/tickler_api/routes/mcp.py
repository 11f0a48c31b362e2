"""The Model Context Protocol."""

from tickler.errors import Forbidden
from tickler.requests import validate
from tickler_api.http import HttpRequest, HttpResponse
from tickler_api.routes.conversation import ContextQuery
from tickler_api.routing import ApiCall, S, route

LOOPBACK = ("127.0.0.1", "localhost")


@route("POST", f"{S}/mcp", documented=False)
def mcp(call: ApiCall) -> HttpResponse:
    """One JSON-RPC message of the Model Context Protocol, over Streamable HTTP."""
    from tickler_api.mcp import Toolbox, answer  # other requests should not pay for these on a cold start

    _require_own_origin(call.http)
    caller = call.caller(validate(ContextQuery, call.http.query).timezone)
    return answer(call.http, Toolbox(call, caller.for_model()))


def _require_own_origin(request: HttpRequest) -> None:
    # Plain HTTP counts only on loopback: a page whose name was rebound to this machine matches its own Host.
    host = request.headers.get("host", "")
    own = f"{'http' if host.partition(':')[0] in LOOPBACK else 'https'}://{host}"
    if request.headers.get("origin", own) != own:
        raise Forbidden("forbidden", "A page from another origin may not call this. Send no Origin header.")
