"""Requests to the HTTP API. One that may have been lost is repeated, and a POST acts once however often it is sent."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

import urllib3
from urllib3.exceptions import HTTPError, NewConnectionError, ProtocolError, ReadTimeoutError

from tickler import __version__
from tickler.errors import quoted
from tickler_cli.client.errors import CliError, ExitCode, usage_error
from tickler_cli.client.servers import Server

Json = dict[str, Any]

# The waits before each further try.
PAUSES: tuple[float, ...] = (0.25, 0.5, 1, 2, 4)
# API Gateway gives up after 30 seconds.
TIMEOUT = urllib3.Timeout(connect=5, read=35)
# Tickler's own "try again", and API Gateway's.
PASSING = (429, 502, 503, 504)


class TemporaryError(CliError):
    """The same request may yet succeed."""


def segment(name: str) -> str:
    """A user's word as one segment of a path. Dots alone would climb out of it, to another route."""
    if name in ("", ".", ".."):
        raise usage_error(f"{quoted(name)} cannot be used as a name.")
    return quote(name, safe="@:", errors="replace")


class Api:
    def __init__(self, server: Server) -> None:
        self.server = server
        # With retries off it follows no redirect either, so the key goes nowhere else.
        self._pool = urllib3.PoolManager(retries=False, timeout=TIMEOUT, maxsize=4)

    def get(self, path: str, **query: object) -> Json:
        given = {name: value for name, value in query.items() if value is not None}
        return self.send("GET", f"{path}?{urlencode(given)}" if given else path)

    def post(self, path: str, /, **body: object) -> Json:
        return self.send("POST", path, {name: value for name, value in body.items() if value is not None})

    def items(self, path: str, **query: object) -> Iterator[Json]:
        """A whole list, newest first, fetched only as far as it is read."""
        cursor = None
        while True:
            page = self.get(path, **query, cursor=cursor)
            yield from page["items"]
            if (cursor := page["next"]) is None:
                return

    def send(self, method: str, path: str, body: Json | None = None) -> Json:
        headers = {"authorization": f"Bearer {self.server.key}", "user-agent": f"tickler/{__version__}"}
        if method == "POST":
            headers["idempotency-key"] = secrets.token_urlsafe(18)
        for tries, pause in enumerate(PAUSES):
            with suppress(TemporaryError):
                return self._once(method, path, headers, body, repeated=tries > 0)
            time.sleep(pause)
        return self._once(method, path, headers, body, repeated=True)

    def _once(self, method: str, path: str, headers: dict[str, str], body: Json | None, *, repeated: bool) -> Json:
        url = self.server.url
        sent = {name: value.encode(errors="replace").decode("latin-1") for name, value in headers.items()}
        if body is not None:
            sent["content-type"] = "application/json"
        try:
            answer = self._pool.request(
                method, url + path, body=None if body is None else json.dumps(body), headers=sent, redirect=False
            )
        except HTTPError as error:
            raise self._unanswered(error, method, repeated) from None
        return {} if answer.status == 204 else self._read(answer.status, answer.data)

    def _unanswered(self, error: HTTPError, method: str, repeated: bool) -> CliError:
        where = f"{self.server.url} ({self.server.source})"
        if repeated or isinstance(error, ProtocolError | ReadTimeoutError):
            caution = "" if method == "GET" else " The request may have taken effect, so look before you repeat it."
            kind = (
                CliError if isinstance(error, ReadTimeoutError) else TemporaryError
            )  # the user has waited long enough
            return kind("no_answer", f"{where} did not answer.{caution}", ExitCode.UNREACHABLE)
        cause = getattr(error.__cause__, "strerror", None) if isinstance(error, NewConnectionError) else None
        detail = f"Cannot reach {where}: {cause or error}. Check the address, or start a server with `tickler serve`."
        return CliError("unreachable", detail, ExitCode.UNREACHABLE)

    def _read(self, status: int, data: bytes) -> Json:
        try:
            body = json.loads(data)
        except ValueError:
            body = None
        if isinstance(body, dict) and status < 300:
            return body
        if isinstance(body, dict) and {"code", "detail"} <= body.keys():
            code, detail = body.pop("code"), body.pop("detail")
            if status in PASSING or code == "in_progress":
                detail = "The server is too busy to answer. The request may have taken effect: look, then try again."
                raise TemporaryError(code, detail, ExitCode.UNREACHABLE, **body)
            raise CliError(code, detail, ExitCode.DENIED if status in (401, 403) else ExitCode.REFUSED, **body)
        if status in PASSING:
            raise TemporaryError(
                "unavailable", f"{self.server.url} answers {status}. Try again later.", ExitCode.UNREACHABLE
            )
        detail = f"{self.server.url} answers {status}, and not as Tickler does. Check the address."
        raise CliError("not_tickler", detail, ExitCode.UNREACHABLE)
