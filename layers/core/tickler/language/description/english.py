"""Numbers, lists, dates and lengths of time as words."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import groupby

HOUR = 3600
DAY = 24 * HOUR
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
# A range reads better than a list from this many in a row.
_SHORTEST_RANGE = 4


def join_words(items: Iterable[str], word: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def ranges(numbers: Iterable[int], name: Callable[[int], str]) -> Iterator[str]:
    for _, pairs in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        yield from [f"{name(run[0])} to {name(run[-1])}"] if len(run) >= _SHORTEST_RANGE else map(name, run)


def format_count(count: int, unit: str) -> str:
    return f"{count} {unit}" if count == 1 else f"{count} {unit}s"


def ordinal(n: int) -> str:
    """3rd; and from the end if negative: last, 2nd to last."""
    if n < 0:
        return "last" if n == -1 else f"{ordinal(-n)} to last"
    return f"{n}{'th' if n % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}"


def spelled_ordinal(n: int) -> str:
    return _ORDINALS[n - 1] if 0 < n <= len(_ORDINALS) else ordinal(n)


def from_start_then_end(numbers: Iterable[int]) -> list[int]:
    return sorted(numbers, key=lambda n: (n < 0, n))


def every(step: int, unit: str) -> str:
    return f"every {unit}" if step == 1 else f"every other {unit}" if step == 2 else f"every {step} {unit}s"


def every_elapsed(seconds: int) -> str:
    """A day here is 24 hours, where "every 3 days" alone would keep its time of day across a clock change."""
    sizes = {"hour": HOUR, "minute": 60, "second": 1}
    if seconds > 2 * DAY:
        sizes = {"day": DAY, **sizes}
    elif seconds % HOUR and seconds < 3 * HOUR:  # "every 90 minutes", as people say it
        sizes = {"second": 1} if seconds % 60 and seconds < 180 else {"minute": 60, "second": 1}
    terms = []
    left = seconds
    for unit, size in sizes.items():
        count, left = divmod(left, size)
        terms += [format_count(count, unit)] if count else []
    length = terms[0].removeprefix("1 ") if len(terms) == 1 else join_words(terms)
    return f"every {length} of elapsed time" if "day" in sizes else f"every {length}"


def format_clock(seconds: int) -> str:
    return f"{seconds // HOUR:02}:{seconds // 60 % 60:02}" + (f":{seconds % 60:02}" if seconds % 60 else "")


def format_day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"
