"""The errors that the client raises."""

from typing import Any


class TicklerError(Exception):
    """`code` is stable, and `detail` is for people. `extra` has the error's other members, such as `candidates`."""

    def __init__(self, code: str, detail: str, /, **extra: Any) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.extra = extra

    def __str__(self) -> str:
        return self.detail


class ApiError(TicklerError):
    """The server refused the request."""

    status: int
    """The HTTP status."""


class Unreachable(TicklerError):
    """No Tickler server answered, after any retries. A write may have taken effect."""
