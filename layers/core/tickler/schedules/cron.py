"""Cron expressions, by Debian's rules.

The fields are read here, strictly, as croniter accepts too much (`5-1`). croniter finds the days in the calendar, one
kind of term at a time, as it does not OR `#` with other terms. `wall_clock` applies the zone.
"""

import re
from calendar import FRIDAY, monthrange
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache, cached_property, lru_cache
from itertools import groupby, takewhile

from tickler.errors import Invalid, quoted

LAST = -1
"""In place of a day of the month (`L`), or of a weekday's number in its month (`5L`)."""

_SHORTHANDS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday"
_ZONE_PREFIX = re.compile(r"\s*(?:CRON_)?TZ=(\S*)\s*", re.IGNORECASE)
_TERM = re.compile(r"(?:\*|(?P<low>[a-z0-9]+)(?:-(?P<high>[a-z0-9]+))?)(?:/(?P<step>[0-9]+))?")
_NTH_WEEKDAY = re.compile(r"(?P<weekday>[a-z]+|[0-9]+)#(?P<nth>[1-5])|(?P<last>[0-7])l")


@dataclass(frozen=True)
class Field:
    text: str
    """The canonical spelling."""
    values: tuple[int, ...]
    """Ascending. Sunday is 0. Terms with `L` or `#` are not among them."""

    @property
    def starred(self) -> bool:
        return self.text.startswith("*")


@dataclass(frozen=True)
class Cron:
    minute: Field
    hour: Field
    day: Field
    month: Field
    weekday: Field
    last_day: bool
    """Whether the day field has `L`."""
    last_workday: bool
    """Whether the day field is `LW`."""
    nth_weekdays: tuple[tuple[int, int], ...]
    """The weekday field's `1#2` and `5L`, as (1, 2) and (5, LAST)."""

    def __str__(self) -> str:
        return " ".join(field.text for field in (self.minute, self.hour, self.day, self.month, self.weekday))

    @property
    def either_day(self) -> bool:
        """Whether a day need match only one of the two day fields, rather than both."""
        return not (self.day.starred or self.weekday.starred)

    @property
    def follows_real_time(self) -> bool:
        return self.minute.starred or self.hour.starred

    def days(self, first: date, last: date) -> Iterator[tuple[date, Sequence[int]]]:
        for months in range(first.year * 12 + first.month - 1, last.year * 12 + last.month):
            year, month = months // 12, months % 12 + 1
            if month in self.month.values:
                yield from ((day, self.times) for day in self._days_in(year, month) if first <= day <= last)

    @cached_property
    def times(self) -> Sequence[int]:
        """Ascending seconds since midnight."""
        return [hour * 3600 + minute * 60 for hour in self.hour.values for minute in self.minute.values]

    def _days_in(self, year: int, month: int) -> list[date]:
        if self.last_workday:
            last = date(year, month, monthrange(year, month)[1])
            return [last - timedelta(max(0, last.weekday() - FRIDAY))]
        days = [_listed(self.day.values), "L" if self.last_day else ""]
        weekdays = [_listed(self.weekday.values)]
        weekdays += [f"L{weekday}" if nth == LAST else f"{weekday}#{nth}" for weekday, nth in self.nth_weekdays]
        model = _model_months()[monthrange(year, month)]
        by_day = {day for term in days if term for day in _matching(f"{term} * *", model)}
        by_weekday = {day for term in weekdays if term for day in _matching(f"* * {term}", model)}
        matched = by_day | by_weekday if self.either_day else by_day & by_weekday
        return [date(year, month, day) for day in sorted(matched)]


def split_zone(value: str) -> tuple[str | None, str]:
    """The zone in a `CRON_TZ=` or `TZ=` prefix, if there is one, and the expression."""
    prefix = _ZONE_PREFIX.match(value)
    return (prefix[1], value[prefix.end() :]) if prefix else (None, value)


@lru_cache(maxsize=256)
def parse(value: str) -> Cron:
    """An expression with no zone prefix, such as a schedule's `value`."""
    text = re.sub(r"\s*,\s*", ",", value.strip().lower()).replace("?", "*")
    try:
        return _read(_SHORTHANDS.get(text, text).split())
    except ValueError as fault:
        raise Invalid("invalid_schedule", f"value {quoted(value)} is not a cron expression: {fault}.") from None


@dataclass(frozen=True)
class _Column:
    name: str
    low: int
    high: int
    names: str = ""

    def number(self, word: str) -> int:
        for number, name in enumerate(self.names.split(), self.low):
            if word in (name, name[:3]):
                return number
        if word.isdecimal() and self.low <= int(word) <= self.high:
            return int(word)
        raise ValueError(f"the {self.name} must be from {self.low} to {self.high}, not {quoted(word)}")


