"""Times of day."""

from typing import Literal

from tickler.language.phrases.facts import ClauseFacts, Clock, Clocks, DayParts, MinutesPast, Relative
from tickler.language.phrases.reader import Reader, listed, rule
from tickler.language.phrases.rules.clock_digits import COUNTED, DAY_WORDS, follows_a_day, hour_and_minutes
from tickler.language.phrases.rules.days import relative_day
from tickler.language.phrases.rules.numbers import cardinal, may_be_an_amount
from tickler.language.phrases.words import MONTHS, PARTS_OF_DAY, SMALL_NUMBERS, UNITS, WEEKDAYS, PartOfDay

_MERIDIEMS = {"am": 0, "pm": 12}
_HALVES: dict[str, PartOfDay] = {"am": "morning", "pm": "afternoon"}
_NAMES = ("noon", "noonish", "high", "mid", "midnight", "oh")
# Without "at" or am or pm, four digits in this range are a year.
_YEARS = range(1900, 2200)


@rule
def _before_the_hour(reader: Reader) -> int | None:
    """The seconds in "quarter to", "half past" or "20 minutes past"."""
    spoken = reader.peek().isalpha()
    if reader.take_words("a quarter", "quarter"):
        minutes: int | None = 15
    elif reader.take("half"):
        return 1800 if reader.take("past") or reader.peek() in SMALL_NUMBERS else None
    else:
        minutes = cardinal(reader)
        # "9 to 5" is a range, but "ten to five" and "10 minutes to 5" are times.
        spoken = bool(reader.take("minutes", "minute", "mins", "min")) or (spoken and not (minutes or 0) % 5)
    if not minutes or minutes > 59:
        return None
    if reader.take("past", "after"):
        return 60 * minutes
    if reader.peek(-1) == "quarter" and reader.take("of"):
        return -60 * minutes
    return -60 * minutes if spoken and reader.take("to", "until", "before") else None


def _meridiem(reader: Reader) -> int | None:
    if reader.peek() == "p" or (reader.peek() == "a" and reader.joined):
        return reader.look_up({"a": 0, "p": 12})
    if reader.peek(2) in _MERIDIEMS:
        reader.take_words("in the")
    return reader.look_up(_MERIDIEMS)


def _named(reader: Reader) -> tuple[int, Literal["exact", "midnight"]] | None:
    oclock = reader.peek(1) == "oclock"
    if reader.peek() in ("12", "twelve", "12:00") and reader.peek(1 + oclock) in ("noon", "midnight"):
        reader.at += 1 + oclock
    if reader.take_words("noon", "noonish", "high noon", "mid day", "mid - day"):
        return 12, "exact"
    return (0, "midnight") if reader.take_words("midnight", "mid night", "mid - night") else None


@rule
def plain_clock(reader: Reader) -> Clock | None:
    """A time of day with its hour first."""
    start = reader.at
    if named := _named(reader):
        reader.take_words("sharp", "exactly", "on the dot", "- ish")
        return Clock(named[0], 0, named[1], reader.place(start))
    if not (found := hour_and_minutes(reader)):
        return None
    hour, rest, padded = found
    reader.take_words("oclock", "o clock", "ish", "- ish")
    half = _meridiem(reader)
    if half is None and (
        ":" in reader.words[start] or (reader.words[start].isdecimal() and len(reader.words[start]) == 4)
    ):
        reader.take("h", "hrs", "hours")
    elif half is None and (reader.peek() in UNITS or reader.peek() in COUNTED):
        return None
    place = reader.place(start)
    reader.take_words("sharp", "exactly", "on the dot", "ish", "- ish")
    if half is not None:
        agrees = hour <= 23 and (hour <= 12 or half) and (hour or not half)
        return Clock(hour % 12 + half, rest, "am/pm", place) if agrees else None
    if hour > 23:
        return Clock(24, 0, "exact", place) if (hour, rest) == (24, 0) and ":" in reader.words[start] else None
    return Clock(hour, rest, "exact" if hour > 12 or not hour else "padded" if padded else "bare", place)


@rule
def _off_the_hour(reader: Reader) -> Clock | None:
    start = reader.at
    if (rest := _before_the_hour(reader)) is None or not (hour := plain_clock(reader)) or hour.rest:
        return None
    return hour._replace(rest=rest, place=reader.place(start))


def clock(reader: Reader) -> Clock | None:
    """Any time of day, even a lone number. The caller has seen a word that shows one is coming."""
    if not may_be_an_amount(reader):
        return plain_clock(reader) if reader.peek() in _NAMES else None
    return _off_the_hour(reader) or plain_clock(reader)


