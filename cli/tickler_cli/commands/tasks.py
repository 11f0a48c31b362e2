"""Making, reading and changing tasks."""

from itertools import islice
from typing import Annotated

import typer

from tickler.schedules import find_zone, parse_instant
from tickler_cli.client.errors import usage_error
from tickler_cli.commands.arguments import TaskId, complete_task
from tickler_cli.commands.context import Cli, warn_if_closed
from tickler_cli.commands.task_options import ScheduleOptions, TaskOptions, schedule_fields
from tickler_cli.terminal.signals import show_signal
from tickler_cli.terminal.tasks import print_confirmation, print_run, print_task, print_tasks
from tickler_cli.terminal.times import Times

Phrase = Annotated[
    list[str] | None,
    typer.Argument(metavar="WHEN", help='In English, such as "tomorrow 9am", or cron.', show_default=False),
]
WhenOption = Annotated[
    str | None, typer.Option("--when", "-w", metavar="PHRASE", help="In English, or cron.", rich_help_panel="Schedule")
]


def add(cli: Cli, options: TaskOptions, words: Phrase = None, when: WhenOption = None) -> None:
    """Schedule a reminder, a prompt or a command.

    Example: tickler add "weekdays at 9am" --prompt "Summarise the open alerts"
    """
    if sum(job is not None for job in (options.reminder, options.prompt, options.command)) != 1:
        raise usage_error("Say what to do, with one of --reminder, --prompt and --command.")
    fields = schedule_fields(_phrase(words, when), options)
    cli.session.ensure_exists()
    task = cli.session.send("POST", "tasks", fields)
    cli.screen.data(task)
    print_confirmation(cli.screen, "Already scheduled as" if task["duplicate"] else "Scheduled", task, cli.times)


def list_tasks(
    cli: Cli,
    everything: Annotated[bool, typer.Option("--all", "-a", help="Finished and cancelled tasks too.")] = False,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, metavar="N", help="The newest so many.")] = 100,
) -> None:
    """List the live tasks, soonest first."""
    tasks = list(islice(cli.session.items("tasks", status="all" if everything else None), limit + 1))
    cli.screen.data(tasks[:limit])
    if tasks:
        print_tasks(cli.screen, tasks[:limit], cli.times)
    else:
        cli.screen.line(f"Nothing is scheduled in the session {cli.session_name}.")
        cli.screen.line(('Try: tickler say "Remind me in 10 minutes to stretch"', "dim"))
    if len(tasks) > limit:
        cli.screen.note(("There are older tasks. Raise --limit to see them.", "dim"))
    warn_if_closed(cli.screen, cli.session)


def show(
    cli: Cli,
    written: Annotated[
        str,
        typer.Argument(metavar="ID", help="An id or its start. A bare one is a task's.", autocompletion=complete_task),
    ],
) -> None:
    """Show all of a task, a run or a signal."""
    session = cli.session
    match written.strip().lower().partition("-")[0]:
        case "run":
            cli.screen.data(run := session.get(f"runs/{session.resolve_run(written)}"))
            print_run(cli.screen, run, cli.times)
        case "signal":
            cli.screen.data(signal := session.get(f"signals/{session.resolve_signal(written)}"))
            show_signal(cli.screen, signal, cli.times)
        case _:
            cli.screen.data(task := session.get(f"tasks/{session.resolve_task(written)}"))
            print_task(cli.screen, task, cli.times)


def edit(
    cli: Cli,
    options: TaskOptions,
    task: TaskId,
    words: Phrase = None,
    when: WhenOption = None,
    reset: Annotated[
        list[str] | None, typer.Option(metavar="OPTION", help="Put an option, such as until, back to its default.")
    ] = None,
) -> None:
    """Change a task. It keeps its id and, unless the schedule changes, its cadence.

    Example: tickler edit 1a2b "fridays at noon"
    """
    phrase = _phrase(words, when)
    fields = options.fields() | ({} if phrase is None else {"when": phrase})
    cleared = dict.fromkeys(name.lstrip("-").replace("-", "_") for name in reset or [])
    if both := fields.keys() & cleared:
        raise usage_error(f"{min(both)} is both set and reset. Do one or the other.")
    if not fields and not cleared:
        raise usage_error("Say what to change, such as --when or --prompt. `tickler edit --help` lists the options.")
    edited = cli.session.send("PATCH", f"tasks/{cli.session.resolve_task(task)}", fields | cleared)
    cli.screen.data(edited)
    print_confirmation(cli.screen, "Updated", edited, cli.times)


def pause(cli: Cli, task: TaskId) -> None:
    """Pause a task. An attempt under way finishes."""
    cli.screen.data(paused := cli.session.post(f"tasks/{cli.session.resolve_task(task)}/pause"))
    print_confirmation(cli.screen, "Paused", paused, cli.times)


def resume(cli: Cli, task: TaskId) -> None:
    """Resume a task from its next time."""
    cli.screen.data(resumed := cli.session.post(f"tasks/{cli.session.resolve_task(task)}/resume"))
    print_confirmation(
        cli.screen, "No time is left for" if resumed["status"] == "ended" else "Resumed", resumed, cli.times
    )


def cancel(cli: Cli, task: TaskId) -> None:
    """Cancel a task, and any run of it that has not ended."""
    cli.screen.data(cancelled := cli.session.send("DELETE", f"tasks/{cli.session.resolve_task(task)}"))
    print_confirmation(cli.screen, "Cancelled", cancelled, cli.times)


def preview(
    cli: Cli,
    options: ScheduleOptions,
    words: Phrase = None,
    when: WhenOption = None,
    count: Annotated[int, typer.Option("--count", "-n", metavar="N", help="How many times to list.")] = 5,
    now: Annotated[str | None, typer.Option(metavar="TIME", help="Read it as if this were the time.")] = None,
) -> None:
    """Show how a time is read and when it would fire, without scheduling anything."""
    fields = schedule_fields(_phrase(words, when), options)
    if options.timezone is None:
        cli.session.ensure_exists()
    timezone = find_zone(options.timezone or cli.session.settings["timezone"])
    reading = cli.client.post("/v1/preview", **fields | {"timezone": timezone}, count=count, now=now)
    cli.screen.data(reading)
    present = parse_instant(now, timezone, field="--now") if now else cli.session.now()
    times = Times(reading["timezone"], present)
    cli.screen.line((reading["description"], "bold"))
    cli.screen.line((f"{reading['type']} {' '.join(reading['value'].split())}", "dim"))
    for due in reading["next"]:
        cli.screen.line(times.both(due), indent=2)


def _phrase(words: list[str] | None, when: str | None) -> str | None:
    if words and when is not None:
        raise usage_error("Say when only once: as a phrase, or with --when. Put quotes round text that has spaces.")
    return " ".join(words) if words else when
