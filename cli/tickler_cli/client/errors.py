"""Why a command could not do its job, and the exit code that says so."""

from typing import Any

from tickler_cli.exit_codes import ExitCode
from tickler_client import ApiError, TicklerError, Unreachable


class CliError(TicklerError):
    """An error that the command line found by itself."""

    def __init__(self, code: str, detail: str, exit_code: ExitCode = ExitCode.REFUSED, /, **extra: Any) -> None:
        super().__init__(code, detail, **extra)
        self.exit_code = exit_code


def usage_error(detail: str) -> CliError:
    return CliError("usage", detail, ExitCode.USAGE)


def exit_code_for(error: Exception) -> ExitCode:
    match error:
        case CliError():
            return error.exit_code
        case Unreachable():
            return ExitCode.UNREACHABLE
        case ApiError(status=401 | 403):
            return ExitCode.DENIED
        case TicklerError(code="usage"):
            return ExitCode.USAGE
    return ExitCode.REFUSED
