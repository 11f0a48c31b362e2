"""Moves one time of a series: a copy of the task runs at the new time, and the old one is skipped."""

from datetime import datetime
from typing import cast

from tickler.language.local_times import LocalTimes
from tickler.language.sentences.dialogue.task_search import times_in
from tickler.language.sentences.intents import JobKind, NewTask, Target, TaskChange
from tickler.language.sentences.text.corrections import with_hour_near
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.language.sentences.text.time_split import HOUR_ONLY
from tickler.records.task import Task
from tickler.schedules import to_wall


def single_move(change: TaskChange, task: Task, times: LocalTimes) -> NewTask | None:
    """The copy, if the change plainly names one time. A copy of a watch would have no baseline."""
    new_time = parse_phrase(change.phrase)
    if task.schedule.type == "once" or task.status != "active" or task.job.watch or (new_time and new_time.recurring):
        return None
    if change.stops or change.adds_days or not (due := _time_named(change, task, times)):
        return None
    when = with_hour_near(change.phrase, to_wall(due, task.schedule.timezone).hour)
    return NewTask(cast("JobKind", task.job.kind), task.job.text, when, copy_of=task.id, replaces=due)


def with_its_skip(copy: NewTask, task: Task, times: LocalTimes) -> tuple[NewTask, TaskChange]:
    assert copy.replaces
    day = to_wall(copy.replaces, times.timezone).date().isoformat()
    is_alone = times_in(task, day, times.timezone, times.now) == [copy.replaces]
    return copy, TaskChange("skip", (Target(ids=(task.id,)),), day if is_alone else "")


def _time_named(change: TaskChange, task: Task, times: LocalTimes) -> datetime | None:
    """A skip takes the next time or a whole day, so only such a time can move."""
    day = parse_phrase(change.day)
    if not day:
        return task.next_run_at if change.only_once or change.targets[0].upcoming else None
    is_a_name = day.recurring or day.facts.kinds() <= HOUR_ONLY or not (change.only_once or _is_one_date(change.day))
    dues = [] if is_a_name else times_in(task, change.day, times.timezone, times.now)
    if len(dues) != 1:
        return None
    that_day = times_in(task, to_wall(dues[0], times.timezone).date().isoformat(), times.timezone, times.now)
    return dues[0] if dues[0] == task.next_run_at or that_day == dues else None


def _is_one_date(day: str) -> bool:
    """ "The Friday report" may be all of a weekly task, where "this Friday's" is not."""
    return any(word in ("today", "tonight", "tomorrow", "this") or word[0].isdecimal() for word in day.lower().split())
