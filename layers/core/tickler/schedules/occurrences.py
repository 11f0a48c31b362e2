"""When a schedule is due. Every answer is in UTC, in whole seconds."""

from datetime import datetime

from tickler.cpu_budget import metered
from tickler.schedules.recurrence import recurrence
from tickler.schedules.schedule import Schedule
from tickler.schedules.wall_clock import from_unix, to_unix


@metered()
def next_after(schedule: Schedule, instant: datetime) -> datetime | None:
    """The first occurrence strictly after `instant`. `max_runs` is the task's to count."""
    found = recurrence(schedule).first_from(to_unix(instant) + 1)
    return None if found is None else from_unix(found)


def first_due(schedule: Schedule, now: datetime) -> datetime | None:
    """When a new task is first due. A one-shot is, even if its time has just passed."""
    starts_now = schedule.type == "interval" and schedule.start_at == now
    return schedule.anchor if schedule.type == "once" or starts_now else next_after(schedule, now)


def upcoming(schedule: Schedule, now: datetime, count: int) -> list[datetime]:
    """Up to `count` times at which a task made now would run."""
    times: list[datetime] = []
    due = first_due(schedule, now)
    while due and len(times) < min(count, schedule.max_runs or count):
        times.append(due)
        due = next_after(schedule, due)
    return times


def latest_due(schedule: Schedule, due: datetime, now: datetime) -> tuple[datetime, int]:
    """For a task that has been due since `due`: the occurrence to run now, and exactly how many it passes over."""
    latest, missed = to_unix(due), 0
    for batch in recurrence(schedule).between(latest + 1, to_unix(now)):
        latest, missed = batch[-1], missed + len(batch)
    return from_unix(latest), missed
