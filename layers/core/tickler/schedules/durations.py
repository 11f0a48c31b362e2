"""Durations in Go's syntax with days and weeks added, or in ISO 8601's."""

import re
from datetime import timedelta
from fractions import Fraction

from tickler import limits
from tickler.errors import Invalid, quoted

_WHOLE_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_UNITS: dict[str, int | Fraction] = {
    "w": 7 * 86400,
    **_WHOLE_UNITS,
    "ms": Fraction(1, 10**3),
    "us": Fraction(1, 10**6),
    "μs": Fraction(1, 10**6),
    "ns": Fraction(1, 10**9),
}
_WORDS = {"week": "w", "day": "d", "hour": "h", "hr": "h", "minute": "m", "min": "m", "second": "s", "sec": "s"}
_TERM = r"([0-9]++\.?+[0-9]*+|\.[0-9]++)\s*+([a-zμ]++)\s*+"
_ISO = re.compile(r"p(?P<months>(?:[0-9.]++[ym])*+)(?P<days>(?:[0-9.]++[wd])*+)(?:t(?P<time>(?:[0-9.]++[hms])++))?")


def parse_duration(text: str, *, field: str = "value") -> timedelta:
    """A duration from one second to ten years, rounded to a second."""
    subject = f"{field} {quoted(text)}"
    folded = text.strip().casefold()
    if iso := _ISO.fullmatch(folded.replace(",", ".")):
        if iso["months"]:
            advice = "write days (P30D) or minutes (PT30M), or use cron or an rrule for the calendar"
            raise Invalid("invalid_duration", f"{subject} has months or years, whose length varies: {advice}.")
        folded = iso["days"] + (iso["time"] or "")
    readable = len(text) <= limits.WHEN_CHARACTERS and re.fullmatch(rf"[+-]?(?:{_TERM})+", folded)
    terms = (
        [(size, _WORDS.get(unit.removesuffix("s"), unit)) for size, unit in re.findall(_TERM, folded)]
        if readable
        else []
    )
    if not terms or any(unit not in _UNITS for _, unit in terms):
        advice = "write numbers with the units s, m, h, d or w, such as 30s or 1h30m"
        raise Invalid("invalid_duration", f"{subject} is not a duration: {advice}.")
    if not iso and len(terms) == 1 and text.rstrip().endswith("M") and Fraction(terms[0][0]) <= 12:
        raise Invalid("invalid_duration", f"{subject} could be minutes or months: write m for minutes, or d for days.")
    seconds = int(sum(Fraction(size) * _UNITS[unit] for size, unit in terms) + Fraction(1, 2))
    if folded.startswith("-") or seconds == 0:
        raise Invalid("out_of_range", f"{subject} must be positive, and is counted in whole seconds.")
    if seconds > limits.LONGEST_GAP.total_seconds():
        raise Invalid("out_of_range", f"{subject} is over the limit of 10 years.")
    return timedelta(seconds=seconds)


def format_duration(duration: timedelta) -> str:
    """The shortest spelling, such as `1h30m`."""
    left = round(abs(duration).total_seconds())
    text = ""
    for unit, size in _WHOLE_UNITS.items():
        count, left = divmod(left, size)
        if count:
            text += f"{count}{unit}"
    return f"-{text}" if text and duration < timedelta(0) else text or "0s"
