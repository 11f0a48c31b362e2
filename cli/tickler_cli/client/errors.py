"""Why a command could not do its job, and the exit code that says so."""

from enum import IntEnum
from typing import Any


class ExitCode(IntEnum):
    REFUSED = 1
    """The request was refused, or the work failed."""
    USAGE = 2
    UNREACHABLE = 3
    """No server was found, or it did not answer."""
    DENIED = 4
    """The key is missing, unknown, or not allowed to do this."""
    INTERRUPTED = 130


class CliError(Exception):
    """`extra` holds the further members of the API's problem JSON, such as `candidates`."""

    def __init__(self, code: str, detail: str, exit_code: ExitCode = ExitCode.REFUSED, /, **extra: Any) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.exit_code = exit_code
        self.extra = extra


def usage_error(detail: str) -> CliError:
    return CliError("usage", detail, ExitCode.USAGE)
