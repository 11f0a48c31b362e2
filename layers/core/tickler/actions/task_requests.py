"""The one place where a request about tasks is carried out, whether it came by REST, a tool, a block or a sentence."""

from dataclasses import dataclass
from typing import assert_never

from tickler.actions import tasks
from tickler.actions.caller import Caller
from tickler.errors import Invalid, Refusal
from tickler.language import confirmations
from tickler.records.run import Run
from tickler.records.signal import Signal
from tickler.records.task import Task
from tickler.requests import (
    Cancel,
    CancelAll,
    Create,
    ListTasks,
    Pause,
    Request,
    Resume,
    Reword,
    RunNow,
    Skip,
    TaskFields,
    Update,
    validate,
)


@dataclass(frozen=True)
class Result:
    action: str | None
    text: str
    """For a person."""
    task: Task | None = None
    tasks: list[Task] | None = None
    run: Run | None = None
    signals: list[Signal] | None = None
    """Those whose snooze or nagging it ended."""
    duplicate: bool = False
    note: str | None = None
    error: Refusal | None = None

    @classmethod
    def refused(cls, action: str | None, refusal: Refusal) -> "Result":
        return cls(action, refusal.detail, error=refusal)


@dataclass(frozen=True)
class MessageResult:
    """The answer to a message or a reply, which may have held several requests."""

    text: str
    results: list[Result]


def errors_in(results: list[Result]) -> list[str]:
    return [result.error.detail for result in results if result.error]


def execute_request(caller: Caller, request: Request) -> Result:
    """Carry it out, or raise a `Refusal`. With `caller.for_preview()`, the same code runs and nothing is stored."""
    action = request.action
    match request:
        case Create(fields):
            task, duplicate = tasks.create_task(caller, fields)
            note = tasks.notes_for(caller, task)
            text = " ".join(filter(None, [confirmations.created(task, duplicate=duplicate), note]))
            return Result(action, text, task, duplicate=duplicate, note=note)
        case Update() | Reword():
            fields = request.fields if isinstance(request, Update) else _reworded(caller, request)
            task = tasks.edit_task(caller, request.task_id, fields)
            note = None if task.live else "That leaves it no run, so it has ended."
            return Result(action, " ".join(filter(None, [confirmations.updated(task), note])), task, note=note)
        case Skip(task_id, when):
            task = tasks.skip_task(caller, task_id, when)
            return Result(action, confirmations.changed("Skipped", task), task)
        case Pause(task_id, until):
            task = tasks.pause_task(caller, task_id, until)
            return Result(action, confirmations.changed("Paused", task), task)
        case Resume(task_id):
            task = tasks.resume_task(caller, task_id)
            return Result(action, confirmations.changed("Resumed" if task.live else "No time is left for", task), task)
        case Cancel(task_id):
            task = tasks.cancel_task(caller, task_id)
            return Result(action, confirmations.changed("Cancelled", task), task)
        case RunNow(task_id, input):
            task, run = tasks.run_now(caller, task_id, input)
            return Result(action, confirmations.started(task, run), task, run=run)
        case ListTasks():
            live = tasks.list_tasks(caller)
            return Result(action, confirmations.listed(live), tasks=live)
        case CancelAll():
            cancelled = tasks.cancel_all(caller)
            repeats = tasks.cancel_reminder_repeats(caller)
            return Result(action, confirmations.cancelled_all(cancelled), tasks=cancelled, signals=repeats)
    assert_never(request)


def _reworded(caller: Caller, request: Reword) -> TaskFields:
    kind = tasks.find_task(caller, request.task_id).job.kind
    if kind != "command":
        return validate(TaskFields, {kind: request.text})
    if request.command is None:
        example = f"Change {request.task_id} to run `./bin/backup.sh`"
        raise Invalid("kind_change", f"{request.task_id} is a command task, so it takes a command, as in: {example}")
    return validate(TaskFields, {"command": request.command})
