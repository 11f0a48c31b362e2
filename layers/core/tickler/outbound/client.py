"""Every request to an address that a user or a model supplied.

A name is resolved once, and the socket is opened to an address that was checked, so a second DNS answer changes
nothing. A URL's path and query may be a credential: no error or log holds more of it than the host.
"""

import logging
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from http.client import HTTPException
from ipaddress import ip_address
from typing import Any
from urllib.parse import urljoin

from urllib3.connection import HTTPConnection
from urllib3.exceptions import DecodeError, HTTPError
from urllib3.response import HTTPResponse

from tickler.errors import Failure, Invalid
from tickler.outbound.guard import PRIVATE_ADDRESS, Target, escape_url, is_private_name, is_public, parse_url
from tickler.outbound.response import REDIRECT_STATUSES, Response

Resolver = Callable[..., Sequence[tuple[Any, ...]]]
"""Called as `socket.getaddrinfo(host, port, type=SOCK_STREAM)`."""


_HEADERS = {"user-agent": "Tickler", "accept-encoding": "gzip, deflate", "connection": "close"}


# urllib3 warns of a malformed answer with the whole URL.
logging.getLogger("urllib3.connection").addFilter(lambda record: "Failed to parse headers" not in str(record.msg))


class Outbound:
    """An HTTP client that reaches only public addresses, unless `allow_private`."""

    def __init__(
        self, allow_private: bool, resolve: Resolver = socket.getaddrinfo, tls: ssl.SSLContext | None = None
    ) -> None:
        self._allow_private = allow_private
        self._resolve = resolve
        self._tls = tls

    @property
    def tls(self) -> ssl.SSLContext:
        return self._tls or _system_tls()

    def check(self, url: str, *, field: str = "url") -> None:
        """Refuses, with no network, a URL that could never be requested."""
        self.check_host(parse_url(url, field).host, field=field)

    def check_host(self, host: str, *, field: str) -> None:
        """As `check`, for a name or an IP address alone."""
        host = _bare_target(host, 443, field).host
        if not self._allow_private and is_private_name(host):
            raise Invalid("private_address", f"{field}: {host} {PRIVATE_ADDRESS}. Use a public address.")

    def request(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        credentials: Callable[[Target], Mapping[str, str]] | None = None,
        body: bytes | None = None,
        timeout: float,
        max_bytes: int,
        redirects: int = 0,
    ) -> Response:
        """The answer, whatever its status, or a `Failure`.

        `timeout` covers everything from the first look-up to the last byte, and `max_bytes` counts decompressed
        bytes. Only a GET follows redirects, and its `headers` go wherever they lead, so a secret belongs in
        `credentials`, which is asked for the further headers of each address in turn.
        """
        deadline = time.monotonic() + timeout
        follow = redirects > 0 and method == "GET"
        for hop in range(redirects + 1):
            try:
                target = parse_url(url, "a redirect's address" if hop else "the URL")
            except Invalid as refusal:
                raise Failure(refusal.detail.removesuffix("."), permanent=True) from None
            sent = {**(headers or {}), **(credentials(target) if credentials else {})}
            with self.stream(method, target, sent, body, timeout=timeout, deadline=deadline) as answer:
                if not (follow and answer.status in REDIRECT_STATUSES and "location" in answer.headers):
                    content = answer.read(max_bytes + 1)
                    if len(content) <= max_bytes:
                        answer.read(1)  # Only the read after the last one tells that the body was cut short.
                    return Response(answer.status, answer.headers, content[:max_bytes], len(content) > max_bytes, url)
                # Headers are read as Latin-1, so this gives back the bytes that the server meant.
                url = urljoin(url, escape_url(answer.headers["location"].encode("latin-1")))
        raise Failure(f"gave up after {redirects} redirects", permanent=True)

    @contextmanager
    def stream(
        self,
        method: str,
        target: Target,
        headers: Mapping[str, str],
        body: bytes | None,
        *,
        timeout: float,
        deadline: float,
        cancel: threading.Event | None = None,
    ) -> Iterator[HTTPResponse]:
        """One request, with its body still to be read. A network error, in the block too, becomes a `Failure`.

        `deadline` is on the monotonic clock. `timeout` is only for the message. Setting `cancel` ends the request.
        """
        sent = {"host": target.authority} | _HEADERS | {name.lower(): value for name, value in headers.items()}
        with _as_failure(target, timeout), self._connection(target, deadline, cancel) as connection:
            connection.request(method, target.path, body, sent, preload_content=False)
            with closing(connection.getresponse()) as answer:
                yield answer

    @contextmanager
    def open_socket(self, host: str, port: int, *, timeout: float) -> Iterator[socket.socket]:
        """A TCP connection for another protocol, such as SMTP, with the same guard, deadline and errors."""
        deadline, target = time.monotonic() + timeout, _bare_target(host, port, "the host")
        with _as_failure(target, timeout), self._socket(target, deadline) as sock:
            yield sock

    @contextmanager
    def _socket(
        self, target: Target, deadline: float, cancel: threading.Event | None = None
    ) -> Iterator[socket.socket]:
        addresses = self._resolve_allowed(target, deadline)
        with _connect(addresses, deadline) as sock, _shut_down_at(sock, deadline, cancel or threading.Event()):
            yield sock

    @contextmanager
    def _connection(self, target: Target, deadline: float, cancel: threading.Event | None) -> Iterator[HTTPConnection]:
        with ExitStack() as stack:
            sock = stack.enter_context(self._socket(target, deadline, cancel))
            if target.scheme == "https":
                sock = stack.enter_context(self.tls.wrap_socket(sock, server_hostname=target.host.rstrip(".")))
            connection = HTTPConnection(target.host, target.port, timeout=_seconds_left(deadline))
            connection.sock = sock
            connection.auto_open = 0  # It must never resolve the name for itself.
            yield connection

    def _resolve_allowed(self, target: Target, deadline: float) -> list[tuple[Any, ...]]:
        found: Future[Sequence[tuple[Any, ...]]] = Future()

        def look_up() -> None:
            try:
                found.set_result(self._resolve(target.host, target.port, type=socket.SOCK_STREAM))
            except Exception as error:
                found.set_exception(error)

        refusal = Failure(f"{target.host} {PRIVATE_ADDRESS}", permanent=True)
        if not self._allow_private and is_private_name(target.host):
            raise refusal
        # getaddrinfo takes no timeout, so a slow one is left behind in its thread.
        threading.Thread(target=look_up, daemon=True).start()
        addresses = found.result(_seconds_left(deadline))
        allowed = [entry for entry in addresses if self._allow_private or is_public(ip_address(entry[4][0]))]
        if addresses and not allowed:
            raise refusal
        return allowed


