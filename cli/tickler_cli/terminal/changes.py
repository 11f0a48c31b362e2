"""What `apply` and `import` change in a task."""

import difflib
import json
from collections.abc import Iterable

from tickler_cli.terminal.screen import Screen, shorten

INDENT = 4
# Longer values get a line each, or a diff.
_SHORT_CHARACTERS = 30


def print_differences(screen: Screen, differences: Iterable[tuple[str, object, object]]) -> None:
    """Print each field with its old and new value. None is a field that is not set."""
    for field, old, new in differences:
        before, after = _format_value(old), _format_value(new)
        if all(text == shorten(text, _SHORT_CHARACTERS) for text in (before, after)):
            screen.line((f"{field}: ", "dim"), (before, "red"), " → ", (after, "green"), indent=INDENT)
            continue
        screen.line((f"{field}:", "dim"), indent=INDENT)
        old_lines, new_lines = ([] if value is None else _format_value(value).split("\n") for value in (old, new))
        for line in list(difflib.unified_diff(old_lines, new_lines, n=1, lineterm=""))[3:]:
            text = "  …" if line.startswith("@@") else f"{line[0]} {line[1:]}"
            screen.line((text, {"-": "red", "+": "green"}.get(line[0], "dim")), indent=INDENT + 2)


def _format_value(value: object) -> str:
    if value is None:
        return "(not set)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
