"""Which time of day a clock reading means. Times are seconds from midnight; past DAY, they are in the next day."""

from collections.abc import Sequence

from tickler.language.phrases.facts import Clock, Clocks, DayParts, Facts
from tickler.language.phrases.meaning.errors import Ambiguity, Edit, NotUnderstood
from tickler.language.phrases.words import PartOfDay

HOUR = 3600
DAY = 24 * HOUR
PART_TIMES: dict[PartOfDay, int] = {
    "morning": 9 * HOUR,
    "afternoon": 15 * HOUR,
    "evening": 18 * HOUR,
    "night": 21 * HOUR,
}
DAY_WITH_NO_TIME = PART_TIMES["morning"]
# The hours that each part of the day can hold, generously. A night runs on into the next day.
_PART_HOURS: dict[PartOfDay, range] = {
    "morning": range(12),
    "afternoon": range(12, 22),
    "evening": range(15, 25),
    "night": range(16, 30),
}
_NO_HALF = "it does not say am or pm"


def take_times(facts: Facts) -> list[int]:
    """The times of day that the facts give, if any."""
    clocks, parts = facts.take(Clocks), facts.take(DayParts)
    if not clocks:
        return [PART_TIMES[part] for part in parts.each] if parts else []
    if not parts:
        return resolve_times(clocks.each)
    if len(parts.each) == 1:
        return [_in_part(clock, parts.each[0]) for clock in clocks.each]
    if len(parts.each) == len(clocks.each):
        return [_in_part(clock, part) for clock, part in zip(clocks.each, parts.each, strict=True)]
    raise NotUnderstood("its times do not pair up with its parts of the day")


def times_in_part(times: Sequence[int], part: PartOfDay) -> list[int]:
    return [time for time in times if time // HOUR in _PART_HOURS[part]]


def resolve_times(clocks: Sequence[Clock]) -> list[int]:
    unsure = [
        clock
        for previous, clock, following in zip([None, *clocks[:-1]], clocks, [*clocks[1:], None], strict=True)
        if clock.form == "bare" and (clock.hour <= 6 or _may_share_pm(clock, following) or _falls(previous, clock))
    ]
    if unsure:
        raise Ambiguity(_NO_HALF, ([with_meridiem(clock, half) for clock in unsure] for half in (0, 12)))
    return [_seconds(clock.hour, clock.rest) for clock in clocks]


def _may_share_pm(clock: Clock, following: Clock | None) -> bool:
    """As the 8 does in "8 and 9pm". "10, 12 and 17" rises as it stands."""
    return following is not None and following.form == "am/pm" and clock.hour + 12 < following.hour


def _falls(previous: Clock | None, clock: Clock) -> bool:
    """As the 7 does in "5pm and 7", unless it is in the evening."""
    return previous is not None and (clock.hour, clock.rest) <= (previous.hour, previous.rest)


def _seconds(hour: int, rest: int) -> int:
    """Quarter to midnight is at the end of its day."""
    seconds = hour * HOUR + rest
    return seconds + DAY if seconds < 0 else seconds


def _in_part(clock: Clock, part: PartOfDay) -> int:
    if clock.form not in ("bare", "padded"):
        hours = [clock.hour, clock.hour + 24]
    elif (clock.form, clock.hour, part) == ("bare", 4, "night"):
        raise Ambiguity(_NO_HALF, ([with_meridiem(clock, half)] for half in (0, 12)))
    elif (clock.form, part) == ("padded", "night") and clock.hour < 6:
        hours = [clock.hour + 24]
    elif (clock.hour, part) == (12, "morning") and clock.rest <= 0:
        hours = [12]
    else:
        hours = [clock.hour % 12 + half for half in (0, 12, 24)]
    for hour in hours:
        if hour in _PART_HOURS[part] or (hour * HOUR + clock.rest) // HOUR in _PART_HOURS[part]:
            return _seconds(hour, clock.rest)
    raise NotUnderstood(f"its time is not in the {part}")


def with_meridiem(clock: Clock, half: int) -> Edit:
    """The clock's words with am (0) or pm (12) made plain."""
    seconds = _seconds(clock.hour % 12 + half, clock.rest)
    hour, minute, second = seconds // HOUR, seconds // 60 % 60, seconds % 60
    minutes = f":{minute:02}:{second:02}" if second else f":{minute:02}" if minute else ""
    return clock.place, f"{hour % 12 or 12}{minutes}{'am' if hour < 12 else 'pm'}"
