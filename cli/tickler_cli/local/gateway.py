"""API Gateway, on loopback: turns HTTP requests into the events that it would send."""

import base64
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, Self

from tickler.errors import Conflict, Forbidden, Refusal, TooLarge, Unreadable
from tickler.requests import Fields, Short, validate
from tickler.schedules import format_instant, parse_duration
from tickler_api.http import HttpRequest, HttpResponse, refused
from tickler_cli.local.clocks import StoppedClock
from tickler_cli.local.stack import Stack

HOST = "127.0.0.1"
ADVANCE = "/_local/advance"
# API Gateway's own limit. The api function has a lower one.
MOST_BYTES = 10 * 1024 * 1024


class AdvanceFields(Fields):
    by: Short


def api_event(method: str, target: str, headers: dict[str, str], body: bytes) -> dict[str, Any]:
    """Payload format 2.0."""
    path, _, query = target.partition("?")
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": {name.lower(): value for name, value in headers.items()},
        "requestContext": {"stage": "$default", "http": {"method": method, "path": path, "sourceIp": HOST}},
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), _Exchange)
        self.url = f"http://{HOST}:{self.server_address[1]}"

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own looks up the host's name, which can take seconds

    def start(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), name="http", daemon=True).start()
        return self

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def answer(
        self, method: str, target: str, headers: dict[str, str], body: bytes
    ) -> tuple[int, dict[str, str], bytes]:
        raise NotImplementedError


class Gateway(LoopbackServer):
    def __init__(self, port: int, stack: Stack, advance: Callable[[float], None]) -> None:
        super().__init__(port)
        self._stack = stack
        self._advance = advance
        self._api = next(function for function in stack.functions.values() if function.behind_api)

    def answer(
        self, method: str, target: str, headers: dict[str, str], body: bytes
    ) -> tuple[int, dict[str, str], bytes]:
        event = api_event(method, target, headers, body)
        if (method, target) == ("POST", ADVANCE):
            return _unpacked(self._advanced(HttpRequest.of(event)).to_event())
        return _unpacked(self._stack.invoke(self._api, event))

    def _advanced(self, request: HttpRequest) -> HttpResponse:
        if request.headers.get("origin", self.url) != self.url:  # it takes no key, so no web page may call it
            raise Forbidden("forbidden", "A page from another origin may not move the clock.")
        if not isinstance(self._stack.clock, StoppedClock):
            raise Conflict(
                "real_clock", "The clock is the real one. Start with --clock INSTANT to have one that moves."
            )
        by = validate(AdvanceFields, request.json).by
        length = timedelta(0) if by in ("0", "0s") else parse_duration(by, field="by")
        self._advance(length.total_seconds())
        return HttpResponse(200, json.dumps({"now": format_instant(self._stack.clock.now())}))


def _unpacked(answer: dict[str, Any]) -> tuple[int, dict[str, str], bytes]:
    body = base64.b64decode(answer["body"]) if answer["isBase64Encoded"] else answer["body"].encode()
    return answer["statusCode"], answer["headers"], body


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: LoopbackServer

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client went away
            super().handle()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("do_"):  # every method is the function's to judge
            return self._exchange
        raise AttributeError(name)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _exchange(self) -> None:
        try:
            # http.server reads headers as Latin-1, but clients send a key such as "clé" as UTF-8.
            given = {name: value.encode("latin-1").decode(errors="replace") for name, value in self.headers.items()}
            status, headers, body = self.server.answer(self.command, self.path, given, self._body())
        except Refusal as refusal:
            status, headers, body = _unpacked(refused(refusal).to_event())
            headers["connection"] = "close"  # some of the body may be unread
        self.send_response(status)
        for name, value in {name.lower(): value for name, value in headers.items()}.items():
            if name not in ("content-length", "date", "server"):
                self.send_header(name, value)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def _body(self) -> bytes:
        if self.headers.get("transfer-encoding", "").lower() != "chunked":
            return self._read(self.headers.get("content-length", "0"), 10, MOST_BYTES)
        body = bytearray()
        while chunk := self._read(self.rfile.readline(100).partition(b";")[0], 16, MOST_BYTES - len(body)):
            body += chunk
            self.rfile.readline(2)
        self.rfile.readline(2)
        return bytes(body)

    def _read(self, written: str | bytes, base: int, room: int) -> bytes:
        try:
            length = int(written, base)
        except ValueError:
            length = -1
        if length < 0:
            raise Unreadable("unreadable", "The length of the body is not a number of bytes.")
        if length > room:
            raise TooLarge("too_large", "The body is over the limit of 1 MB.")
        return self.rfile.read(length)
