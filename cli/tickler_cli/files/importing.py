"""Creating the tasks of an export that a session does not have yet.

A copy differs from its original: its `start_at` holds the phase, and its `max_runs` is what was left. The server would
not see the two as duplicates, so they are matched here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from tickler import limits
from tickler.drafts.schedule import new_schedule
from tickler.errors import Refusal
from tickler.requests import TaskFields
from tickler.schedules import format_local
from tickler_cli.client.errors import CliError
from tickler_cli.files.export_file import OUTLIVED, Entry, entry_of
from tickler_cli.client.session import CliSession
from tickler_client import TicklerError, Unreachable

_COMPARED = set(TaskFields.model_fields) - {"start_at", "max_runs"}


@dataclass(frozen=True)
class Outcome:
    result: Literal["created", "present", "past", "refused"]
    job: str
    task_id: str | None = None
    detail: str | None = None


def import_entries(session: CliSession, entries: list[Entry], now: datetime) -> Iterator[Outcome]:
    live = [entry_of(task) for task in session.items("tasks")]
    ended = [entry_of(task) for task in session.items("tasks", status="ended")]
    known = {
        index: Outcome("present", _job(entries[index]), twin.id) for index, twin in _twins(entries, live, ended).items()
    }
    for index, entry in enumerate(entries):
        if index not in known and (why := _why_past(entry, session.settings["timezone"], now)):
            known[index] = Outcome("past", _job(entry), detail=why)
    if (new := len(entries) - len(known)) + len(live) > limits.LIVE_TASKS:
        detail = f"The session has {len(live)} live tasks, and {new} more would pass its limit of {limits.LIVE_TASKS}."
        raise CliError("limit_reached", f"{detail} Cancel some, or choose another --session. Nothing was imported.")
    for index, entry in enumerate(entries):
        yield known.get(index) or _create(session, entry)


def _twins(entries: list[Entry], live: list[Entry], ended: list[Entry]) -> dict[int, Entry]:
    """The task that stands for each entry, by the entry's index. The surest matches are made first."""
    twins: dict[int, Entry] = {}
    tests: list[tuple[Callable[[Entry, Entry], bool], list[Entry]]] = [
        (lambda entry, task: entry.id == task.id, live + ended),
        (lambda entry, task: _alike(entry, task) and task.max_runs in (entry.max_runs, entry.runs_left), live),
        (_alike, live),
        (lambda entry, task: _alike(entry, task) and _is_used_copy(entry, task), ended),
    ]
    for matches, tasks in tests:
        for index, entry in enumerate(entries):
            taken = {twin.id for twin in twins.values()}
            free = (task for task in tasks if task.id not in taken and matches(entry, task))
            if index not in twins and (twin := next(free, None)):
                twins[index] = twin
    return twins


def _alike(entry: Entry, task: Entry) -> bool:
    return (
        all(getattr(entry, name) == getattr(task, name) for name in _COMPARED)
        and (entry.start_at == task.start_at or entry.start == task.start)
        and (entry.max_runs is None) == (task.max_runs is None)
    )


def _is_used_copy(entry: Entry, task: Entry) -> bool:
    return task.max_runs is not None and (task.max_runs, task.start_at) == (entry.runs_left, entry.start)


def _why_past(entry: Entry, timezone: str, now: datetime) -> str | None:
    if entry.runs_left is not None and entry.runs_left < 1:
        return "It has made all of its runs."
    try:
        schedule = new_schedule(entry.model_copy(update={"start_at": entry.start}), timezone, now)
    except Refusal:
        return f"Its time, {entry.value or entry.when}, has passed." if entry.type == "once" else "It has no time left."
    # The server would run one that has only just passed, and it may have run already.
    if schedule.type == "once" and schedule.anchor <= now:
        return f"Its time, {format_local(schedule.anchor, schedule.timezone)}, has passed."
    return None


def _create(session: CliSession, entry: Entry) -> Outcome:
    body = entry.body()
    if entry.follows_session and entry.timezone == session.settings["timezone"]:
        del body["timezone"]
    try:
        task = session.send("POST", "tasks", body)
    except TicklerError as error:
        if isinstance(error, Unreachable):
            raise
        return Outcome("past" if error.code in OUTLIVED else "refused", _job(entry), detail=error.detail)
    if task["duplicate"]:
        return Outcome("present", _job(entry), task["id"])
    if entry.status == "paused":
        session.post(f"tasks/{task['id']}/pause")
    return Outcome("created", _job(entry), task["id"], "It is paused." if entry.status == "paused" else None)


def _job(entry: Entry) -> str:
    return entry.prompt or entry.command or entry.reminder or ""
