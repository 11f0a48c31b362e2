"""A server's answer, and what its status means for a retry."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from http.client import responses

from tickler.errors import Failure

LONGEST_WAIT = timedelta(days=1)  # nothing is retried for longer
REDIRECT_STATUSES = {301, 302, 303, 307, 308}
_TEMPORARY_4XX = {408, 425, 429}


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str] = field(repr=False)
    """Names in any letter case."""
    body: bytes = field(repr=False)
    truncated: bool
    url: str = field(default="", repr=False)
    """Where the answer came from, after any redirects."""


class StatusFailure(Failure):
    """An answer other than a 2xx. Its `body` may hold secrets, so redact it before showing it."""

    def __init__(self, detail: str, body: bytes, *, permanent: bool = False, retry_after: timedelta | None = None):
        super().__init__(detail, permanent=permanent, retry_after=retry_after)
        self.body = body


def raise_for_status(response: Response) -> None:
    """Anything but a 2xx is a `Failure`. It leaves out the body, where servers often repeat the path."""
    status = response.status
    if 200 <= status < 300:
        return
    detail = f"HTTP {status} {responses.get(status, '')}".strip()
    if status in REDIRECT_STATUSES:
        detail += " (redirects are not followed: give the final URL)"
    if 400 <= status < 500 and status not in _TEMPORARY_4XX:
        raise StatusFailure(detail, response.body, permanent=True)
    raise StatusFailure(detail, response.body, retry_after=_retry_after(response.headers.get("Retry-After", "")))


def wait_of(seconds: object) -> timedelta | None:
    """A wait that a server asked for, if `seconds` is one."""
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds >= 0:
        return None
    return timedelta(seconds=min(seconds, LONGEST_WAIT.total_seconds()))


def _retry_after(header: str) -> timedelta | None:
    with suppress(ValueError):
        return wait_of(float(header))
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(header)
        return wait_of(max(0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()))
    return None
