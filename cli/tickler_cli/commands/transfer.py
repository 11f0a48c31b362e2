"""Moving a session's tasks through a file."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from tickler_cli.client.errors import CliError
from tickler_cli.commands.context import Cli
from tickler_cli.exit_codes import ExitCode
from tickler_cli.terminal.screen import shorten

RESULTS = {
    "created": ("created", "green"),
    "present": ("already there", "dim"),
    "past": ("past", "yellow"),
    "refused": ("refused", "red"),
}


def export(
    cli: Cli,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Standard output by default.", show_default=False)] = "-",
) -> None:
    """Write the session's live tasks as JSON."""
    from tickler_cli.files.export_file import document_of

    tasks = list(cli.session.items("tasks"))[::-1]
    document = document_of(tasks, cli.session_name, cli.session.now())
    if file == "-":
        cli.screen.document(document)
        return
    try:
        Path(file).write_text(json.dumps(document, indent=2) + "\n")  # ASCII, which no editor's encoding can spoil
    except OSError as error:
        raise CliError("unwritable", f"Cannot write {file}: {error.strerror}.") from None
    cli.screen.data({"file": file, "tasks": len(tasks)})
    cli.screen.line(f"Wrote {len(tasks)} task{'' if len(tasks) == 1 else 's'} to {file}.")


def import_tasks(
    cli: Cli,
    file: Annotated[str, typer.Argument(metavar="FILE", help="From `tickler export`, or - for standard input.")],
) -> None:
    """Create the tasks in an export that the session does not have yet."""
    from tickler_cli.files.export_file import MOST_BYTES, read_entries
    from tickler_cli.files.importing import import_entries

    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
            data = source.read(MOST_BYTES + 1)
    except OSError as error:
        raise CliError("unreadable", f"Cannot read {file}: {error.strerror}.") from None
    now = cli.session.now()
    entries = read_entries(data, "Standard input" if file == "-" else file, now)
    cli.session.ensure_exists()
    outcomes = []
    for outcome in import_entries(cli.session, entries, now):
        outcomes.append(outcome)
        word, style = RESULTS[outcome.result]
        parts = [outcome.task_id, f'"{shorten(outcome.job, 60)}"', outcome.detail]
        cli.screen.beside((f"{word:15}", style), " ".join(filter(None, parts)))
    cli.screen.data([vars(outcome) for outcome in outcomes])
    counts = Counter(outcome.result for outcome in outcomes)
    totals = ", ".join(f"{count} {RESULTS[result][0]}" for result, count in counts.items())
    cli.screen.line(f"{totals}." if outcomes else "The file holds no tasks.")
    if counts["refused"]:
        raise typer.Exit(ExitCode.REFUSED)
