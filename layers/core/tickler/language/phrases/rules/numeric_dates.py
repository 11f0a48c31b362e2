"""Dates written in digits alone."""

import re
from datetime import date

from tickler.language.phrases.facts import ClauseFacts, Date, Instant, Year
from tickler.language.phrases.reader import Reader, rule
from tickler.language.phrases.words import MONTHS, UNITS

NOT_AFTER_A_DAY = frozenset({*UNITS, "am", "pm", "p", "oclock", "times", "x"})
_DAY_DOT_MONTH = re.compile(r"(?:2[4-9]|3[01])\.(?:0?[1-9]|1[0-2])")
_MAYBE_A_RANGE = re.compile(r"\S+ (?P<opens>..:..)-(?P<closes>..:..)")


@rule
def instant(reader: Reader) -> ClauseFacts | None:
    """2027-01-11T08:00:00Z. Its offset is its own, and says nothing of the rest of the phrase."""
    if reader.peek() in ("at", "on") and reader.kinds[reader.at + 1] == "instant":
        reader.at += 1
    iso = reader.take_kind("instant")
    if iso and (hours := _MAYBE_A_RANGE.fullmatch(iso)) and hours["opens"] < hours["closes"]:
        return None  # "2027-01-11 09:00-10:00"
    return [Instant(iso.upper().replace(" ", "T"))] if iso else None


def full_year(digits: str) -> Year | None:
    number = int(digits)
    if len(digits) == 2:
        return Year(number + (2000 if number < 69 else 1900))  # as POSIX has it
    return Year(number) if 1900 <= number < 2200 else None


@rule
def numeric_date(reader: Reader) -> ClauseFacts | None:
    """2027-03-25, 25/3/27, 3.25.2027, 3/25, 20270325, on 3-25."""
    on = reader.take("on")
    reader.take("the")
    start = reader.at
    fields = _fields(reader, bool(on))
    if not fields:
        return None
    place = reader.place(start)
    if len(fields[0]) == 4:
        year = full_year(fields[0])
        return [Date(int(fields[2]), int(fields[1]), place), year] if year and int(fields[1]) else None
    first, second = int(fields[0]), int(fields[1])
    if not (first and second) or min(first, second) > 12:
        return None
    day, month = (second, first) if second > 12 else (first, second)
    named = Date(day, month, place, reversible=day <= 12 and day != month)
    if len(fields) == 2:
        return [named]
    year = full_year(fields[2])
    return [named, year] if year else None


def _fields(reader: Reader, after_on: bool) -> list[str] | None:
    if digits := reader.take_kind("date"):
        return re.split(" ?[-/.] ?", digits)
    if not (digits := reader.take_kind("number")):
        return None
    if len(digits) == 8 and digits.isdecimal():
        return [digits[:4], digits[4:6], digits[6:]]
    if len(digits) == 4 and all(reader.peek(n).isdecimal() and len(reader.peek(n)) == 2 for n in (0, 1)):
        reader.at += 2
        return [digits, reader.peek(-2), reader.peek(-1)] if digits.isdecimal() else None
    if _is_spaced_date(reader, digits):
        reader.at += 2
        return [digits, reader.peek(-2), reader.peek(-1)]
    # From 24 on, it is no time of day.
    dotted = _DAY_DOT_MONTH.fullmatch(digits) and reader.peek() not in NOT_AFTER_A_DAY
    if dotted or (after_on and len(digits) <= 5 and "." in digits[1:]):
        return digits.split(".")
    if (
        (after_on or reader.at == 1)
        and len(digits) <= 2
        and digits.isdecimal()
        and reader.take("-")
        and reader.peek().isdecimal()
    ):
        second = reader.take_kind("number") or ""
        return [digits, second] if 0 < len(second) <= 2 and reader.peek() not in (*NOT_AFTER_A_DAY, *MONTHS) else None
    return None


def _is_spaced_date(reader: Reader, first: str) -> bool:
    """25 03 2027."""
    return bool(re.fullmatch("[0-9]{1,2} [0-9]{1,2} 20[0-9]{2}", f"{first} {reader.peek()} {reader.peek(1)}"))


@rule
def week_date(reader: Reader) -> ClauseFacts | None:
    """2027-W12-4, as ISO 8601 has it."""
    reader.take("on")
    start = reader.at
    year = reader.take_kind("number")
    week = reader.take_kind("number") if year and reader.take_words("- w") else None
    weekday = reader.take_kind("number") if week and reader.take("-") else None
    if not (year and week and weekday):
        return None
    try:
        day = date.fromisocalendar(int(year), int(week), int(weekday))
    except ValueError:
        return None
    return [Date(day.day, day.month, reader.place(start)), Year(day.year)] if full_year(year) else None
