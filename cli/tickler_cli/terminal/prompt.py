"""Reading what the user types, while other things are printed."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from getpass import getpass
from types import FrameType


def is_interactive() -> bool:
    """A job in the background must not read the terminal, or the shell stops it."""
    try:
        return os.isatty(0) and sys.stdout.isatty() and os.tcgetpgrp(0) == os.getpgrp()
    except (OSError, AttributeError):
        return False


def read_typed_lines(commands: Sequence[str]) -> Iterator[str]:
    """Until Ctrl-C or Ctrl-D. What other threads print meanwhile appears above the prompt."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.patch_stdout import patch_stdout

    completer = WordCompleter(list(commands), sentence=True)
    prompt: PromptSession[str] = PromptSession(
        [("bold", "tickler> ")], completer=completer, complete_while_typing=False, reserve_space_for_menu=0
    )
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            with patch_stdout(raw=True):
                line = prompt.prompt()
            yield line


def read_line(label: str) -> str:
    """Read one answer from the terminal. Ctrl-D gives an empty one."""
    try:
        return input(label).strip()
    except EOFError:
        print()
        return ""


def read_secret(label: str) -> str:
    """Ask for a secret without echoing it. If standard input is not a terminal, read its next line."""
    try:
        return (getpass(f"{label}: ") if sys.stdin.isatty() else sys.stdin.readline()).removeprefix("\ufeff").strip()
    except EOFError:
        return ""


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Ctrl-C, SIGTERM and a closed terminal all leave the block normally, so that cleanup runs."""

    def stop(number: int, frame: FrameType | None) -> None:
        raise SystemExit(0)

    numbers = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in numbers}
    before[signal.SIGINT] = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
