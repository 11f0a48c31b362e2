"""Where a rule's COUNT ends. Whole years are counted without listing their times."""

from bisect import bisect_left
from datetime import datetime, timedelta

from tickler.schedules.expansion import Expansion
from tickler.schedules.wall_clock import DAY, ClockChange, batches, clock_changes, from_unix, to_instant, to_unix

_EPOCH = datetime(1970, 1, 1)


def nth_occurrence(pattern: Expansion, timezone: str, first: int, last: int, n: int) -> int | None:
    """The Unix time of the nth occurrence from `first` on, or None if it comes after `last`."""
    left = n
    for year in range(from_unix(first - DAY).year, from_unix(last + DAY).year + 1):
        start, end = (to_unix(to_instant(datetime(year + offset, 1, 1), timezone)) for offset in (0, 1))
        if first <= start and end <= last and (count := _count_in(pattern, timezone, year, start, end)) < left:
            left -= count
            continue
        for batch in batches(pattern, timezone, max(first, start), min(last, end - 1)):
            if left <= len(batch):
                return batch[left - 1]
            left -= len(batch)
    return None


def _count_in(pattern: Expansion, timezone: str, year: int, start: int, end: int) -> int:
    count = pattern.count_in(year)
    if not count or (pattern.most_in_a_day == 1 and not pattern.follows_real_time):
        return count  # a clock change moves such a time, but never adds or removes one
    return count + sum(_gained(pattern, change) for change in clock_changes(timezone, start, end))


def _gained(pattern: Expansion, change: ClockChange) -> int:
    """How many more occurrences than wall-clock times there are at a clock change. The rules are `wall_clock`'s."""
    low, high = sorted((change.at + change.before, change.at + change.after))
    affected = _count_on_the_wall(pattern, low, high)
    if change.after < change.before:
        return affected if pattern.follows_real_time else 0
    runs_at_gaps_end = affected and not pattern.follows_real_time and not _count_on_the_wall(pattern, high, high + 1)
    return int(runs_at_gaps_end) - affected


def _count_on_the_wall(pattern: Expansion, low: int, high: int) -> int:
    """The times from `low` to before `high`, which are wall-clock times as seconds since 1970."""
    first, last = ((_EPOCH + timedelta(seconds=seconds)).date() for seconds in (low, high - 1))
    count = 0
    for day, times in pattern.days(first, last):
        midnight = (day - _EPOCH.date()).days * DAY
        count += bisect_left(times, high - midnight) - bisect_left(times, low - midnight)
    return count