def _bare_target(host: str, port: int, field: str) -> Target:
    return parse_url(f"https://{f'[{host}]' if ':' in host else host}:{port}", field)


def _seconds_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _connect(addresses: Sequence[tuple[Any, ...]], deadline: float) -> socket.socket:
    last_error: OSError = socket.gaierror()
    for index, (family, _, _, _, address) in enumerate(addresses):
        # An address that drops packets gets half of the time, which leaves some for the others.
        share = _seconds_left(deadline) / (1 if index == len(addresses) - 1 else 2)
        try:
            with ExitStack() as stack:
                sock = stack.enter_context(socket.socket(family, socket.SOCK_STREAM))
                sock.settimeout(share)
                sock.connect(address)
                sock.settimeout(_seconds_left(deadline))
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                stack.pop_all()
                return sock
        except OSError as error:
            last_error = error
    raise last_error


@contextmanager
def _shut_down_at(sock: socket.socket, deadline: float, done: threading.Event) -> Iterator[None]:
    """Ends the connection at the deadline, or once `done` is set. A socket's own timeout restarts with every byte."""
    with sock.dup() as handle:  # TLS takes the original over.

        def shut_down() -> None:
            done.wait(deadline - time.monotonic())
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Thread(target=shut_down, daemon=True)
        timer.start()
        try:
            yield
        finally:
            done.set()
            timer.join()
            _seconds_left(deadline)  # To the reader, the shutdown looks like a broken answer, or like a whole one.


@contextmanager
def _as_failure(target: Target, timeout: float) -> Iterator[None]:
    """Turns a network error into a `Failure` with a message of our own, since the library's may quote the URL."""
    host = target.authority
    try:
        yield
    except TimeoutError:
        raise Failure(f"{host} did not answer within {round(timeout, 1):g}s") from None
    except socket.gaierror:
        raise Failure(f"the name {target.host} could not be resolved") from None
    except ssl.SSLCertVerificationError as error:
        raise Failure(f"the certificate of {host} is not trusted: {error.verify_message}") from None
    except ssl.SSLError:
        raise Failure(f"the TLS connection to {host} failed") from None
    except (HTTPError, HTTPException, ValueError) as error:
        problem = "could not be decompressed" if isinstance(error, DecodeError) else "was cut short or malformed"
        raise Failure(f"the answer from {host} {problem}") from None
    except OSError as error:
        raise Failure(f"the connection to {host} failed: {(error.strerror or 'no reason given').lower()}") from None


@cache
def _system_tls() -> ssl.SSLContext:
    return ssl.create_default_context()
