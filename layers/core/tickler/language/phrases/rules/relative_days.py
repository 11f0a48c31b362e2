"""Days that are named by counting from another, which the rest of the phrase gives."""

from tickler.language.phrases.facts import ClauseFacts, DayParts, Duration, Relative, Shift, WeekdayOffset
from tickler.language.phrases.reader import Reader, rule
from tickler.language.phrases.rules.durations import unit
from tickler.language.phrases.rules.numbers import cardinal, position
from tickler.language.phrases.words import PARTS_OF_DAY, PLURAL_WEEKDAYS, WEEKDAYS

_DIRECTIONS = {"after": 1, "following": 1, "before": -1, "preceding": -1}


@rule
def nth_day_from(reader: Reader) -> ClauseFacts | None:
    """The start of "the Monday after Christmas" and "the last business day before 1 March"."""
    reader.take("on")
    reader.take("the")
    n = position(reader) or 1
    weekday = reader.look_up(WEEKDAYS)
    if not weekday and unit(reader) != (1, "workday"):
        return None
    direction = reader.look_up(_DIRECTIONS)
    after_next = reader.peek() == "next" and reader.peek(1) in ("", ",", "at", "to")
    if not direction or after_next or (n < 0 < direction):
        return None
    return [WeekdayOffset(weekday, abs(n) * direction) if weekday else Shift(Duration(workdays=abs(n) * direction))]


@rule
def counted_weekdays(reader: Reader) -> ClauseFacts | None:
    """two Fridays from now; or the start of "3 Mondays before Christmas"."""
    start = reader.at
    if not (count := cardinal(reader)) or not (weekday := reader.look_up(PLURAL_WEEKDAYS)):
        return None
    if reader.take_words("from now"):
        return [Relative(0, reader.place(start)), WeekdayOffset(weekday, count)]
    direction = reader.look_up(_DIRECTIONS | {"from": 1})
    return [WeekdayOffset(weekday, count * direction)] if direction else None


@rule
def day_part_from(reader: Reader) -> ClauseFacts | None:
    """The start of "the night before Christmas"."""
    reader.take("on")
    part = reader.look_up(PARTS_OF_DAY) if reader.take("the") else None
    direction = reader.look_up(_DIRECTIONS) if part else None
    return [Shift(Duration(days=direction)), DayParts((part,))] if part and direction else None


@rule
def next_workday(reader: Reader) -> ClauseFacts | None:
    reader.take("on")
    start = reader.at
    reader.take("the")
    if reader.take("next", "following") and unit(reader) == (1, "workday"):
        return [Relative(0, reader.place(start)), Shift(Duration(workdays=1))]
    return None


@rule
def a_week_on(reader: Reader) -> ClauseFacts | None:
    """The end of "Friday week" and "tomorrow fortnight"."""
    if reader.peek(-1) not in WEEKDAYS and reader.peek(-1) not in ("today", "tomorrow"):
        return None
    days = reader.look_up({"week": 7, "fortnight": 14})
    return [Shift(Duration(days=days))] if days and reader.peek() in ("", ",", "at", "to") else None
