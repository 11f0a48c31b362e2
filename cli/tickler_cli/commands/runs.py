"""Running a task now, and reading its runs."""

import sys
from itertools import islice
from typing import Annotated

import typer

from tickler import limits
from tickler_cli.client.session import CliSession
from tickler_cli.commands.arguments import TaskId, complete_task
from tickler_cli.commands.context import Cli
from tickler_cli.exit_codes import ExitCode
from tickler_cli.terminal.results import print_difference, print_result
from tickler_cli.terminal.runs import error_headline, has_markdown, print_runs
from tickler_cli.terminal.screen import Screen
from tickler_client import Run, RunDetail


def run(
    cli: Cli,
    task: TaskId,
    wait: Annotated[bool, typer.Option("--wait", "-w", help="Print its output, and exit 1 if it fails.")] = False,
    run_input: Annotated[
        str | None,
        typer.Option(
            "--input",
            "-i",
            metavar="TEXT",
            help="Material for a prompt, or a command's TICKLER_INPUT. - reads standard input.",
        ),
    ] = None,
) -> None:
    """Run a task now, without shifting its schedule."""
    if run_input == "-":
        run_input = sys.stdin.read(limits.INPUT_CHARACTERS + 2).removeprefix(
            "\ufeff"
        )  # enough to be refused as too long
    started = cli.session.run_task(cli.session.resolve_task(task), input=run_input)
    if wait or started["status"] == "skipped":
        wait_and_print(cli, started["id"])
    else:
        cli.screen.data(started)
        cli.screen.line("Started ", (started["id"], "cyan"), f". `tickler show {started['id']}` says how it goes.")


def runs(
    cli: Cli,
    task: Annotated[
        str | None,
        typer.Argument(metavar="TASK", help="Without one: chat turns and skill calls.", autocompletion=complete_task),
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, metavar="N", help="The newest so many.")] = 20,
) -> None:
    """List a task's runs, newest first."""
    path = "runs" if task is None else f"tasks/{cli.session.resolve_task(task)}/runs"
    found = list(islice(cli.session.items(path), limit))
    cli.screen.data(found)
    if found:
        print_runs(cli.screen, found, cli.times)
    else:
        cli.screen.line("It has not run yet." if task else "No chat turn or skill call has run.")
    if task is None:
        cli.screen.line(("For the runs of a task, name it: tickler runs TASK", "dim"))


def wait_and_print(cli: Cli, run_id: str) -> None:
    """Wait for a run and print its output. The command fails if the run does."""
    try:
        ended = wait_for_run(cli.session, cli.screen, run_id)
    except KeyboardInterrupt:
        cli.screen.note(f"Stopped waiting. The run goes on: `tickler show {run_id}`.")
        raise
    cli.screen.data(ended)
    if not print_run_result(cli.screen, ended):
        raise typer.Exit(ExitCode.REFUSED)


def wait_for_run(session: CliSession, screen: Screen, run_id: str) -> RunDetail:
    told = 0
    with screen.waiting("Waiting") as update:
        for state in session.poll_run(run_id):
            thinking = state["kind"] == "chat" and state["status"] != "retrying"
            update("Waiting for the model" if thinking else f"{run_id} is {state['status']}")
            if state["status"] == "retrying" and told < len(state["attempts"]):
                told = len(state["attempts"])
                screen.note((f"Attempt {told} failed, and will be retried: {state['error']}", "yellow"))
    return state


def print_run_result(screen: Screen, ended: Run) -> bool:
    """Whether it succeeded."""
    if ended["output"]:
        print_result(screen, ended["output"], is_markdown=has_markdown(ended))
    elif ended["difference"]:
        print_difference(screen, ended["difference"])
    if ended["status"] != "succeeded":
        outcome = "failed" if ended["status"] == "failed" else f"was {ended['status']}"
        screen.note((f"{ended['id']} {outcome}", "bold red"), f": {error_headline(ended)}" if ended["error"] else ".")
    elif ended["unchanged"]:
        screen.note(f"{ended['id']} found no change.")
    elif not ended["output"]:
        handed = ended["kind"] == "prompt" and ended["output"] is None
        screen.note(f"{ended['id']} succeeded" + (": with no model, the prompt is in the inbox." if handed else "."))
    return bool(ended["status"] == "succeeded")
