"""The web console. Its files hold no data, so they need no key."""

import json

from pydantic import Field

from tickler.errors import NotFound, quoted
from tickler.requests import Fields, validate
from tickler_api.console.bundle import load_assets, load_page
from tickler_api.http import HttpResponse
from tickler_api.routing import ApiCall, route

POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # These two make the browser refuse innerHTML and its kin, so that stored text cannot become markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
HEADERS = {
    "content-security-policy": "; ".join(POLICY),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
}
CACHE_FOREVER = {"cache-control": "public, max-age=31536000, immutable"}


class MarkdownFields(Fields):
    texts: list[str] = Field([], max_length=20)


@route("GET", "/", public=True, documented=False)
def console_page() -> HttpResponse:
    """The page. It is never cached, and names its files by their content's hash."""
    return HttpResponse(200, load_page(), "text/html; charset=utf-8", HEADERS)


@route("GET", "/console/{version}/{name}", public=True, documented=False)
def console_file(version: str, name: str) -> HttpResponse:
    """A page from before a deployment still gets its files, but may not keep them under its older version."""
    asset = load_assets().get(name)
    if asset is None:
        raise NotFound("not_found", f"The console has no file {quoted(name)}. It starts at /.")
    caching = CACHE_FOREVER if version == asset.version else {}
    return HttpResponse(200, asset.text, asset.content_type, HEADERS | caching)


@route("POST", "/console/markdown", documented=False)
def parse_markdown(call: ApiCall) -> HttpResponse:
    """Each text as a tree of elements. It is for the console alone, and may change with it."""
    from tickler_api.console.markdown_tree import build_tree  # the parser is slow to load

    texts = validate(MarkdownFields, call.http.json).texts
    return HttpResponse(200, json.dumps({"trees": [build_tree(text) for text in texts]}))
