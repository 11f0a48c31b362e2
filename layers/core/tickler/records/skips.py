"""The times of a task that the user asked to skip."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from tickler.schedules import Schedule, next_after

SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class SkippedSpan:
    """From `start`, up to but not including `end`."""

    start: datetime
    end: datetime
    request_id: str


def span_of(skips: Sequence[SkippedSpan], time: datetime) -> SkippedSpan | None:
    return next((span for span in skips if span.start <= time < span.end), None)


def first_unskipped(schedule: Schedule, skips: Sequence[SkippedSpan], time: datetime | None) -> datetime | None:
    """`time` if it will run, or else the first time after it that will."""
    while time and (span := span_of(skips, time)):
        time = next_after(schedule, span.end - SECOND)
    return time
