"""Moves one time of a series: a copy of the task runs at the new time, and the old one is skipped."""

from datetime import datetime
from typing import cast

from tickler.errors import Invalid
from tickler.language.confirmations import task_title
from tickler.language.local_times import LocalTimes
from tickler.language.phrases.facts import Clocks
from tickler.language.sentences.dialogue.task_search import times_in
from tickler.language.sentences.intents import JobKind, NewTask, Target, TaskChange
from tickler.language.sentences.text.corrections import with_hour_near
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.language.sentences.text.time_split import DAY_KINDS, HOUR_ONLY, without_hour
from tickler.records.task import Task
from tickler.schedules import to_wall


def single_move(change: TaskChange, task: Task, times: LocalTimes) -> NewTask | None:
    """The copy, if the change plainly names one time."""
    new_time = parse_phrase(change.phrase)
    if task.schedule.type == "once" or (new_time and new_time.recurring):
        return None
    if change.stops or change.adds_days or not (due := _time_named(change, task, times)):
        return None
    _require_movable(task)
    when = with_hour_near(change.phrase, to_wall(due, task.schedule.timezone).hour)
    return NewTask(cast("JobKind", task.job.kind), task.job.text, when, copy_of=task.id, replaces=due)


def with_its_skip(copy: NewTask, task: Task, times: LocalTimes) -> tuple[NewTask, TaskChange]:
    assert copy.replaces
    return copy, TaskChange("skip", (Target(ids=(task.id,)),), _day_if_only_time(task, copy.replaces, times))


def _day_if_only_time(task: Task, due: datetime, times: LocalTimes) -> str:
    """The date of `due`, or "" if the task has other times on that day."""
    day = to_wall(due, times.timezone).date().isoformat()
    return day if times_in(task, day, times.timezone, times.now) == [due] else ""


def _require_movable(task: Task) -> None:
    """A copy of a watch would have no baseline. A skip is not counted, so the copy would be one run too many."""
    if task.status != "active":
        why = "is paused"
    elif task.job.watch:
        why = "watches for a change"
    elif task.schedule.max_runs:
        why = "has a set number of runs"
    else:
        return
    raise Invalid("not_understood", f"{task_title(task)} {why}, so I can't move just one of its times.")


def _time_named(change: TaskChange, task: Task, times: LocalTimes) -> datetime | None:
    """A skip takes the next time or a whole day, so only such a time can move."""
    if day := parse_phrase(change.day):
        is_a_name = (
            day.recurring or day.facts.kinds() <= HOUR_ONLY or not (change.only_once or _is_one_date(change.day))
        )
        dues = [] if is_a_name else times_in(task, change.day, times.timezone, times.now)
    elif change.targets[0].upcoming:
        return task.next_run_at
    elif not change.only_once:
        return None
    elif not (dues := _times_on_new_day(change, task, times)):
        return task.next_run_at
    if len(dues) != 1:
        return None
    return dues[0] if dues[0] == task.next_run_at or _day_if_only_time(task, dues[0], times) else None


def _times_on_new_day(change: TaskChange, task: Task, times: LocalTimes) -> list[datetime]:
    """ "To Friday at 7am, just this once" is about Friday's time, if there is one."""
    parsed = parse_phrase(change.phrase)
    if not (parsed and Clocks in parsed.facts and parsed.facts.kinds() & DAY_KINDS):
        return []
    return times_in(task, without_hour(change.phrase), times.timezone, times.now)


def _is_one_date(day: str) -> bool:
    """ "The Friday report" may be all of a weekly task, where "this Friday's" is not."""
    return any(word in ("today", "tonight", "tomorrow", "this") or word[0].isdecimal() for word in day.lower().split())
