"""Printing the text of a signal or the output of a run."""

from tickler_cli.terminal.screen import Screen, sanitize


def print_result(screen: Screen, text: str, *, is_markdown: bool, indent: int = 0) -> None:
    """Markdown is rendered on a terminal only, so that a pipe or a file gets it as it was written."""
    if is_markdown and screen.is_terminal:
        from tickler_cli.terminal.markdown import render_markdown  # slow to load

        render_markdown(screen, sanitize(text), indent)
    else:
        screen.line(text.rstrip(), indent=indent)


def print_difference(screen: Screen, difference: str) -> None:
    for line in difference.rstrip().split("\n"):
        screen.line((line, {"+": "green", "-": "red"}.get(line[:1], "")), indent=2)
