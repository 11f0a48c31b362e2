"""Ways to name one day, or a period that holds it."""

from typing import Literal

from tickler.language.phrases.facts import ClauseFacts, Date, Month, Next, Nth, Once, Period, Relative, Weekday, Year
from tickler.language.phrases.reader import Reader, rule
from tickler.language.phrases.rules.durations import unit
from tickler.language.phrases.rules.numbers import cardinal, ordinal, position
from tickler.language.phrases.rules.numeric_dates import NOT_AFTER_A_DAY, full_year
from tickler.language.phrases.words import MONTHS, WEEKDAYS, WHOLE_WEEK, WORKWEEK, Unit

_RELATIVE = {
    "today": 0,
    "tomorrow": 1,
    "yesterday": -1,
    "overmorrow": 2,
    "the day after tomorrow": 2,
    "day after tomorrow": 2,
    "the next day": 1,
    "next day": 1,
    "the following day": 1,
}
_WHICH: dict[str, Literal["this", "next", "coming"]] = {
    "this coming": "coming",
    "the coming": "coming",
    "coming": "coming",
    "this": "this",
    "the next": "next",
    "next": "next",
    "the following": "next",
    "following": "next",
}
_PERIODS: dict[str, Unit | Literal["weekend"]] = {
    "week": "week",
    "wk": "week",
    "weekend": "weekend",
    "month": "month",
    "quarter": "quarter",
    "year": "year",
    "yr": "year",
}
_WORDS_UP_TO_A_MONTH = 9  # on the twenty - first day of May
_MARKS = ("-", "/", ".", ",")


@rule
def once(reader: Reader) -> ClauseFacts | None:
    """The start of "once, on Friday", but not of "once a week"."""
    reader.take("just", "only")
    said = reader.take_words("once", "one time")
    return [Once()] if said and reader.peek() in (",", "on", "at", "today", "tonight", "tomorrow") else None


@rule
def relative_day(reader: Reader) -> ClauseFacts | None:
    if reader.at == 0:  # elsewhere, "on" may end a job: "turn the heating on tomorrow"
        reader.take("on")
    start = reader.at
    name = reader.take_words(*_RELATIVE)
    return [Relative(_RELATIVE[name], reader.place(start))] if name else None


@rule
def weekday(reader: Reader) -> ClauseFacts | None:
    """on Friday, next Tuesday, the Monday after next."""
    reader.take("on")
    start = reader.at
    which = reader.take_words(*_WHICH)
    reader.take("the")
    if not (number := reader.look_up(WEEKDAYS)):
        return None
    if not which and reader.peek(1 + (reader.peek() == "after")) not in (*_PERIODS, *WEEKDAYS, *MONTHS, "to"):
        if reader.take_words("after next"):
            return [Weekday(number, "after next", reader.place(start))]
        which = reader.take("next") if reader.peek(1) in ("", ",", "at") else None
    return [Weekday(number, _WHICH[which] if which else "", reader.place(start))]


@rule
def day_number(reader: Reader) -> int | None:
    """The day of a month, beside the month's name."""
    number = ordinal(reader)
    if number is None:
        number = cardinal(reader)
        if reader.peek() in NOT_AFTER_A_DAY:
            return None
    return number if number and number <= 31 else None


@rule
def _year(reader: Reader) -> Year | None:
    """The year after a date. Two digits need a mark, or they could be the hour."""
    mark = reader.take(*_MARKS, "of", "in")
    reader.take_words("the year", "year", "ad")
    mark = reader.take("'") or mark
    if spoken := _spoken_year(reader):
        return spoken
    digits = reader.take_kind("number") or ""
    if not digits.isdecimal() or reader.peek() in NOT_AFTER_A_DAY:
        return None
    joined = mark == "'" or (mark in ("-", "/", ".") and reader.peek(-4) == mark)
    no_hour = reader.peek(-2) in MONTHS and reader.kinds[reader.at - 3] in ("number", "ordinal") and int(digits) > 24
    return full_year(digits) if len(digits) == 4 or joined or no_hour else None


@rule
def _spoken_year(reader: Reader) -> Year | None:
    if not reader.take_words("two thousand and", "two thousand", "twenty") or not reader.peek().isalpha():
        return None
    number = cardinal(reader)
    return Year(2000 + number) if number and 10 <= number < 100 else None