@rule
def unmistakable_clock(reader: Reader) -> Clock | None:
    """A time of day that could be nothing else: 9am, 9:30, noon, 1730, "8 tonight"."""
    start = reader.at
    if not (found := clock(reader)):
        return None
    if reader.peek() in UNITS and not (reader.peek() == "weekdays" and reader.kinds[reader.at - 1] != "number"):
        return None  # "7 weekdays" is a length, and "7am weekdays" is not
    first = reader.words[start]
    if reader.kinds[start] == "clock" or first in ("noon", "noonish", "midnight"):
        return found
    if any(not word[0].isdecimal() and word not in SMALL_NUMBERS for word in reader.words[start + 1 : reader.at]):
        return found
    if first.isalpha() and found.rest:  # "nine fifteen", "half eleven"
        return found
    if first.isdecimal() and len(first) == 4:
        return None if int(first) in _YEARS else found
    if "." in first and _is_no_date(found, after_a_day=follows_a_day(reader, start)):
        return found
    beside_a_day = reader.words[start - 1] in DAY_WORDS or reader.peek() in DAY_WORDS
    before_a_part = reader.peek() in ("in", "at", "this", "every") and any(
        reader.peek(n) in PARTS_OF_DAY for n in (1, 2)
    )
    return found if (beside_a_day or before_a_part) and reader.peek() not in MONTHS else None


def _is_no_date(dotted: Clock, *, after_a_day: bool) -> bool:
    """15.01 may be the 15th of January, and a lone 12.25 may be Christmas."""
    minute = dotted.rest // 60
    return not 1 <= minute <= 12 and (after_a_day or dotted.hour > 12 or not 1 <= minute <= 31)


@rule
def _listed_clock(reader: Reader) -> Clock | None:
    if reader.take("at") or (reader.peek(-1) == "and" and reader.take_words("again at", "then at")):
        return clock(reader)
    start = reader.at
    found = clock(reader)
    # In "at 9am, 3 March" and "at 9am, 2030" the number starts a date.
    if found and reader.at == start + 1 and reader.words[start - 1] == ",":
        digits = reader.words[start]
        if reader.peek() in MONTHS or (len(digits) == 4 and digits.isdecimal() and int(digits) in _YEARS):
            return None
    return found


@rule
def times_of_day(reader: Reader) -> ClauseFacts | None:
    """at 9, around 7pm, 9am and 5pm, at 10, 12 and 17."""
    lead = reader.take("at", "t") or (reader.take("about") if reader.at == 0 else None)
    lead = reader.take("around", "exactly") or (lead and (reader.take("about") or lead))
    start = reader.at
    found = listed(
        reader, lambda reader: _listed_clock(reader) if lead or reader.at > start else unmistakable_clock(reader)
    )
    return [Clocks(tuple(found))] if found else None


@rule
def top_of_the_hour(reader: Reader) -> ClauseFacts | None:
    reader.take("at")
    reader.take("the")
    return [MinutesPast(frozenset({0}))] if reader.take_words("top of the hour", "top of the next hour") else None


@rule
def _part(reader: Reader) -> PartOfDay | None:
    reader.take_words(
        "in the", "at", "during the", *(["on the", "the"] if "of" in (reader.peek(2), reader.peek(3)) else [])
    )
    return reader.look_up(PARTS_OF_DAY)


@rule
def _time_in_a_part(reader: Reader) -> tuple[Clock, PartOfDay] | None:
    found = _listed_clock(reader)
    part = _part(reader) if found else None
    return (found, part) if found and part else None


@rule
def _part_with_a_time(reader: Reader) -> tuple[Clock, PartOfDay] | None:
    if reader.peek(-1) == "and":
        reader.take("every")
    part = _part(reader)
    found = clock(reader) if part and reader.take("at") else None
    return (found, part) if found and part else None


@rule
def times_in_parts(reader: Reader) -> ClauseFacts | None:
    """at 8 in the morning and 6 in the evening; morning at 8 and evening at 6."""
    pairs = listed(reader, _time_in_a_part) or listed(reader, _part_with_a_time)
    return [Clocks(tuple(time for time, _ in pairs)), DayParts(tuple(part for _, part in pairs))] if pairs[1:] else None


@rule
def part_of_day(reader: Reader) -> ClauseFacts | None:
    """in the morning, at night, this evening, tonight."""
    start = reader.at
    if reader.peek(-1) in ("today", "tomorrow", *WEEKDAYS) and (half := reader.look_up(_HALVES)):
        return [DayParts((half,))]
    if reader.take_words("tonight", "later tonight"):
        return [Relative(0, reader.place(start)), DayParts(("night",))]
    if reader.take_words("this", "later this"):
        part = reader.look_up(PARTS_OF_DAY)
        return [Relative(0, reader.place(start)), DayParts((part,))] if part else None
    parts = listed(reader, _part)
    return [DayParts(tuple(parts))] if parts else None


@rule
def qualified_part_of_day(reader: Reader) -> ClauseFacts | None:
    """late evening at 10. "Early" and "late" name no hour, so they are read only beside one."""
    after_a_time = reader.kinds[reader.at - 1] in ("number", "clock", "meridiem")
    reader.take_words("in the", "at")
    if not reader.take("early", "late", "later", "mid"):
        return None
    reader.take("-")
    found = part_of_day(reader) or relative_day(reader)
    end = reader.at
    timed = after_a_time or times_of_day(reader)
    reader.at = end
    return found if timed else None
