"""Converts between wall-clock times and instants. Every rule about clock changes is here.

A fixed time that a change skips runs at the gap's end, and one that it repeats runs the first time.
A pattern that follows real time runs whenever the clock shows it: not at all in a gap, and twice in a repeated hour.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Protocol

from tickler.schedules.zones import zone

DAY = 86400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)


class Pattern(Protocol):
    """Wall-clock times, with no zone."""

    @property
    def follows_real_time(self) -> bool: ...

    def days(self, first: date, last: date) -> Iterator[tuple[date, Sequence[int]]]:
        """Each day from `first` to `last` that has any times, with those as ascending seconds since midnight."""


@dataclass(frozen=True, slots=True)
class Batch:
    """Ascending Unix times, as offsets from a base, so that they can be counted without being listed."""

    base: int
    offsets: Sequence[int]

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, index: int) -> int:
        return self.base + self.offsets[index]

    def __iter__(self) -> Iterator[int]:
        return (self.base + offset for offset in self.offsets)

    def between(self, first: int, last: int) -> "Batch":
        start, stop = bisect_left(self.offsets, first - self.base), bisect_right(self.offsets, last - self.base)
        return self if stop - start == len(self) else Batch(self.base, self.offsets[start:stop])


class ClockChange(NamedTuple):
    at: int
    """The first Unix time with the new offset."""
    before: int
    after: int
    """Offsets from UTC, in seconds."""


def to_unix(instant: datetime) -> int:
    return (instant - _EPOCH) // _SECOND


def from_unix(seconds: int) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def to_wall(instant: datetime, timezone: str) -> datetime:
    """What the zone's clocks show at `instant`, as a naive time."""
    return instant.astimezone(zone(timezone)).replace(tzinfo=None, fold=0)


def to_instant(wall: datetime, timezone: str, after: datetime | None = None) -> datetime:
    """When the zone's clocks show `wall`. In a gap, its end; in a repeated hour, the first time later than `after`."""
    rules = zone(timezone)
    first, second = (wall.replace(tzinfo=rules, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first > second:
        return from_unix(_change_between(to_unix(second), to_unix(first), rules))
    return second if after is not None and first <= after else first


def batches(pattern: Pattern, timezone: str, first: int, last: int) -> Iterator[Batch]:
    """The pattern's occurrences between two Unix times, both included, about a day at a time."""
    # No zone is a whole day from UTC.
    days = pattern.days(from_unix(first - DAY).date(), from_unix(last + DAY).date())
    for batch in _to_batches(days, zone(timezone), pattern.follows_real_time):
        if wanted := batch.between(first, last):
            yield wanted


@lru_cache(maxsize=1024)
def clock_changes(timezone: str, start: int, end: int) -> tuple[ClockChange, ...]:
    """Those from `start` to before `end`. No zone has changed its clocks twice within six days."""
    rules = zone(timezone)
    samples = [(at, _offset_at(at, rules)) for at in (*range(start - 1, end - 1, 6 * DAY), end - 1)]
    return tuple(
        ClockChange(_change_between(first, last, rules), before, after)
        for (first, before), (last, after) in pairwise(samples)
        if before != after
    )


def _to_batches(days: Iterator[tuple[date, Sequence[int]]], rules: tzinfo, real_time: bool) -> Iterator[Batch]:
    # A change near midnight mixes one day's instants with the next's, so its day is held back and merged.
    held: set[int] = set()
    for day, times in days:
        midnight = (day.toordinal() - _EPOCH.toordinal()) * DAY
        if held and max(held) < midnight - DAY:
            yield Batch(0, sorted(held))
            held = set()
        before = _offset(datetime.combine(day, time.min, rules))
        after = _offset(datetime.combine(day, time(23, 59, 59, fold=1), rules))
        if before != after:
            change = _change_between(midnight - before - DAY, midnight - after + 2 * DAY, rules)
            held.update(_across_change(change, before, after, Batch(midnight, times), real_time))
        elif held:
            yield Batch(0, sorted(held.union(Batch(midnight - before, times))))
            held = set()
        else:
            yield Batch(midnight - before, times)
    yield Batch(0, sorted(held))


def _across_change(change: int, before: int, after: int, walls: Batch, real_time: bool) -> Iterator[int]:
    """The instants of wall times on a day when the offset goes from `before` to `after`."""
    for wall in walls:
        instants = [wall - before] if wall - before < change else []
        if wall - after >= change:
            instants.append(wall - after)
        yield from instants if real_time else instants[:1] or [change]


def _change_between(first: int, last: int, rules: tzinfo) -> int:
    """The first second of the new offset."""
    old = _offset_at(first, rules)
    return first + bisect_left(range(first, last), True, key=lambda at: _offset_at(at, rules) != old)


def _offset_at(unix: int, rules: tzinfo) -> int:
    return _offset(from_unix(unix).astimezone(rules))


def _offset(local: datetime) -> int:
    return (local.utcoffset() or timedelta(0)) // _SECOND
