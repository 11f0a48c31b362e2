"""A schedule of any type as a series of Unix times, within its bounds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import lru_cache

from tickler.schedules import cron, rrule
from tickler.schedules.durations import parse_duration
from tickler.schedules.expansion import Expansion
from tickler.schedules.instants import resolve
from tickler.schedules.schedule import Schedule
from tickler.schedules.wall_clock import DAY, Batch, Pattern, batches, from_unix, to_instant, to_unix, to_wall

_YEAR = 366 * DAY
# Dates and weekdays pair up again within 40 years, so what does not come in this long never will.
_SEARCH = 41 * _YEAR
_LONGEST_COUNT = 100 * _YEAR  # a COUNT that lasts longer than this is as good as none
_DAWN = to_unix(datetime(1800, 1, 1, tzinfo=UTC))
_DUSK = to_unix(datetime(9900, 1, 1, tzinfo=UTC))


@dataclass(frozen=True)
class Recurrence:
    """Occurrences from `first` to `last`, both included: each `step` seconds, or else when `pattern` says."""

    first: int = _DAWN
    last: int = _DUSK
    step: int = 1
    pattern: Pattern | None = None
    timezone: str = "UTC"
    excluded: tuple[tuple[int, int], ...] = ()
    """Ascending spans, each with both ends included."""

    def between(self, first: int, last: int | None = None) -> Iterator[Batch]:
        """The occurrences from `first` to `last`, or as far ahead as is worth looking. No batch is empty."""
        first = max(first, self.first)
        last = min(first + _SEARCH if last is None else last, self.last)
        for start, end in self.excluded:
            yield from self._unbroken(first, min(last, start - 1))
            first = max(first, end + 1)
        yield from self._unbroken(first, last)

    def _unbroken(self, first: int, last: int) -> Iterator[Batch]:
        if first > last:
            return
        if self.pattern:
            yield from batches(self.pattern, self.timezone, first, last)
        elif times := range(first + (self.first - first) % self.step, last + 1, self.step):
            yield Batch(0, times)


@lru_cache(maxsize=16)  # few, since a dense rule holds a number for each second of the day
def recurrence(schedule: Schedule) -> Recurrence:
    anchor = to_unix(schedule.anchor)
    match schedule.type:
        case "once":
            series = Recurrence(first=anchor, last=anchor)
        case "interval":
            series = Recurrence(first=anchor, step=int(parse_duration(schedule.value).total_seconds()))
        case "cron":
            series = Recurrence(pattern=cron.parse(schedule.value), timezone=schedule.timezone)
        case "rrule":
            series = _of_rule(schedule)
        case _:
            raise ValueError(f"unknown schedule type {schedule.type!r}")
    if schedule.start_at and series.pattern:
        series = replace(series, first=max(series.first, to_unix(schedule.start_at)))
    if schedule.until:
        series = replace(series, last=min(series.last, to_unix(schedule.until)))
    return series


def rule_start(schedule: Schedule) -> datetime:
    """An rrule's DTSTART, stated or not: the wall-clock time that fills in what the rule leaves unsaid."""
    rule = rrule.parse(schedule.value)
    if rule.dtstart:
        return rule.dtstart
    start = to_wall(schedule.start_at or schedule.anchor, schedule.timezone)
    # BYHOUR=9 means nine o'clock, not nine and however many minutes the clock showed at creation.
    if rule.byhour:
        return start.replace(minute=0, second=0)
    return start.replace(second=0) if rule.byminute else start


def rule_end(schedule: Schedule) -> datetime | None:
    """When an rrule's own COUNT or UNTIL ends it, if either does."""
    last = _of_rule(schedule).last
    return None if last == _DUSK else from_unix(last)


def _of_rule(schedule: Schedule) -> Recurrence:
    rule, timezone = rrule.parse(schedule.value), schedule.timezone
    series = Recurrence(pattern=Expansion(rule, rule_start(schedule)), timezone=timezone)
    if rule.dtstart:
        series = replace(series, first=to_unix(to_instant(rule.dtstart, timezone)))
    elif rule.count:
        # The moment of creation is never run, so it must not use up one of the count.
        series = replace(
            series, first=to_unix(schedule.start_at) if schedule.start_at else to_unix(schedule.anchor) + 1
        )
    if rule.count:
        series = replace(series, last=_end_of_count(series, rule.count))
    if rule.until:
        series = replace(series, last=_span(rule.until, timezone)[1])
    return replace(series, excluded=tuple(sorted(_span(exdate, timezone) for exdate in rule.exdates)))


def _span(written: date | datetime, timezone: str) -> tuple[int, int]:
    return to_unix(resolve(written, timezone)), to_unix(resolve(written, timezone, end_of_day=True))


def _end_of_count(series: Recurrence, count: int) -> int:
    left = count
    for batch in series.between(series.first, series.first + _LONGEST_COUNT):
        if left <= len(batch):
            return batch[left - 1]
        left -= len(batch)
    return series.first - 1 if left == count else _DUSK
