"""How often: "every 20 minutes", "every other week", "monthly", "twice a day"."""

from tickler.language.phrases.facts import (
    AmbiguousAlone,
    AmbiguousWords,
    Cadence,
    ClauseFacts,
    DayParts,
    Duration,
    MinutesPast,
    Recurs,
    TimesPer,
)
from tickler.language.phrases.reader import Reader, listed, rule
from tickler.language.phrases.rules.clocks import plain_clock
from tickler.language.phrases.rules.durations import duration, duration_of, one_and_a_fraction, unit
from tickler.language.phrases.rules.numbers import cardinal, ordinal
from tickler.language.phrases.words import PARTS_OF_DAY, PLURAL_PARTS_OF_DAY, PLURAL_WEEKDAYS, WEEKDAYS

ADVERBS = {
    "minutely": Cadence("second", 60),
    "hourly": Cadence("second", 3600),
    "daily": Cadence("day", 1),
    "everyday": Cadence("day", 1),
    "weekly": Cadence("week", 1),
    "fortnightly": Cadence("week", 2),
    "monthly": Cadence("month", 1),
    "quarterly": Cadence("quarter", 1),
    "semiannually": Cadence("month", 6),
    "yearly": Cadence("year", 1),
    "annually": Cadence("year", 1),
    "annual": Cadence("year", 1),
}
# "Bi-" means both "every two" and "twice a".
_BI = {
    "weekly": ("every 2 weeks", "every Monday and Thursday"),
    "monthly": ("every 2 months", "every month on the 1st and 15th"),
    "annually": ("every 2 years", "every 6 months"),
}
_DAILY = ADVERBS["daily"]
_HALF_YEARLY = ADVERBS["semiannually"]
_WEEKLY = frozenset({*WEEKDAYS, *PLURAL_WEEKDAYS, "weekend", "weekends"})


