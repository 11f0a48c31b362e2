"""Instants for people: on their own wall clock, and as a distance from now."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from tickler.schedules import to_wall

MINUTE, HOUR, DAY = 60, 3600, 86400
# The unit that is used below each length.
UNITS = ((90, 1, "s"), (90 * MINUTE, MINUTE, "min"), (48 * HOUR, HOUR, "h"), (730 * DAY, DAY, "days"))


def format_distance(seconds: float) -> str:
    """Like `in 3 h` or `5 min ago`."""
    if abs(seconds) < 1:
        return "now"
    size, unit = next(((size, unit) for below, size, unit in UNITS if abs(seconds) < below), (365 * DAY, "years"))
    amount = f"{int(abs(seconds) / size + 0.5)} {unit}"
    return f"in {amount}" if seconds > 0 else f"{amount} ago"


@dataclass(frozen=True)
class Times:
    timezone: str
    now: datetime

    def local(self, instant: str, *, exact: bool = True) -> str:
        """Like `Mon 11 Jan 09:00`, with the year and the seconds only where they tell something."""
        at = datetime.fromisoformat(instant)
        wall = to_wall(at, self.timezone)
        year = "" if wall.year == to_wall(self.now, self.timezone).year else f" {wall.year}"
        seconds = f":{wall:%S}" if exact and wall.second and abs((at - self.now).total_seconds()) < HOUR else ""
        return f"{wall:%a} {wall.day} {wall:%b}{year} {wall:%H:%M}{seconds}"

    def span(self, start: str, end: str) -> str:
        """A span that excludes its end: one time, one whole day, or else from one time to another."""
        first, last = (to_wall(datetime.fromisoformat(each), self.timezone) for each in (start, end))
        if last - first <= timedelta(seconds=1):
            return self.local(start)
        if last - first <= timedelta(days=1) and last.time() == time.min:
            return self.local(start, exact=False).rpartition(" ")[0]
        return f"{self.local(start)} to {self.local(end)}"

    def relative(self, instant: str) -> str:
        return format_distance((datetime.fromisoformat(instant) - self.now).total_seconds())

    def both(self, instant: str | None, *, exact: bool = True) -> str:
        return f"{self.local(instant, exact=exact)}, {self.relative(instant)}" if instant else ""
