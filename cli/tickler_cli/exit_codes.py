"""The exit codes of the `tickler` command."""

from enum import IntEnum


class ExitCode(IntEnum):
    REFUSED = 1
    """The request was refused, or the work failed."""
    USAGE = 2
    UNREACHABLE = 3
    """No server was found, or it did not answer."""
    DENIED = 4
    """The key is missing, unknown, or not allowed to do this."""
    INTERRUPTED = 130
