"""Skips that are not of one time or one day, put as skips that are."""

from datetime import timedelta

from msgspec.structs import replace

from tickler.errors import Invalid
from tickler.language.confirmations import task_title
from tickler.language.local_times import LocalTimes
from tickler.language.phrases.facts import Clocks, DayParts
from tickler.language.sentences.dialogue.task_search import times_in
from tickler.language.sentences.intents import Target, TaskChange
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.records.skips import first_unskipped
from tickler.records.task import Task
from tickler.schedules import next_after, to_wall


def skip_each(change: TaskChange, task: Task) -> list[TaskChange]:
    """For "skip the next 3 digests", a skip of each one's day."""
    days: list[str] = []
    due = task.next_run_at
    while due and len(days) <= change.count:
        days.append(to_wall(due, task.schedule.timezone).date().isoformat())
        due = first_unskipped(task.schedule, task.skips, next_after(task.schedule, due))
    if not days or len(set(days)) < len(days):
        raise _only_whole_days(task)
    step = replace(change, targets=(Target(ids=(task.id,)),), count=0)
    return [replace(step, phrase=day) for day in days[: change.count]]


def skip_of_hours(step: TaskChange, task: Task, times: LocalTimes) -> TaskChange:
    """A skip takes whole days, but "this afternoon" is less than one, and "tonight" may reach into the next."""
    parsed = parse_phrase(step.phrase) if step.verb == "skip" else None
    if not parsed or not parsed.facts.kinds() & {Clocks, DayParts}:
        return step
    if not (dues := times_in(task, step.phrase, times.timezone, times.now)):
        return step
    day = to_wall(dues[0], task.schedule.timezone).date().isoformat()
    if parsed.facts.kinds() <= {Clocks, DayParts}:  # "the 3pm one" is the first such
        dues = [due for due in dues if due - dues[0] < timedelta(hours=12)]
    if dues == [task.next_run_at]:
        return replace(step, phrase="")
    if dues != times_in(task, day, task.schedule.timezone, times.now):
        raise _only_whole_days(task)
    return replace(step, phrase=day)


def _only_whole_days(task: Task) -> Invalid:
    detail = f"I can skip the next time of {task_title(task)} or a whole day, or pause it until a time."
    return Invalid("not_understood", detail)
