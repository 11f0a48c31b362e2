"""The times of day of a series, given as ascending seconds since midnight."""

from collections.abc import Sequence
from itertools import pairwise

from tickler.language.description.english import DAY, HOUR, every_elapsed, format_clock, join_words, ranges

_FEW = 4  # up to this many times are listed and not summarized
_MOST_LISTED = 24


def list_times(times: Sequence[int]) -> str:
    """As in "at 09:00 and 17:00"."""
    if len(times) <= _MOST_LISTED:
        return f"at {join_words(map(format_clock, times))}"
    hours, marks = _hours_and_marks(times)
    if marks:
        return f"{_past(marks)}, in the hours {join_words(ranges(hours, '{:02}'.format))}"
    return f"at {len(times)} times from {format_clock(times[0])} to {format_clock(times[-1])}"


def summarize_times(times: Sequence[int], *, real_time: bool, daily: bool) -> str | None:
    """As in "every 30 minutes from 09:00 to 17:00". None if the times are better listed."""
    hours, marks = _hours_and_marks(times)
    step, hour_step = _step(times), _step(hours)
    if real_time and step and step < HOUR and times[0] == 0 and len(times) * step == DAY:
        return f"{every_elapsed(step)} on the clock"
    if real_time and marks and hour_step and hours[0] == 0 and len(hours) * hour_step == 24:
        return f"{every_elapsed(hour_step * HOUR)} {_past(marks)}"
    if len(times) <= _FEW and not (real_time and step and step < HOUR):
        return None
    if daily and not step:
        # A night's times begin after the longest gap.
        cut = max(range(1, len(times)), key=lambda index: times[index] - times[index - 1])
        night = [*times[cut:], *(time + DAY for time in times[:cut])]
        times, step = (night, _step(night)) if _step(night) else (times, None)
    if step:
        return f"{every_elapsed(step)} from {format_clock(times[0])} to {format_clock(times[-1] % DAY)}"
    if marks and hour_step and len(times) > 2 * _FEW:
        window = f"from {format_clock(times[0])} to {format_clock(times[-1])}"
        return f"{every_elapsed(hour_step * HOUR)} {_past(marks)} {window}"
    return None


def _step(values: Sequence[int]) -> int | None:
    gaps = {later - earlier for earlier, later in pairwise(values)}
    return gaps.pop() if len(gaps) == 1 else None


def _hours_and_marks(times: Sequence[int]) -> tuple[list[int], list[int]]:
    """The hours, and the minutes past them if those are whole and the same in each."""
    hours, marks = sorted({time // HOUR for time in times}), sorted({time % HOUR for time in times})
    regular = len(hours) * len(marks) == len(times) and not any(mark % 60 for mark in marks)
    return hours, [mark // 60 for mark in marks] if regular else []


def _past(minutes: Sequence[int]) -> str:
    if list(minutes) == [0]:
        return "on the hour"
    return f"at {join_words(map(str, minutes))} {'minute' if list(minutes) == [1] else 'minutes'} past the hour"
