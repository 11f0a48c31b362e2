"""The digits or words of an hour and its minutes, before am or pm is known."""

from tickler.language.phrases.reader import Reader, rule
from tickler.language.phrases.rules.numbers import cardinal
from tickler.language.phrases.words import MONTHS, PARTS_OF_DAY, SMALL_NUMBERS, TENS, UNITS, WEEKDAYS

HourAndMinutes = tuple[int, int, bool]
"""An hour, the seconds after it, and whether the hour had a leading zero."""

DAY_WORDS = ("today", "tonight", "tomorrow", *PARTS_OF_DAY)
COUNTED = ("times", "x", "runs", "occurrences")


def hour_and_minutes(reader: Reader) -> HourAndMinutes | None:
    return _lettered(reader) or _in_digits(reader) or _in_hundreds(reader) or _in_words(reader)


def follows_a_day(reader: Reader, at: int) -> bool:
    at -= reader.words[at - 1] == ","
    before = reader.words[at - 1]
    dated = reader.kinds[at - 1] in ("date", "ordinal") or not MONTHS.keys().isdisjoint(
        reader.words[max(at - 3, 0) : at]
    )
    return dated or before in DAY_WORDS or before in WEEKDAYS


@rule
def _in_digits(reader: Reader) -> HourAndMinutes | None:
    """9, 9:30, 9.30, 0930."""
    if not (digits := reader.take_kind("clock") or reader.take_kind("number")):
        return None
    if ":" in digits:
        fields = digits.partition(".")[0].split(":")
    elif "." in digits:
        fields = digits.split(".")
    else:
        hour_ends = 2 - len(digits) % 2
        fields = [digits[:hour_ends], *(digits[at : at + 2] for at in range(hour_ends, len(digits), 2))]
    if len(fields) == 1 and reader.peek().isdecimal() and reader.peek(1) in ("am", "pm"):
        fields.append(reader.take_kind("number") or "")
    if len(fields) > 3 or len(fields[0]) not in (1, 2) or any(len(part) != 2 or part > "59" for part in fields[1:]):
        return None
    hour, minute, second = (*map(int, fields), 0, 0)[:3]
    return hour, 60 * minute + second, fields[0][0] == "0"


@rule
def _lettered(reader: Reader) -> HourAndMinutes | None:
    """14h30, at 9h, tomorrow 14h. By itself, "14h" is a length of time, and so is "1h30"."""
    placed = reader.peek(-1) == "at" or follows_a_day(reader, reader.at)
    hour = reader.take_kind("number") or ""
    if not (hour.isdecimal() and len(hour) <= 2 and reader.joined and reader.take("h")):
        return None
    minutes = reader.take_kind("number") if reader.joined else "00"
    if not (minutes and minutes.isdecimal() and len(minutes) == 2 and minutes < "60"):
        return None
    return (int(hour), 60 * int(minutes), hour[0] == "0") if placed or (int(hour) > 12 and int(minutes)) else None


@rule
def _in_hundreds(reader: Reader) -> HourAndMinutes | None:
    """oh nine hundred, fourteen hundred hours."""
    padded = bool(reader.take("oh", "zero"))
    hour, rest = divmod(cardinal(reader) or 0, 100)
    if rest or not (0 < hour < 10 if padded else 10 <= hour < 24):
        return None
    reader.take("hours", "hrs")
    return hour, 0, True


@rule
def _in_words(reader: Reader) -> HourAndMinutes | None:
    """nine, nine thirty, seventeen oh five. "Twenty twenty-eight" is a year."""
    hour = cardinal(reader) if reader.peek().isalpha() else None
    return None if hour is None else (hour, 60 * ((hour != 20 and _spoken_minutes(reader)) or 0), False)


@rule
def _spoken_minutes(reader: Reader) -> int | None:
    if reader.peek() == "-" and reader.peek(1) in (*TENS, "fifteen"):
        reader.take("-")
    if reader.take("oh", "o"):
        ones = reader.look_up(SMALL_NUMBERS)
        return ones if ones and ones < 10 else None
    minutes = cardinal(reader) if reader.peek().isalpha() else None
    return minutes if minutes and 10 <= minutes < 60 and reader.peek() not in (*UNITS, *COUNTED) else None
