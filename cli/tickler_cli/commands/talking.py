"""Saying things in English."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Annotated

import typer

from tickler_cli.client.api import Json
from tickler_cli.client.errors import CliError, ExitCode
from tickler_cli.client.machine import machine_zone
from tickler_cli.client.watching import Follower
from tickler_cli.commands.common import Cli, complain, times_in, warn_if_closed
from tickler_cli.commands.conversation import COMMANDS, Conversation, tell
from tickler_cli.commands.inbox import keep_following
from tickler_cli.commands.runs import finish
from tickler_cli.terminal.prompt import at_a_terminal, stopping_cleanly, typed_lines

# If the command is killed, the session closes by itself this soon. Two renewals in a row may fail.
OPEN_FOR = "90s"
RENEW_SECONDS = 25.0


def say(
    cli: Cli,
    words: Annotated[list[str], typer.Argument(metavar="SENTENCE", help="What you want, in English.")],
    wait: Annotated[bool, typer.Option(help="If it goes to the model, wait for the answer.")] = True,
) -> None:
    """Schedule, change or cancel in English. Anything else goes to the model.

    Example: tickler say "Remind me in 10 minutes to stretch"
    """
    answer = cli.session.post("messages", text=" ".join(words), timezone=machine_zone())
    if "run_id" in answer and wait:
        finish(cli, answer["run_id"])
        return
    cli.screen.data(answer)
    if "run_id" in answer:
        cli.screen.line(f"The model has it, as {answer['run_id']}. Its answer will be in `tickler inbox`.")
    elif not tell(cli.screen, answer):
        raise typer.Exit(ExitCode.REFUSED)


def chat(
    cli: Cli,
    while_open: Annotated[
        bool, typer.Option("--while-open", help="Let the session's tasks fire only while this chat runs.")
    ] = False,
) -> None:
    """Type sentence after sentence, and see signals as they fire."""
    cli.session.begin()
    conversation, follower = Conversation(cli.session, cli.screen), Follower(cli.session)
    interactive, well = at_a_terminal(), True
    with stopping_cleanly(), ExitStack() as stack:
        if interactive:
            cli.screen.note(f"Session {cli.session_name} at {cli.api.server.url}. /help helps, and Ctrl-D leaves.")
        if not while_open:
            warn_if_closed(cli.screen, cli.session)
        follower.skip(conversation.recall())
        stack.enter_context(_following(cli, follower, conversation, to_the_end=while_open or not interactive))
        if while_open:
            stack.enter_context(_held_open(cli))
        well = conversation.hold(typed_lines(list(COMMANDS)) if interactive else _piped_lines())
    if not well and not interactive:
        raise typer.Exit(ExitCode.REFUSED)


def _piped_lines() -> Iterator[str]:
    for line in sys.stdin or ():
        yield line.removeprefix("\ufeff")


@contextmanager
def _following(cli: Cli, follower: Follower, conversation: Conversation, *, to_the_end: bool) -> Iterator[None]:
    """With `to_the_end` it looks once more on leaving, so that even the shortest chat shows what fired in it."""
    stop = threading.Event()

    def show(signal: Json) -> None:
        conversation.show(signal, times_in(cli.session))

    def follow() -> None:
        try:
            with suppress(BrokenPipeError):
                keep_following(follower, cli.screen, show, stop)
        except CliError as error:
            complain(cli.screen, error)

    following = threading.Thread(target=follow, name="following", daemon=True)
    following.start()
    try:
        yield
    finally:
        stop.set()
    if to_the_end:
        following.join()
        with suppress(CliError):  # they are in the inbox
            for signal in follower.news():
                show(signal)


@contextmanager
def _held_open(cli: Cli) -> Iterator[None]:
    stop = threading.Event()

    def renew() -> None:
        while not stop.wait(RENEW_SECONDS):
            with suppress(CliError):  # the follower says when the server is away
                cli.session.post("open", ttl=OPEN_FOR)

    cli.session.post("open", ttl=OPEN_FOR)
    renewing = threading.Thread(target=renew, name="renewing", daemon=True)
    renewing.start()
    try:
        yield
    finally:
        stop.set()
        renewing.join()  # or a renewal under way could open it again
        cli.session.post("close")
        cli.screen.note("The session is closed. Its tasks wait for the next chat, or for `tickler session --open`.")
