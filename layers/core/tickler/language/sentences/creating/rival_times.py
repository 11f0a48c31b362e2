"""A request that names two times where one is wanted: "at 5pm or 6pm", "at 9am, sorry, 10"."""

from collections.abc import Callable

from msgspec.structs import replace

from tickler.errors import Invalid
from tickler.language.sentences.intents import NewTask
from tickler.language.sentences.text.sentence import Sentence

_LONGEST = 60
_TIME = "(# (am | pm)? | noon | midnight | ~day | tomorrow | tonight)"
_RIVALS = f"""
    (first: {_TIME}) ,? (or (maybe | perhaps | rather)? | sorry | oops | no wait? | i (mean | meant)) ,? (at | on)?
    (second: {_TIME}) (, (?= to | about | that))?
"""


def read_rival_times(sentence: Sentence, read: Callable[[Sentence], NewTask | None]) -> NewTask | None:
    """The task with both times as its readings, if either would leave the same job."""
    if sentence.length > _LONGEST or not (found := sentence.search(_RIVALS)):
        return None
    first, second = sentence.group(found, "first"), sentence.group(found, "second")
    half = sentence.words[found.groups["second"][1] - 1]
    if half in ("am", "pm") and first.isdecimal() and int(first) < _hour(second) < 12:
        first += half  # "3 or 4pm"
    before, after = sentence.said(0, found.start), sentence.said(found.end, sentence.length)
    try:
        one, other = (read(sentence.with_text(f"{before} {time} {after}".strip())) for time in (first, second))
    except Invalid:
        return None
    if not (one and other) or one.job != other.job or one.when == other.when or one.needs_time:
        return None
    return replace(one, readings=(one.when, other.when), doubt="")


def _hour(time: str) -> int:
    digits = time[:2].rstrip(" :.apAP")
    return int(digits) if digits.isdecimal() else 0
