"""The file that `export` writes and `import` reads."""

import json
from datetime import datetime
from typing import Literal

from pydantic import Field

from tickler import limits
from tickler.drafts.job import new_job
from tickler.drafts.schedule import new_schedule
from tickler.errors import Invalid, Refusal
from tickler.records.job import Job
from tickler.requests import Fields, Short, TaskFields, validate
from tickler.schedules import Schedule, format_duration, format_instant, next_after, parse_duration, parse_instant
from tickler_cli.client.errors import CliError
from tickler_client import Json

FORMAT = "tickler-tasks"
VERSION = 1
# A full session, with every character of every job escaped, in UTF-16.
MOST_BYTES = 50_000_000
# The refusals that time alone brings on a task that was good.
OUTLIVED = ("in_the_past", "never_fires")


class Entry(TaskFields):
    """The body that would create a task, and what has become of the task since."""

    id: Short | None = None
    status: Literal["active", "paused"] = "active"
    counted_runs: int = Field(0, ge=0)
    follows_session: bool = False
    counts_from: Short | None = Field(None, description="The time that fixes the phase, if `start_at` does not.")

    @property
    def runs_left(self) -> int | None:
        return self.max_runs and self.max_runs - self.counted_runs

    @property
    def start(self) -> str | None:
        return self.start_at or self.counts_from

    def body(self) -> Json:
        """What creates the rest of the task."""
        body = self.model_dump(include=set(TaskFields.model_fields)) | {"start_at": self.start}
        return {name: value for name, value in (body | {"max_runs": self.runs_left}).items() if value is not None}


class Document(Fields):
    format: str
    version: int
    session: Short | None = None
    exported_at: Short | None = None
    tasks: list[object] = Field(max_length=limits.LIVE_TASKS)


def entry_of(task: Json) -> Entry:
    """From a task as the API shows it."""
    fields = {name: task[name] for name in Entry.model_fields if task.get(name) is not None}
    unstated = Job(kind=task["kind"], text="", timeout=parse_duration(task["timeout"])).model_limit
    if task["model_timeout"] == format_duration(unstated):
        del fields["model_timeout"]  # so that it goes on following `timeout`
    status = "paused" if task["status"] == "paused" else "active"
    return validate(Entry, fields | {"status": status, "counts_from": _counts_from(task)})


def document_of(tasks: list[Json], session: str, now: datetime) -> Json:
    entries = [{"id": task["id"]} | entry_of(task).model_dump(exclude_none=True) for task in tasks]
    head = {"format": FORMAT, "version": VERSION, "session": session, "exported_at": format_instant(now)}
    return head | {"tasks": entries}


def read_entries(data: bytes, name: str, now: datetime) -> list[Entry]:
    """All of the file's tasks, or a refusal of the whole file."""
    try:
        document = _document(data)
        return [_entry(fields, number, now) for number, fields in enumerate(document.tasks, 1)]
    except Refusal as refusal:
        raise CliError("bad_file", f"{name}: {refusal.detail} Nothing was imported.") from None


def _document(data: bytes) -> Document:
    if len(data) > MOST_BYTES:
        raise Invalid("bad_file", f"it is over the limit of {MOST_BYTES:,} bytes.")
    try:
        found = json.loads(data)  # reads UTF-8, UTF-16 and UTF-32, with or without a BOM
    except UnicodeError:
        raise Invalid("bad_file", "it is not Unicode text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at line {error.lineno}, column {error.colno}".replace(" at at ", " at ")
        raise Invalid("bad_file", f"it is not JSON: {cause}." if error.doc.strip() else "it is empty.") from None
    except (RecursionError, ValueError):
        found = None
    if not isinstance(found, dict) or found.get("format") != FORMAT:
        raise Invalid("bad_file", f'it is not from `tickler export`, whose files have "format": "{FORMAT}".')
    if isinstance(version := found.get("version"), int) and version != VERSION:
        raise Invalid("bad_file", f"it is of version {version}, and this Tickler reads {VERSION}. Upgrade Tickler.")
    return validate(Document, found)


def _entry(fields: object, number: int, now: datetime) -> Entry:
    try:
        if not isinstance(fields, dict):
            raise Invalid("bad_file", "it must be a JSON object.")
        entry = validate(Entry, fields)
        new_job(entry)
        if entry.counts_from:
            parse_instant(entry.counts_from, "UTC", field="counts_from")
        new_schedule(entry.model_copy(update={"start_at": entry.start}), "UTC", now)
    except Refusal as refusal:
        if refusal.code not in OUTLIVED:
            raise Invalid("bad_file", f"task {number}: {refusal.detail}") from None
    return entry


def _counts_from(task: Json) -> str | None:
    """As a copy's `start_at`. A rule leaves the moment of its making out of its COUNT, but would count a start."""
    start: str | None = task["counts_from"]
    if start is None or "COUNT=" not in task["value"]:
        return start
    made = datetime.fromisoformat(start)
    first = next_after(Schedule("rrule", task["value"], task["timezone"], made), made)
    return format_instant(first) if first else start
