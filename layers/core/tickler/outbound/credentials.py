"""Which requests get a connection's headers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from unicodedata import normalize
from urllib.parse import unquote

from tickler.outbound.guard import Target, parse_url
from tickler.outbound.redaction import Redactor, secrets_in_url, secrets_in_values
from tickler.records.connection import Connection

_DECODINGS = 3


def headers_for(connections: Sequence[Connection], target: Target) -> Mapping[str, str]:
    """The headers of the `http` connection with the longest `url` that `target` is under. The first wins a tie."""
    bases = [(parse_url(each.url, "url"), each) for each in connections if each.type == "http" and each.url]
    covering = [(len(_segments(base)), each) for base, each in bases if is_under(base, target)]
    return max(covering, key=lambda pair: pair[0])[1].headers if covering else {}


def is_under(base: Target, target: Target) -> bool:
    """Whether `target` has the scheme, host and port of `base`, and a path that no server could read as outside it."""
    if (target.scheme, target.host, target.port) != (base.scheme, base.host, base.port):
        return False
    prefix, segments = _segments(base), _segments(target)
    if segments[: len(prefix)] != prefix:
        return False
    return not (prefix and any(map(may_leave_directory, segments[len(prefix) :])))


def may_leave_directory(segment: str) -> bool:
    """Whether a server might read it as `..`. Some decode twice, split at a backslash, or drop what follows a `;`."""
    for _ in range(_DECODINGS):
        segment = normalize("NFKC", unquote(segment))
    if re.search(r"%(25|2e|2f|5c|u[0-9a-f]{4})|\ufffd", segment, re.IGNORECASE):  # still encoded, or not UTF-8
        return True
    return any(re.match(r"\s*\.\s*\.[.\s]*($|[;?#\0])", part) for part in re.split(r"[/\\]", segment))


def redactor_for(connections: Sequence[Connection]) -> Redactor:
    return Redactor(secret for connection in connections for secret in _secrets(connection))


def _secrets(connection: Connection) -> Iterator[str]:
    yield from secrets_in_values(connection.headers)
    yield from secrets_in_values(connection.env)
    if connection.type == "mcp" and connection.url:
        yield from secrets_in_url(connection.url)


def _segments(target: Target) -> list[str]:
    return target.path.partition("?")[0].rstrip("/").split("/")[1:]
