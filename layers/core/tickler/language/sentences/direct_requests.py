"""The requests in sentences that need no session: new tasks, and changes to a task that is named by its id."""

from datetime import datetime

from tickler.errors import Invalid, quoted
from tickler.language.confirmations import UNTITLED
from tickler.language.phrases import read_when
from tickler.language.sentences.dialogue.questions import check_time
from tickler.language.sentences.intents import Intent, NewTask, Target, TaskChange, TaskQuery
from tickler.language.sentences.text.commands import command_in, unquoted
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


def direct_request(intent: Intent, timezone: str, now: datetime) -> Request | None:
    match intent:
        case NewTask(certainty="unlikely") | NewTask(needs_time=True, doubt=""):
            return None
        case NewTask(needs_time=True):
            raise Invalid("not_understood", f"{quoted(intent.doubt)} names no time that can be read. Give the time.")
        case NewTask():
            check_time(intent, timezone, now)
            return create_request(intent)
        case TaskChange(otherwise=NewTask() as task):
            return direct_request(task, timezone, now)
        case TaskQuery(target) if target.is_everything:
            return ListTasks()
        case TaskChange("cancel", (target,)) if target.is_everything:
            return CancelAll()
        case TaskChange("move", (Target(ids=(task_id,)),)):
            return _new_schedule(task_id, intent.phrase, timezone, now) if intent.phrase else None
        case TaskChange(verb, (Target(ids=(task_id,)),)) if verb != "append" and not (intent.count or intent.days):
            return change_request(intent, task_id)
    return None


def create_request(task: NewTask) -> Create:
    return Create(validate(TaskFields, {"when": task.when, task.kind: task.job or UNTITLED, **task.options}))


def change_request(change: TaskChange, task_id: str) -> Request:
    match change.verb:
        case "cancel":
            return Cancel(task_id)
        case "pause":
            return Pause(task_id, change.phrase or None)
        case "resume":
            return Resume(task_id)
        case "run":
            return RunNow(task_id)
        case "skip":
            return Skip(task_id, change.phrase or None)
        case "move":
            return Update(task_id, validate(TaskFields, {"move": change.phrase}))
        case "edit":
            return Update(task_id, validate(TaskFields, change.options))
    text = unquoted(change.phrase)
    validate(TaskFields, {"prompt": text})
    return Reword(task_id, text, command_in(change.phrase, verb_needed=False))


def _new_schedule(task_id: str, when: str, timezone: str, now: datetime) -> Update:
    """With no task to start from, the phrase has to be a whole schedule."""
    if when.endswith(("later", "earlier")) or when.startswith(("by ", "forward ")):
        detail = f"{quoted(when)} could count from now or from the task's time. Give the new time itself."
        raise Invalid("not_understood", detail)
    fields = validate(TaskFields, {"when": when})
    try:
        read_when(when, timezone=timezone, now=now)
    except Invalid as refusal:
        # The task has a zone of its own, in which the time may still be ahead.
        if refusal.code != "in_the_past":
            raise
    return Update(task_id, fields)
