"""Instants as text: ISO 8601 in, ISO 8601 or a local time out."""

import re
from datetime import UTC, date, datetime, time, timedelta
from datetime import timezone as fixed_offset

from tickler.errors import Invalid, quoted
from tickler.schedules.wall_clock import to_instant, to_wall

# Wide enough for any real use, and far enough from `datetime`'s ends that no sum overflows.
YEARS = range(1900, 3000)

# Stricter than `fromisoformat`, which reads the offset in "2027-01-11+02:00" as two in the morning.
_ISO = re.compile(
    r"""(?P<date> \d{4}-\d\d-\d\d | \d{8} )
        (?: [T\ ] (?P<hour> \d\d | \d(?=:) ) (?: :?(?P<minute>\d\d) (?: :?(?P<second>\d\d) (?:[.,]\d+)? )? )?
            \ ? (?P<offset> Z | UTC | [+-]\d\d (?: :?[0-5]\d )? )? )?""",
    re.VERBOSE | re.ASCII,
)


def read_iso(text: str, *, field: str) -> date | datetime:
    """A date, a naive time or an aware time, as written. Fractions of a second are dropped."""
    if not (match := _ISO.fullmatch(text.strip().upper())):
        raise Invalid(
            "invalid_time", f"{field} {quoted(text)} is not an ISO 8601 time: write it like 2027-01-11T09:00:00."
        )
    try:
        day = date.fromisoformat(match["date"])
        if day.year not in YEARS:
            raise Invalid("out_of_range", f"{field} {quoted(text)} must be in the years {YEARS[0]} to {YEARS[-1]}.")
        return day if match["hour"] is None else _at(day, match)
    except ValueError:
        raise Invalid(
            "invalid_time", f"{field} {quoted(text)} does not exist: check the month, the day and the time."
        ) from None


def _at(day: date, match: re.Match[str]) -> datetime:
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if (hour, minute, second) == (24, 0, 0):
        day, hour = day + timedelta(days=1), 0
    wall = datetime.combine(day, time(hour, minute, second))
    if not match["offset"]:
        return wall
    if match["offset"] in ("Z", "UTC"):
        return wall.replace(tzinfo=UTC)
    digits = match["offset"][1:].replace(":", "")
    size = timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0))
    return wall.replace(tzinfo=fixed_offset(-size if match["offset"][0] == "-" else size))


def resolve(written: date | datetime, timezone: str, *, end_of_day: bool = False) -> datetime:
    """The instant that `read_iso`'s answer means in a zone."""
    if isinstance(written, datetime):
        return written.astimezone(UTC) if written.tzinfo else to_instant(written, timezone)
    midnight = datetime.combine(written, time.min)
    if end_of_day:
        return to_instant(midnight + timedelta(days=1), timezone) - timedelta(seconds=1)
    return to_instant(midnight, timezone)


def parse_instant(text: str, timezone: str, *, field: str, end_of_day: bool = False) -> datetime:
    """ISO 8601, local unless it has an offset. A bare date is its first second or, with `end_of_day`, its last."""
    return resolve(read_iso(text, field=field), timezone, end_of_day=end_of_day)


def format_instant(instant: datetime) -> str:
    """Like `2027-01-11T08:00:00Z`."""
    return f"{instant.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def format_local(instant: datetime, timezone: str) -> str:
    """Like `Mon 11 Jan 2027 09:00`, with seconds only if there are any."""
    wall = to_wall(instant, timezone)
    return f"{wall:%a} {wall.day} {wall:%b %Y %H:%M}" + (f":{wall:%S}" if wall.second else "")