@rule
def month_then_day(reader: Reader) -> tuple[int, int] | None:
    month = reader.look_up(MONTHS)
    reader.take(*_MARKS)
    reader.take("the")
    day = day_number(reader) if month else None
    return (day, month) if day and month else None


@rule
def day_then_month(reader: Reader) -> tuple[int, int] | None:
    reader.take("the")
    day = day_number(reader)
    reader.take("day")
    reader.take(*_MARKS, "of")
    month = reader.look_up(MONTHS) if day else None
    return (day, month) if day and month else None


@rule
def written_date(reader: Reader) -> ClauseFacts | None:
    """March 3, the 3rd of March 2027, 3-Mar-27, 2027 Mar 3."""
    if MONTHS.keys().isdisjoint(reader.words[reader.at : reader.at + _WORDS_UP_TO_A_MONTH]):
        return None
    reader.take("on")
    opening = reader.at
    which = reader.take_words("this coming", "this", "next")
    start = reader.at
    year = None
    if len(reader.peek()) == 4 and reader.peek().isdecimal():
        year = _year(reader)
        reader.take(*_MARKS)
    if not (found := month_then_day(reader) or day_then_month(reader)):
        return None
    date = Date(*found, reader.place(start))
    year = year or _year(reader)
    if which == "next":
        return None if year else [date, Next(reader.place(opening))]
    return [date, year] if year else [date]


@rule
def nth_day(reader: Reader) -> ClauseFacts | None:
    """the first Monday, the last business day, the end: of a month or period that another clause names."""
    reader.take("on", "at")
    reader.take("the")
    if edge := reader.look_up({"start": 1, "beginning": 1, "end": -1}):
        return [Nth(edge, WHOLE_WEEK)] if reader.peek() == "of" else None
    if not (n := position(reader)):
        return None
    if number := reader.look_up(WEEKDAYS):
        is_a_date = n > 5 and reader.peek() not in ("of", "in")  # "18th Monday"
        return None if is_a_date else [Nth(n, frozenset({number}))]
    match unit(reader):
        case (1, "workday"):
            return [Nth(n, WORKWEEK)]
        case (1, "day"):
            return [Nth(n, WHOLE_WEEK)]
    return [Nth(n, WHOLE_WEEK)] if n < 0 and reader.peek() == "of" else None


@rule
def day_of_month(reader: Reader) -> ClauseFacts | None:
    """the 18th, on the 15, the 21 of "Monday 21"."""
    after_weekday = reader.peek(-1 - (reader.peek(-1) == ",")) in WEEKDAYS
    reader.take("on")
    start = reader.at
    article = reader.take("the")
    number = ordinal(reader)
    if number is None:
        number = day_number(reader)
        # After a weekday, a number up to 12 may as well be the hour.
        in_a_month = reader.peek() == "of" or (reader.peek(1) == "month" and (number or 0) > 12)
        if not (article or in_a_month or (after_weekday and (number or 0) > 12)):
            return None
    return [Date(number, None, reader.place(start))] if number and number <= 31 else None


@rule
def period(reader: Reader) -> ClauseFacts | None:
    """next week, of this month, the month, the week after next, in March, in 2028."""
    start = reader.at
    lead = reader.take("of", "in")
    which = reader.take_words(*_WHICH, "the current", "the")
    if which is None and lead == "of" and reader.peek() in _PERIODS:
        which = "the"  # "end of month"
    if name := reader.look_up(_PERIODS):
        ahead = {"this": 0, "the current": 0, "the": None}.get(which, 1) if which else None
        if name == "weekend" and which and "coming" in which:
            ahead = 0
        if ahead is None and reader.take_words("after next"):
            ahead = 2
        return [Period(name, ahead, reader.place(start))] if ahead is not None or (which and lead) else None
    if (not which or _WHICH.get(which) in ("this", "coming")) and (month := reader.look_up(MONTHS)):
        found, year = Month(month, reader.place(start)), _year(reader)
        return [found, year] if year else [found]
    year = None if which or not (lead or reader.peek().isdecimal()) else _year(reader)
    return [year] if year else None
