"""The two ways to reach an MCP server. Each keeps its own account of a failure, which is clearer than the SDK's."""

import asyncio
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http.client import responses
from typing import Any

import httpx2
from mcp import StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from urllib3.response import HTTPResponse

from tickler.errors import Failure
from tickler.outbound.client import Outbound
from tickler.outbound.credentials import is_under
from tickler.outbound.guard import parse_url
from tickler.outbound.mcp import relay
from tickler.outbound.mcp.workspace import Workspace
from tickler.records.connection import Connection

ANSWER_BYTES = 2_000_000
_TOO_LARGE = f"its answer is over the limit of {ANSWER_BYTES:,} bytes"
_CHUNK_BYTES = 65_536
_CLOSING_SECONDS = 2
# The SDK's HTTP client would choose these, but the address guard's client makes the request.
_OWN_HEADERS = {"host", "connection", "accept-encoding", "user-agent"}


class StdioTransport:
    def __init__(self, connection: Connection, workspace: Workspace | None, timeout: float) -> None:
        self._connection = connection
        self._workspace = workspace
        self._timeout = timeout
        self.problem: str | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        if self._workspace is None:
            self.problem = "it is a command, and commands are off. Start with `tickler serve --workspace DIR`"
            raise Failure(self.problem)
        limits = [str(ANSWER_BYTES), str(self._timeout + _CLOSING_SECONDS)]
        server = StdioServerParameters(
            command=sys.executable,
            args=["-I", "-S", relay.__file__, *limits, self._connection.command or ""],
            env=self._workspace.environment(self._connection.env),
            cwd=self._workspace.workspace,
        )
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as report:
            try:
                async with stdio_client(server, errlog=report) as streams:
                    yield streams
            finally:
                report.seek(0)
                self.problem = report.read().strip() or None


class HttpTransport(httpx2.AsyncBaseTransport):
    """Sends the SDK's requests through the address guard, adding the connection's headers."""

    def __init__(self, connection: Connection, outbound: Outbound, timeout: float) -> None:
        self._url = connection.url or ""
        self._headers = connection.headers
        self._outbound = outbound
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self.problem: str | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        async with (
            httpx2.AsyncClient(transport=self, trust_env=False) as http,
            streamable_http_client(self._url, http_client=http, max_sse_event_size=None) as streams,
        ):
            yield streams

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            return httpx2.Response(405)  # the stream for a server's own notifications, which nothing here reads
        exchange = _Exchange()
        await request.aread()
        threading.Thread(target=self._send, args=(request, exchange), daemon=True).start()
        try:
            answer = await exchange.receive()
        except BaseException:
            await exchange.aclose()
            raise
        if answer is None:
            raise httpx2.ConnectError("the request failed")
        headers = [(name, value) for name, value in answer.headers.items() if name.lower() != "content-encoding"]
        return httpx2.Response(answer.status, headers=headers, stream=exchange)

    def _send(self, request: httpx2.Request, exchange: "_Exchange") -> None:
        """Runs on a thread, since `Outbound` blocks. The body is passed on as it comes: a stream may stay open."""
        closing = request.method == "DELETE"
        deadline = time.monotonic() + _CLOSING_SECONDS if closing else self._deadline
        headers = {name: value for name, value in request.headers.items() if name not in _OWN_HEADERS} | self._headers
        try:
            target = parse_url(str(request.url), "its address")
            if not is_under(parse_url(self._url, "url"), target):
                raise Failure("it redirects to another address. Give the final URL")
            with self._outbound.stream(
                request.method,
                target,
                headers,
                request.content or None,
                timeout=self._timeout,
                deadline=deadline,
                cancel=exchange.cancel,
            ) as answer:
                if not closing:
                    self.problem = _status_problem(answer)
                exchange.pass_on(answer)
        except Failure as failure:
            if not (closing or exchange.closed):
                self.problem = failure.detail
        finally:
            exchange.send(None)


def _status_problem(answer: HTTPResponse) -> str | None:
    """None where the body may hold a JSON-RPC error, which says more."""
    status = answer.status
    if status < 300 or (status in (400, 404) and "json" in answer.headers.get("content-type", "")):
        return None
    hint = ". Check its headers" if status in (401, 403) else ". Give the final URL" if status < 400 else ""
    return f"HTTP {status} {responses.get(status, '')}".strip() + hint


class _Exchange(httpx2.AsyncByteStream):
    """Carries one answer from its thread to the event loop: the head, the chunks of the body, and then None."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[Any] = asyncio.Queue()
        self.cancel = threading.Event()
        self.closed = False

    def pass_on(self, answer: HTTPResponse) -> None:
        size = 0
        self.send(answer)
        while not self.closed and (chunk := answer.read1(_CHUNK_BYTES)):
            if (size := size + len(chunk)) > ANSWER_BYTES:
                raise Failure(_TOO_LARGE)
            self.send(chunk)

    def send(self, item: HTTPResponse | bytes | None) -> None:
        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(self._queue.put_nowait, item)

    async def receive(self) -> Any:
        return await self._queue.get()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while chunk := await self.receive():
            yield chunk

    async def aclose(self) -> None:
        self.closed = True
        self.cancel.set()