_MINUTE = _Column("minute", 0, 59)
_HOUR = _Column("hour", 0, 23)
_DAY = _Column("day of the month", 1, 31)
_MONTH = _Column("month", 1, 12, _MONTHS)
_WEEKDAY = _Column("day of the week", 0, 7, _WEEKDAYS)


def _read(fields: list[str]) -> Cron:
    if fields and fields[0].startswith("@"):
        raise ValueError(f"the shorthands are {', '.join(_SHORTHANDS)}, and a fixed period is an interval")
    if len(fields) != 5:
        cure = ", with no seconds or year" if len(fields) > 5 else ""
        raise ValueError(f"it needs five fields (minute, hour, day, month, weekday{cure}) and has {len(fields)}")
    minutes, hours, days, months, weekdays = (field.split(",") for field in fields)
    last_day, last_workday = "l" in days, "lw" in days
    if last_workday and (days, weekdays) != (["lw"], ["*"]):
        raise ValueError("LW must be the only day of the month, with * for the day of the week")
    nths = sorted({_nth_weekday(match) for term in weekdays if (match := _NTH_WEEKDAY.fullmatch(term))})
    nth_terms = [f"{weekday}L" if nth == LAST else f"{weekday}#{nth}" for weekday, nth in nths]
    return Cron(
        minute=_field(_MINUTE, minutes),
        hour=_field(_HOUR, hours),
        day=Field("LW", ()) if last_workday else _field(_DAY, days, ["L"] if last_day else []),
        month=_field(_MONTH, months),
        weekday=_field(_WEEKDAY, weekdays, nth_terms),
        last_day=last_day,
        last_workday=last_workday,
        nth_weekdays=tuple(nths),
    )


def _nth_weekday(match: re.Match[str]) -> tuple[int, int]:
    return _WEEKDAY.number(match["last"] or match["weekday"]) % 7, int(match["nth"] or LAST)


def _field(column: _Column, terms: list[str], special: Sequence[str] = ()) -> Field:
    """`special` holds the field's `L` and `#` terms, already read."""
    plain = [term for term in terms if not (special and _is_special(column, term))]
    read = [_term(column, term) for term in plain]
    values = sorted({value % 7 if column is _WEEKDAY else value for _, span in read for value in span})
    # A leading star changes the meaning, and a step reads better than its list: both are kept as written.
    if terms[0].startswith("*") or (len(read) == 1 and "/" in read[0][0] and not plain[0].startswith("*")):
        spelled = [text for text, _ in read]
    else:
        spelled = list(_ranges(values))
    return Field(",".join([*spelled, *special]), tuple(values))


def _is_special(column: _Column, term: str) -> bool:
    return term == "l" if column is _DAY else bool(_NTH_WEEKDAY.fullmatch(term))


def _term(column: _Column, term: str) -> tuple[str, range]:
    if not (match := _TERM.fullmatch(term)):
        raise ValueError(f"the {column.name} has {quoted(term)}, where 5, 1-5, 1,5, * or */5 would do")
    step = int(match["step"] or 1)
    if step == 0:
        raise ValueError(f"the {column.name} has a step of 0")
    if column in (_MINUTE, _HOUR) and step > column.high + 1:
        raise ValueError(f"a step cannot pass {column.high + 1} {column.name}s, so use an interval")
    suffix = f"/{step}" if step > 1 else ""
    if not match["low"]:
        return f"*{suffix}", range(column.low, column.high + 1, step)
    low = column.number(match["low"])
    high = column.number(match["high"]) if match["high"] else column.high if match["step"] else low
    if column is _WEEKDAY and low > high:  # Sunday is at both ends of the week
        low, high = (0, high) if low == 7 else (low, high or 7)
    if low > high:
        raise ValueError(f"the {column.name} range {quoted(term)} runs backwards, so write it as two ranges")
    return str(low) if low == high else f"{low}-{high}{suffix}", range(low, high + 1, step)


def _ranges(values: list[int]) -> Iterator[str]:
    for _, pairs in groupby(enumerate(values), lambda pair: pair[1] - pair[0]):
        run = [value for _, value in pairs]
        yield f"{run[0]}-{run[-1]}" if len(run) > 2 else _listed(run)


def _listed(values: Sequence[int]) -> str:
    return ",".join(map(str, values))


@cache
def _model_months() -> dict[tuple[int, int], datetime]:
    """One month of each length and first weekday. There are only 28 kinds, so a search of decades repeats itself."""
    return {monthrange(year, month): datetime(year, month, 1) for year in range(2000, 2028) for month in (1, 2, 4)}


@lru_cache(maxsize=4096)
def _matching(day_fields: str, month: datetime) -> tuple[int, ...]:
    """The days of a month that the last three fields of an expression match."""
    from croniter import croniter  # slow to import, and only cron tasks need it

    days = croniter(f"0 0 {day_fields}", month - timedelta(minutes=1)).all_next(datetime)
    return tuple(day.day for day in takewhile(lambda day: day.replace(day=1) == month, days))
