"""Removing what only a terminal can show: colours, cursor moves, titles and redrawn progress bars."""

import re

_ESCAPE = re.compile(
    r"""
      (?:\x1b\[|\x9b) [0-?]*+ [ -/]*+ [@-~]?                        # colours and cursor moves
    | (?:\x1b[\]PX^_]|\x9d) [^\x07\x1b\x9c\x9d\n]*+ (?:\x07|\x1b\\|\x9c)  # titles, links and other strings
    | \x1b [ -/]*+ [0-~]?                                           # character sets, and a bare escape
    | [\x07\x0e\x0f]                                                # the bell, and shifts
    """,
    re.VERBOSE,
)
# `man` prints bold as "b", backspace, "b", and a spinner erases each of its frames.
_BACKSPACE = re.compile(r"[^\x08\n]?\x08")


def strip_escapes(text: str) -> str:
    return _ESCAPE.sub("", text)


def as_displayed(output: str) -> str:
    """A command's output with no escapes, and of each line that was redrawn only the last version."""
    lines = _BACKSPACE.sub("", strip_escapes(output)).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