def _of_span(span: Duration | None) -> Cadence | None:
    match span:
        case Duration(0, days, 0, seconds) if seconds or not days:
            return Cadence("second", days * 86_400 + seconds)
        case Duration(0, days, 0, 0):
            return Cadence("day", days) if days % 7 else Cadence("week", days // 7)
        case Duration(months, 0, 0, 0):
            return Cadence("month", months) if months % 12 else Cadence("year", months // 12)
    return None


@rule
def _units(reader: Reader) -> Cadence | None:
    """The "hour" of "every hour". "Every Mons" and "every Mo-Fr" name no month."""
    monday = reader.peek() == "mons" or (reader.peek() == "mo" and reader.peek(1) in ("-", "/", ","))
    return None if monday else _of_span(one_and_a_fraction(reader)) or _stepped(reader, 1)


def _stepped(reader: Reader, step: int) -> Cadence | None:
    if not (found := unit(reader)):
        return None
    size, name = found
    return Cadence(name, 1) if (name, step) == ("quarter", 1) else _of_span(duration_of(size * step, name))


@rule
def _length(reader: Reader) -> Cadence | None:
    span = duration(reader)
    if span and not (span.months or span.workdays) and reader.take_words("of elapsed time"):
        return Cadence("second", span.days * 86_400 + span.seconds)
    return _of_span(span)


@rule
def _skipping(reader: Reader) -> Cadence | None:
    """other week, 3rd day; and the start of "other Tuesday" and "3 Fridays"."""
    step = 2 if reader.take("other", "alternate", "alternating") else cardinal(reader)
    if step and reader.peek() in _WEEKLY:
        return Cadence("week", step)
    if step and (reader.peek() in PARTS_OF_DAY or reader.peek() in PLURAL_PARTS_OF_DAY):
        return Cadence("day", step)
    if step:
        return _stepped(reader, step)
    step = ordinal(reader)
    found = _stepped(reader, step) if step and step > 1 else None
    # "Every 2nd day of the month" names one day.
    return None if reader.peek() == "of" or (reader.peek(), reader.peek(1)) == ("in", "the") else found


def _nth_or_every(reader: Reader) -> ClauseFacts:
    start = reader.at
    step, name = ordinal(reader), reader.peek()
    found: ClauseFacts = []
    if step and step > 1 and reader.look_up(WEEKDAYS):
        meanings = f"month on the {reader.words[start]} {name.title()}", f"{step} weeks on {name.title()}"
        found = [AmbiguousAlone(reader.place(start), meanings)]
    reader.at = start
    return found


@rule
def every(reader: Reader) -> ClauseFacts | None:
    """Reads "every", and a cadence if one follows. Days that follow are another clause."""
    reader.take("repeat", "repeating", "recurring")
    reader.take("once", "on", "of", "in")
    if reader.peek() not in ("alternate", "alternating") and not reader.take("every"):
        return None
    reader.take_words("single", "and every")
    cadence = _length(reader) or _skipping(reader)
    if not cadence and not (reader.peek() == "second" and reader.peek(1) in (*_WEEKLY, "to", "last", "and", "day")):
        cadence = _units(reader)
    if cadence and cadence.unit == "second" and cadence.step <= 86_400:
        reader.take_words("every day", "of every day", "daily")
    elif cadence == _DAILY and (within_it := _within_a_day(reader)):
        return within_it
    return [Recurs(), cadence] if cadence else [Recurs(), *_nth_or_every(reader)]


@rule
def _within_a_day(reader: Reader) -> ClauseFacts | None:
    """The rest of "every day, every 2 hours"."""
    reader.take(",")
    cadence = _length(reader) or _units(reader) if reader.take("every") else None
    return [Recurs(), cadence] if cadence and cadence.unit == "second" else None


@rule
def at_intervals(reader: Reader) -> ClauseFacts | None:
    """at 30 minute intervals, at intervals of 2 hours."""
    if not reader.take("at", "in"):
        return None
    cadence = _length(reader) if reader.take_words("intervals of") else None
    if not cadence and (cadence := _length(reader)) and not reader.take("intervals"):
        return None
    return [Recurs(), cadence] if cadence else None


@rule
def _scaled_adverb(reader: Reader) -> Cadence | None:
    """half-hourly, semi-annually, 4-hourly."""
    if reader.take("half", "semi"):
        reader.take("-")
        return reader.look_up({"hourly": Cadence("second", 1800), "yearly": _HALF_YEARLY, "annually": _HALF_YEARLY})
    hours = cardinal(reader)
    return Cadence("second", 3600 * hours) if hours and reader.take_words("- hourly") else None


@rule
def _as_a_basis(reader: Reader) -> Cadence | None:
    if reader.take_words("7 days a week", "seven days a week"):
        return _DAILY
    cadence = reader.look_up(ADVERBS) if reader.take_words("on a", "on an") else None
    return cadence if reader.take("basis") else None


@rule
def adverb(reader: Reader) -> ClauseFacts | None:
    start = reader.at
    if reader.take("nightly"):
        return [Recurs(), Cadence("day", 1), DayParts(("night",))]
    if cadence := _scaled_adverb(reader) or _as_a_basis(reader):
        return [Recurs(), cadence]
    if reader.peek().startswith("bi"):
        reader.take_words("bi -", "bi")
        meanings = _BI.get((reader.take_kind("word") or "").removeprefix("bi"))
        on = reader.peek() == "on"
        if meanings == _BI["weekly"] and reader.peek(on) in _WEEKLY and reader.peek(on + 1) in ("", "at"):
            return [Recurs(), Cadence("week", 2)]  # one weekday cannot come twice a week
        return [Recurs(), AmbiguousWords(reader.place(start), meanings)] if meanings else None
    reader.take("repeat", "repeating", "recurring")
    cadence = reader.look_up(ADVERBS)
    return [Recurs(), cadence] if cadence else None


@rule
def times(reader: Reader) -> int | None:
    """once, twice, 3 times, 3x."""
    if count := reader.look_up({"once": 1, "twice": 2, "thrice": 3}):
        return count
    count = cardinal(reader)
    reader.take("more")
    return count if reader.take("times", "time", "x", "occurrences", "occurrence", "runs", "run") else None


@rule
def times_per(reader: Reader) -> ClauseFacts | None:
    """once a week, twice daily."""
    if not (count := times(reader)):
        return None
    cadence = _units(reader) if reader.take("a", "an", "per", "every") else reader.look_up(ADVERBS)
    if cadence and cadence.unit == "second":
        step, uneven = divmod(cadence.step, count)
        return None if uneven else [Recurs(), Cadence("second", step)]
    return [Recurs(), cadence, TimesPer(count)] if cadence else None


@rule
def plural_parts_of_day(reader: Reader) -> ClauseFacts | None:
    reader.take_words("on", "in the")
    parts = listed(reader, lambda reader: reader.look_up(PLURAL_PARTS_OF_DAY))
    return [Recurs(), DayParts(tuple(parts))] if parts else None


@rule
def _minute(reader: Reader) -> int | None:
    reader.take_words(":", "xx :")
    minute = reader.look_up({"half": 30}) or (15 if reader.take_words("a quarter", "quarter") else cardinal(reader))
    return minute if minute is not None and minute < 60 else None


@rule
def marks(reader: Reader) -> ClauseFacts | None:
    """on the hour, at 5 and 35 minutes past, at :15."""
    if reader.take_words("on the clock"):
        return [MinutesPast(frozenset())]
    if reader.take_words("at the top of every hour", "at the start of every hour"):
        reader.at -= 2  # which are the cadence
        return [MinutesPast(frozenset({0}))]
    if named := reader.take_words("on the hour", "at the top of the hour", "on the half hour"):
        return [MinutesPast(frozenset({30 if "half" in named else 0}))]
    reader.take("at")
    evident = reader.peek() in (":", "xx") or bool(reader.take("minute"))
    if not (minutes := listed(reader, _minute)):
        return None
    reader.take("minutes", "minute", "mins", "min")
    if reader.take("past"):
        evident = bool(reader.take_words("the hour")) or not plain_clock(reader)
    elif side := _beside_the_hour(reader):
        return [MinutesPast(frozenset(side * minute % 60 for minute in minutes))]
    return [MinutesPast(frozenset(minutes))] if evident else None


@rule
def _beside_the_hour(reader: Reader) -> int | None:
    """1 for "after the hour", and -1 for "to the hour" or the end of "quarter to"."""
    side = reader.look_up({"after": 1, "before": -1, "to": -1})
    ends = reader.done and reader.peek(-2) == "quarter"
    return (
        side if ends or reader.take_words("the hour") or (reader.peek(), reader.peek(1)) == ("every", "hour") else None
    )
