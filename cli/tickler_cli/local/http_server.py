"""An HTTP server on loopback. waitress reads a whole request before a thread takes it, so slow clients hold none."""

import resource
import threading
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any, Self
from wsgiref.types import StartResponse, WSGIEnvironment

from waitress import wasyncore
from waitress.server import create_server

from tickler.errors import Refusal, TooLarge
from tickler_api.http import refused
from tickler_cli.local.threads import Threads

HOST = "127.0.0.1"
THREADS = 8
# A connection that sends nothing for this long is closed, unless its request is being answered.
IDLE_SECONDS = 30
MOST_CONNECTIONS = 1000
# API Gateway's own limit. The api function has a lower one.
MOST_BYTES = 10 * 1024 * 1024
# A body up to this size is received before it is refused, since most clients read no answer until they have sent all.
MOST_RECEIVED_BYTES = 100 * 1024 * 1024

Response = tuple[int, dict[str, str], bytes]


class LoopbackServer:
    """It listens from when it is made, and answers from `start`. A subclass gives `answer`."""

    def __init__(self, port: int, threads: Threads, host: str = HOST) -> None:
        self._threads = threads
        self._sockets: dict[int, Any] = {}
        self._polling = threading.Lock()
        self._stopping = False
        open_files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        try:
            server: Any = create_server(
                self._application,
                map=self._sockets,
                host=host,
                port=port,
                threads=THREADS,
                channel_timeout=IDLE_SECONDS,
                cleanup_interval=1,
                connection_limit=min(MOST_CONNECTIONS, open_files // 2) if open_files > 0 else MOST_CONNECTIONS,
                max_request_body_size=MOST_RECEIVED_BYTES,
                inbuf_overflow=2 * 1024 * 1024,  # every body that the API takes stays in memory, so needs no disk
                outbuf_overflow=MOST_BYTES,
                clear_untrusted_proxy_headers=False,
                ident="tickler",
            )
        except OSError:
            wasyncore.close_all(self._sockets)
            raise
        self._server = server
        self.port = int(server.effective_port)
        self.url = f"http://{host}:{self.port}"

    def start(self) -> Self:
        self._threads.repeat("http", self._poll)
        return self

    def stop(self) -> None:
        self._stopping = True
        self._server.task_dispatcher.set_thread_count(0)
        self._server.pull_trigger()  # ends the poll under way
        with self._polling:
            wasyncore.close_all(self._sockets)

    def answer(self, method: str, target: str, headers: dict[str, str], body: bytes) -> Response:
        """Header names are in lower case."""
        raise NotImplementedError

    def _poll(self) -> None:
        with self._polling:
            if self._stopping:
                raise StopIteration
            wasyncore.loop(timeout=1, use_poll=True, map=self._sockets, count=1)

    def _application(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        method = environ["REQUEST_METHOD"]
        try:
            if int(environ.get("CONTENT_LENGTH") or 0) > MOST_BYTES:
                raise TooLarge("too_large", "The body is over the limit of 1 MB.")
            request = environ["REQUEST_URI"], _request_headers(environ), environ["wsgi.input"].read()
            status, headers, body = self.answer("GET" if method == "HEAD" else method, *request)
        except Refusal as refusal:
            event = refused(refusal).to_event()
            status, headers, body = event["statusCode"], event["headers"], event["body"].encode()
        headers = {name.lower(): value for name, value in headers.items()} | {"content-length": str(len(body))}
        start_response(f"{status} {HTTPStatus(status).phrase}", list(headers.items()))
        return [b"" if method == "HEAD" else body]


def _request_headers(environ: WSGIEnvironment) -> dict[str, str]:
    # WSGI gives headers as Latin-1, but clients send a key such as "clé" as UTF-8.
    return {
        name.removeprefix("HTTP_").replace("_", "-").lower(): value.encode("latin-1").decode(errors="replace")
        for name, value in environ.items()
        if name.startswith(("HTTP_", "CONTENT_"))
    }
