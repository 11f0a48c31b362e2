"""Which days of one year a rule's BY parts allow. Days are numbered from 0, which is 1 January.

dateutil can answer this too, but takes a millisecond a year, and a rule that never matches is searched for 41 years.
"""

from calendar import isleap
from datetime import date
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from tickler.schedules.rrule import Rule


class YearKind(NamedTuple):
    """Years of one kind have the same calendar, up to a week beyond either end."""

    first_weekday: int
    length: int
    previous_length: int
    next_length: int


@cache
def year_kind(year: int) -> YearKind:
    return YearKind(date(year, 1, 1).weekday(), *(365 + isleap(year + offset) for offset in (0, -1, 1)))


@cache
def month_starts(year_length: int) -> tuple[int, ...]:
    """The first day of each month, and then the year's length."""
    return tuple(accumulate((31, year_length - 337, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), initial=0))


def matching_days(rule: Rule, kind: YearKind) -> list[int]:
    """Ascending, whatever the rule's INTERVAL and BYSETPOS."""
    year = range(kind.length)
    all_months = [range(start, end) for start, end in pairwise(month_starts(kind.length))]
    months = [all_months[month - 1] for month in rule.bymonth] or all_months
    choices = []
    if rule.bymonthday:
        choices.append({day for month in months for day in _nths(month, rule.bymonthday)})
    elif rule.bymonth:
        choices.append(set().union(*months))
    if rule.byyearday:
        choices.append(set(_nths(year, rule.byyearday)))
    if rule.byweekno:
        choices.append(_in_weeks(rule, kind))
    if rule.byday:
        choices.append(_on_weekdays(rule, kind, months if rule.freq == "MONTHLY" or rule.bymonth else [year]))
    return sorted(set.intersection(*choices)) if choices else list(year)


def _nths(days: range, numbers: tuple[int, ...]) -> list[int]:
    """The nth of the days for each number, from the end if it is negative."""
    size = len(days)
    return [days[n - 1 if n > 0 else n] for n in numbers if -size <= n <= size]


def _on_weekdays(rule: Rule, kind: YearKind, periods: list[range]) -> set[int]:
    """A numbered weekday counts within each of `periods`."""
    days: set[int] = set()
    for weekday, n in rule.byday:
        for period in periods if n else [range(kind.length)]:
            each = period[(weekday - kind.first_weekday - period.start) % 7 :: 7]
            days.update(_nths(each, (n,)) if n else each)
    return days


def _in_weeks(rule: Rule, kind: YearKind) -> set[int]:
    """Week 1 is the one with 4 January. A year's first and last days may be in a week of the year beside it."""
    new_years = (-kind.previous_length, 0, kind.length, kind.length + kind.next_length)
    first_weeks = [day + 3 - (kind.first_weekday + day + 3 - rule.wkst) % 7 for day in new_years]
    weeks = (week for start, end in pairwise(first_weeks) for week in _nths(range(start, end, 7), rule.byweekno))
    return {day for week in weeks for day in range(max(week, 0), min(week + 7, kind.length))}
