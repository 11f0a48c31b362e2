"""The page behind an answer link. Mail scanners and previews open links, so only a POST changes anything."""

import base64
import hashlib
from html import escape
from urllib.parse import parse_qsl

from tickler import services
from tickler.actions.answer_links import PATH, open_answer_link
from tickler.actions.signal_buttons import buttons_for, describe_answer, describe_offer, press_button
from tickler.errors import Conflict, Refusal
from tickler.records.signal import Signal
from tickler_api.http import HttpRequest, HttpResponse
from tickler_api.routing import route

STYLE = (
    ":root{color-scheme:light dark}body{font:1.1rem/1.5 system-ui,sans-serif;max-width:34rem;margin:2rem auto;"
    "padding:0 1rem}h1{font-size:1rem;opacity:.7}p{white-space:pre-wrap;overflow-wrap:anywhere}"
    "button{font:inherit;padding:.7rem 1.1rem;margin:0 .5rem .5rem 0}"
)
STYLE_HASH = base64.b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()
HEADERS = {
    "content-security-policy": (
        f"default-src 'none'; style-src 'sha256-{STYLE_HASH}'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "referrer-policy": "no-referrer",
    "x-robots-tag": "noindex",
    "access-control-allow-origin": "*",  # ntfy's web app posts from its own origin. The token is the only credential.
}


@route("GET", f"{PATH}/{{token}}", public=True, documented=False)
def show_signal(token: str) -> HttpResponse:
    try:
        caller, signal = open_answer_link(services.current(), token)
        _require_open(signal, caller.session.timezone)
    except Refusal as refusal:
        return _page(refusal.status, refusal.detail)
    buttons = "".join(
        f'<button name="answer" value="{each.name}">{escape(each.label)}</button>'
        for each in buttons_for(signal, can_approve=caller.grant.allows("approve"))
    )
    return _page(200, describe_offer(signal), f'<form method="post">{buttons}</form>')


@route("POST", f"{PATH}/{{token}}", public=True, documented=False)
def answer_signal(http: HttpRequest, token: str) -> HttpResponse:
    button = dict(parse_qsl(http.body.decode(errors="replace"))).get("answer", "").strip()
    try:
        caller, signal = open_answer_link(services.current(), token)
        _require_open(signal, caller.session.timezone)
        return _page(200, describe_answer(press_button(caller, signal, button), caller.session.timezone))
    except Refusal as refusal:
        return _page(refusal.status, refusal.detail)


def _require_open(signal: Signal, timezone: str) -> None:
    """A used link no longer shows the signal's text."""
    if signal.status != "open":
        raise Conflict("already_answered", f"This has already been answered.\n{describe_answer(signal, timezone)}")


def _page(status: int, text: str, form: str = "") -> HttpResponse:
    html = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>Tickler</title><style>{STYLE}</style><main><h1>Tickler</h1><p>{escape(text)}</p>{form}</main></html>"
    )
    return HttpResponse(status, html, "text/html; charset=utf-8", HEADERS)
