"""The web console's files. They hold no data, so they need no key."""

import hashlib
from functools import cache
from importlib.resources import files

from tickler.errors import NotFound, quoted
from tickler_api.http import HttpResponse
from tickler_api.routing import route

PAGE = "index.html"
FOLDERS = ("images", "scripts", "styles", "views")
CONTENT_TYPES = {
    "css": "text/css; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "svg": "image/svg+xml",
}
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
# Each file costs an invocation, so a browser keeps it. Its address changes whenever any of the files does.
FOR_GOOD = {"cache-control": "public, max-age=31536000, immutable"}


@route("GET", "/", public=True, documented=False)
def console_page() -> HttpResponse:
    page = (files("tickler_api") / "console" / PAGE).read_text(encoding="utf-8")
    return HttpResponse(200, page.replace("{version}", _version()), _content_type(PAGE), HEADERS)


@route("GET", "/console/{version}/{folder}/{name}", public=True, documented=False)
def console_file(version: str, folder: str, name: str) -> HttpResponse:
    """A page from before a deployment still gets its files, but may not keep them under its older version."""
    text = _files().get(path := f"{folder}/{name}")
    if text is None:
        raise NotFound("not_found", f"The console has no file {quoted(path)}. It starts at /.")
    return HttpResponse(200, text, _content_type(name), HEADERS | (FOR_GOOD if version == _version() else {}))


@cache
def _files() -> dict[str, str]:
    """A request only ever picks from these, so no path that it names is opened."""
    return {
        f"{folder}/{file.name}": file.read_text(encoding="utf-8")
        for folder in FOLDERS
        for file in (files("tickler_api") / "console" / folder).iterdir()
        if not file.name.startswith(".") and file.name.rpartition(".")[2] in CONTENT_TYPES
    }


@cache
def _version() -> str:
    return hashlib.sha256(repr(sorted(_files().items())).encode()).hexdigest()[:12]


def _content_type(name: str) -> str:
    return CONTENT_TYPES[name.rpartition(".")[2]]
