"""The days of a series. Cron's are given as a rule too, so that there is one wording for both."""

from calendar import day_name, month_name
from collections.abc import Iterable

from tickler.language.description.english import (
    every,
    from_start_then_end,
    join_words,
    ordinal,
    ranges,
    spelled_ordinal,
)
from tickler.schedules.rrule import Rule
from tickler.schedules.rule_parts import counts_days

UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_WORKWEEK = [0, 1, 2, 3, 4]


def describe_frequency(rule: Rule, either_day: bool) -> str:
    """As in "every weekday" or "every other month on the last Friday"."""
    unit = _unit(rule)
    weekdays = [weekday for weekday, n in rule.byday if not n]
    if weekdays and not (counts_days(rule) or rule.byweekno):
        if rule.interval == 1:
            return _join_parts(f"every {'weekday' if weekdays == _WORKWEEK else _names(weekdays)}", _months(rule))
        if (unit, rule.interval, len(weekdays)) == ("week", 2, 1):
            return _join_parts(f"every other {_names(weekdays)}", _months(rule))
    return _join_parts(every(rule.interval, unit), describe_days(rule, either_day, unit))


def _unit(rule: Rule) -> str:
    """The period to name, as in "every month"."""
    if rule.interval > 1 or (rule.bysetpos and rule.freq != "MONTHLY"):
        return UNITS[rule.freq]
    if rule.byweekno or rule.byyearday or _counts_in_years(rule):
        return "year"
    if not counts_days(rule):
        return "day"
    return "year" if 0 < len(rule.bymonth) <= 6 and not rule.bysetpos else "month"


def _counts_in_years(rule: Rule) -> bool:
    return rule.freq == "YEARLY" and not rule.bymonth and any(n for _, n in rule.byday)


def describe_days(rule: Rule, either_day: bool, unit: str = "") -> str:
    """As in "on the 13th if it is a Friday in March". `unit` is the period that has been named, if one has."""
    if (
        (unit, len(rule.bymonthday), len(rule.bymonth)) == ("year", 1, 1)
        and rule.bymonthday[0] > 0
        and not _has_other_day_parts(rule)
    ):
        return f"on {rule.bymonthday[0]} {month_name[rule.bymonth[0]]}"
    scope = "" if unit == "month" or (unit == "year" and rule.bymonth) else "of the month"
    of_year = "" if unit == "year" else "of the year"
    nth_scope = of_year if _counts_in_years(rule) else scope
    yeardays = _numbered(rule.byyearday, of_year, called_days=True)
    monthdays = _numbered(rule.bymonthday, scope, called_days=either_day)
    if either_day:
        days = f"{monthdays} and on {_weekdays(rule, nth_scope)}"
    elif yeardays or monthdays:
        conditions = [monthdays if yeardays else "", _weekdays(rule, nth_scope, singly=True)]
        days = " if it is ".join(filter(None, [yeardays or monthdays, *conditions]))
    else:
        days = _weekdays(rule, nth_scope)
    if rule.bysetpos:
        positions = f"the {join_words(map(spelled_ordinal, from_start_then_end(rule.bysetpos)))}"
        days = f"{positions} weekday" if days == "weekdays" else f"{positions} instance of {days or 'any day'}"
    weeks = f"in week {join_words(map(_week, from_start_then_end(rule.byweekno)))}" if rule.byweekno else ""
    counted_in_them = unit == "year" and days.startswith("the") and not (rule.byday and rule.bymonthday)
    return _join_parts(days and f"on {days}", weeks, _months(rule, "of" if counted_in_them else "in"))


def _has_other_day_parts(rule: Rule) -> bool:
    return bool(rule.byday or rule.byyearday or rule.byweekno or rule.bysetpos)


def _week(number: int) -> str:
    return str(number) if number > 0 else f"{-number} from the end"


def _numbered(numbers: tuple[int, ...], scope: str, *, called_days: bool) -> str:
    if not numbers:
        return ""
    from_end = [ordinal(n) for n in sorted(numbers) if n < 0]
    names = join_words([*ranges((n for n in numbers if n > 0), ordinal), *from_end])
    return _join_parts("the", names, "day" if called_days or from_end else "", scope)


def _weekdays(rule: Rule, scope: str, *, singly: bool = False) -> str:
    """With `singly`, as what one day may be: "a Monday or the last Friday"."""
    word = "or" if singly else "and"
    plain = [weekday for weekday, n in rule.byday if not n]
    nths = sorted(((n, weekday) for weekday, n in rule.byday if n), key=lambda nth: (nth[0] < 0, nth))
    parts = []
    if plain == _WORKWEEK:
        parts.append("a weekday" if singly else "weekdays")
    elif plain:
        parts.append(f"a {_names(plain, word)}" if singly else join_words(f"{day_name[day]}s" for day in plain))
    if nths:
        parts.append(
            _join_parts(join_words((f"the {spelled_ordinal(n)} {day_name[day]}" for n, day in nths), word), scope)
        )
    return f" {word} ".join(parts)


def _names(weekdays: Iterable[int], word: str = "and") -> str:
    return join_words(ranges(weekdays, day_name.__getitem__), word)


def _months(rule: Rule, preposition: str = "in") -> str:
    return f"{preposition} {join_words(ranges(rule.bymonth, month_name.__getitem__))}" if rule.bymonth else ""


def _join_parts(*parts: str) -> str:
    return " ".join(filter(None, parts))
