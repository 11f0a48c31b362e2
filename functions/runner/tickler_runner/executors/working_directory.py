"""Running a command in a folder of the workspace."""

import shlex

# Every back end starts its shell in the workspace, and only that shell can see where a symbolic link leads.
# It is one line, so that the line numbers in the command's own errors stay right.
_ENTER = (
    'tickler_root=$(pwd -P); cd -P {path} 2>/dev/null || {{ printf "%s\\n" {missing}; exit 1; }}; '
    'case "$PWD/" in "${{tickler_root%/}}"/*) ;; *) printf "%s\\n" {outside}; exit 1;; esac; unset tickler_root; '
)


def in_directory(command: str, cwd: str | None) -> str:
    """The command, preceded by a change to `cwd` that fails unless that is a folder inside the workspace."""
    if cwd is None:
        return command
    enter = _ENTER.format(
        path=shlex.quote(f"./{cwd}"),
        missing=shlex.quote(f'cwd "{cwd}" is not a folder in the workspace, so the command was not run.'),
        outside=shlex.quote(f'cwd "{cwd}" leads outside the workspace, so the command was not run.'),
    )
    return enter + command
