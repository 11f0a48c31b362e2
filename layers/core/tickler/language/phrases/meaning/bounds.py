"""When a series starts and ends."""

from datetime import date, datetime, timedelta
from typing import NamedTuple, TypeVar

from tickler.errors import Invalid
from tickler.language.phrases.facts import (
    Clocks,
    Count,
    Date,
    DayParts,
    Duration,
    During,
    End,
    Endless,
    ExceptDates,
    Facts,
    ForDuration,
    FromNow,
    Instant,
    Next,
    Period,
    Relative,
    Start,
    Year,
)
from tickler.language.phrases.meaning.errors import NotUnderstood
from tickler.language.phrases.meaning.hours import DAY_WITH_NO_TIME
from tickler.language.phrases.meaning.instants import ReferenceTime, resolve_days, resolve_instant
from tickler.schedules import to_instant

T = TypeVar("T")
_SECOND = timedelta(seconds=1)
_RECENT_DAYS = 31


class Bounds(NamedTuple):
    start_at: datetime | None = None
    until: datetime | None = None
    max_runs: int | None = None


def take_bounds(
    facts: Facts, present: ReferenceTime, given: Bounds, *, interval: bool, overnight: bool = False
) -> Bounds:
    """The phrase's bounds together with the request's.

    An `interval` first runs at its start, so that has an hour. An `overnight` series runs after the midnight that ends
    each day it names, so its first and last days are one later.
    """
    late = timedelta(days=overnight)
    start, end, during = facts.take(Start), facts.take(End), facts.take(During)
    lasting, count = facts.take(ForDuration), facts.take(Count)
    endless = facts.take(Endless) is not None
    if (during and (start or end or lasting)) or (end and lasting) or (endless and (during or end or lasting or count)):
        raise NotUnderstood("it says twice when to start or stop")
    if count and count.of_days:
        raise NotUnderstood('it counts days that have several runs each, so say "until" the last of them')
    start_at = _start(start.moment, present, interval, late) if start else None
    until = None
    if during:
        days = resolve_days(during.moment, present)
        start_at = _start(during.moment, present, interval, late) if days.first > present.today else None
        until = _day_begins(days.last + timedelta(1) + late, present) - _SECOND
    start_at = _agreed("start_at", start_at, given.start_at)
    # The end is counted from the start, as in "from November until June".
    first = ReferenceTime(start_at, present.timezone) if start_at and start_at > present.now else present
    if end:
        until = _end(end, present, late)
        if until < first.now:
            until = _end(end, first, late)
    if lasting:
        # A series may run at its start, but never at the moment it is made.
        until = (
            ReferenceTime(start_at, present.timezone).after(lasting.span) - _SECOND
            if start_at
            else present.after(lasting.span)
        )
    return Bounds(
        start_at,
        _agreed("until", until, given.until),
        _agreed("max_runs", count.runs if count else None, given.max_runs),
    )


def _agreed(field: str, said: T | None, given: T | None) -> T | None:
    if said is not None and given is not None and said != given:
        raise Invalid("invalid_schedule", f"when and {field} disagree: give that bound in only one of them.")
    return given if said is None else said


def _has_a_time(moment: Facts) -> bool:
    ahead = moment.get(FromNow)
    return bool(moment.kinds() & {Clocks, DayParts, Instant} or (ahead and ahead.span.seconds))


def _day_begins(day: date, present: ReferenceTime) -> datetime:
    return to_instant(datetime(day.year, day.month, day.day), present.timezone)


def _start(moment: Facts, present: ReferenceTime, interval: bool, late: timedelta) -> datetime | None:
    if moment.get(FromNow) == FromNow(Duration()) and len(moment) == 1:
        return None
    if _has_just_passed(moment, present.today):
        raise NotUnderstood('its start has just passed, so give the year or say "from today"')
    if _has_a_time(moment) or (interval and FromNow in moment):
        return resolve_instant(moment, present)
    day = resolve_days(moment, present).first
    if not interval:
        return _day_begins(day if day == present.today else day + late, present)
    return None if day == present.today else present.at(day, DAY_WITH_NO_TIME)


def _has_just_passed(moment: Facts, today: date) -> bool:
    """Whoever says "starting January 12" on the 13th is unlikely to mean next year's."""
    named = moment.get(Date)
    if not named or moment.kinds() & {Year, Period, Next}:
        return False
    recent = (today - timedelta(days) for days in range(1, _RECENT_DAYS))
    return any((day.day, day.month, day.year) == (named.day, named.month, today.year) for day in recent)


def _end(end: End, present: ReferenceTime, late: timedelta) -> datetime:
    """A day that is named is part of the series. So is a month, after "through" but not after "until"."""
    if _has_a_time(end.moment):
        return resolve_instant(end.moment, present)
    days = resolve_days(end.moment, present)
    if end.through or days.first == days.last:
        return _day_begins(days.last + timedelta(1) + late, present) - _SECOND
    return _day_begins(days.first + late, present) - _SECOND


def take_excepted_dates(facts: Facts, present: ReferenceTime, until: datetime | None) -> tuple[date, ...]:
    excepted = facts.take(ExceptDates)
    moments = excepted.each if excepted else ()
    within_a_year = until is not None and until - present.now < timedelta(365)
    if not within_a_year and any(not moment.kinds() & {Year, Relative} for moment in moments):
        raise NotUnderstood("a date cannot be left out of every year, so give its year")
    return tuple(sorted({resolve_days(moment, present).first for moment in moments}))
