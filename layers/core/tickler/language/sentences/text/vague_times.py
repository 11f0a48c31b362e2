"""Words in a job that say when, but that the phrase grammar cannot read. With them, a time nearby is not the whole."""

from difflib import get_close_matches

from tickler.language.phrases.words import WEEKDAYS, word_set
from tickler.language.sentences.text.mentions import VAGUE_TIMES
from tickler.language.sentences.text.sentence import Sentence

_LOOK_BACK = 7  # "the day after the school summer party"
_NAMES = ["tomorrow", "tonight", *(name for name in WEEKDAYS if name.endswith("day"))]
_ARTICLES = word_set("a an some the")
_NEAR_MISS = 0.8  # "Fridya" and "tommorw", but not "money" or "borrow"
_PERIOD = "(day | days | night | nights | week | weeks | weekend | weekends | month | months | year | years)"
_VAGUE_DAY = f"""
    (alternate | certain | couple | even | few | following | most | next | odd | of | other | same | several | some
        | that | those | every) {_PERIOD}
    | _ {_PERIOD} (after | before | of)
    | (on | before | after) _{{0,4}} (~day | ~days | ~versary) $
"""
_EVENT = "(he | her | his | i | it | its | my | our | she | the | their | they | we)"
_BEFORE_AN_EVENT = (
    f"(before | prior to | ahead of | (minutes | hour | hours | day | days | week | weeks) after) {_EVENT}"
)
_VAGUE_HOUR = f"""
    (at | around | by | during | over) ({" | ".join(sorted(VAGUE_TIMES))}) | first thing | last thing
    | (after | before) (work | school | class | bed | church | practice | ~ing | {" | ".join(sorted(VAGUE_TIMES))})
    | (when | once | after | before | as soon as | whenever) (i | im | we) | on (my | the) way
    | (?! look | looking | ask) _ after (my | the | our) | end of (the)? day | between # _? and #
    | (early | late | later) on? $
"""


def find_vague_day(sentence: Sentence, start: int, end: int) -> int | None:
    """Where words such as "most days" begin, if they are near the end of the job from `start` to `end`."""
    if found := sentence.search(_VAGUE_DAY, max(start, end - _LOOK_BACK), end):
        return found.start
    last = sentence.words[end - 1]
    if last == "yesterday":
        return end - 1
    if last in _NAMES or sentence.words[end - 2] in _ARTICLES:
        return None
    return end - 1 if last in WEEKDAYS or is_misspelt_day(last) else None


def is_misspelt_day(word: str) -> bool:
    return bool(get_close_matches(word[:20], _NAMES, 1, _NEAR_MISS))


def find_event(sentence: Sentence, start: int, end: int) -> int | None:
    """Where the "before" of "pack before my flight" is. A time after that is the flight's, which is too late."""
    found = sentence.search(_BEFORE_AN_EVENT, max(start, end - _LOOK_BACK), end)
    return found.start if found else None


def find_vague_hour(sentence: Sentence, start: int, end: int) -> int | None:
    """Where words such as "after work" begin. A day's default hour would not be the one that is meant."""
    found = sentence.search(_VAGUE_HOUR, start, end)
    return found.start if found else None
