"""The difference between two readings, as lines that begin with `-` or `+`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from tickler.text.truncation import cut

DIFFERENCE_BYTES = 6_000
# difflib takes at least quadratic time. With more pairs of lines than this, they are compared without their order.
ALIGNED_PAIRS = 500_000
LONG_LINE_CHARACTERS = 300
CONTEXT_CHARACTERS = 80


class Line(NamedTuple):
    hash: str
    text: str | None
    """None for a line whose text the baseline had no room for."""


def describe_difference(before: Sequence[Line], after: Sequence[Line]) -> str:
    """Empty if the lines are the same. Each group of changes comes after the unchanged line above it."""
    old, new = [line.hash for line in before], [line.hash for line in after]
    start = _shared_length(old, new)
    end = _shared_length(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > ALIGNED_PAIRS:
        lines = [*_show("-", _missing(before, after)), *_show("+", _missing(after, before))]
        return cut("\n".join(lines) or "The same lines are in another order.", DIFFERENCE_BYTES)
    lines = []
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            above = after[start + new_from - 1].text if start + new_from else None
            lines += [f"  {_shorten(above, 0, CONTEXT_CHARACTERS)}"] if above else []
            lines += _group(before[start + old_from : start + old_to], after[start + new_from : start + new_to])
    return cut("\n".join(lines), DIFFERENCE_BYTES)


def _shared_length(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))


def _group(removed: Sequence[Line], added: Sequence[Line]) -> list[str]:
    """Of one long line that was edited, only the part around the edit is shown."""
    if len(removed) == len(added) == 1:
        old, new = removed[0].text or "", added[0].text or ""
        if min(len(old), len(new)) > LONG_LINE_CHARACTERS:
            start = _shared_length(old, new)
            end = _shared_length(old[start:][::-1], new[start:][::-1])
            return [
                f"{sign} {_shorten(text, max(0, start - CONTEXT_CHARACTERS), len(text) - end + CONTEXT_CHARACTERS)}"
                for sign, text in (("-", old), ("+", new))
            ]
    return [*_show("-", removed), *_show("+", added)]


def _show(sign: str, lines: Sequence[Line]) -> Iterator[str]:
    yield from (f"{sign} {line.text}" for line in lines if line.text is not None)
    if unknown := sum(line.text is None for line in lines):
        yield f"{sign} [{unknown} earlier line{'s' if unknown > 1 else ''}, whose text was not kept]"


def _missing(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    unmatched = Counter(line.hash for line in others)
    missing = []
    for line in lines:
        unmatched[line.hash] -= 1
        if unmatched[line.hash] < 0:
            missing.append(line)
    return missing


def _shorten(text: str, start: int, end: int) -> str:
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
