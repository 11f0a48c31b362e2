"""Words that name a day in a way the grammar cannot read. Before "at 3pm", they mean that it is not today's."""

from difflib import get_close_matches

from tickler.language.phrases.words import UNITS, WEEKDAYS, word_set
from tickler.language.sentences.sentence import Sentence

_LOOK_BACK = 7  # "the day after the school summer party"
_NAMES = ["tomorrow", *(name for name in WEEKDAYS if name.endswith("day"))]
_PERIODS = word_set("day days night nights week weeks weekend weekends month months year years")
_PICKING = word_set("alternate certain couple even few following most next odd of other same several some that those")
_ARTICLES = word_set("a an some the")
_EVENTS = word_set("he her his i it its my our she the their they we")
_NEAR_MISS = 0.8  # "Fridya" and "tommorw", but not "money" or "borrow"


def counts_from_an_event(sentence: Sentence, start: int, end: int) -> int | None:
    """Where the "before" of "pack before my flight" is. A time after that is the flight's, which is too late."""
    words = sentence.words
    for at in range(max(start, end - _LOOK_BACK), end - 1):
        if words[at + 1] in _EVENTS and (words[at] == "before" or (words[at] == "after" and words[at - 1] in UNITS)):
            return at
    return None


def hint_of_a_day(sentence: Sentence, start: int, end: int) -> int | None:
    """Where such words begin, if they are near the end of the job from `start` to `end`."""
    words = sentence.words
    for at in range(max(start, end - _LOOK_BACK), end):
        word, before = words[at], words[at - 1]
        if word in _PERIODS and (before in _PICKING or words[at + 1] in ("after", "before")):
            return at - 1
        if word in ("on", "before", "after") and at + 1 < end and words[end - 1].endswith(("day", "days", "versary")):
            return at
    last = words[end - 1]
    if last in _NAMES or words[end - 2] in _ARTICLES:
        return None
    return end - 1 if last in WEEKDAYS or get_close_matches(last[:20], _NAMES, 1, _NEAR_MISS) else None
