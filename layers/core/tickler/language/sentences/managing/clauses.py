"""Finds a question, an undo or an answer to a reminder among clauses that only say why."""

from collections.abc import Callable, Iterator

from tickler.errors import Invalid
from tickler.language.sentences.intents import Intent, SignalAnswer, TaskQuery, Undo
from tickler.language.sentences.managing.queries import read_loose_query, read_query
from tickler.language.sentences.managing.remarks import THAT_TIME
from tickler.language.sentences.managing.short_replies import read_short_reply
from tickler.language.sentences.text.courtesy import without_courtesy
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import BREAK, is_aside, is_harmless, is_statement

_LONGEST = 60
_MOST_CLAUSES = 8
_REGRET = """
    (no | wait | oops | sorry | ,)* (wrong _ | not that one | my (mistake | fault)
    | i (mean | meant) the other one)? $
"""
_MISTAKE = "mistake | error | wrong | oops | mean | meant | accident | mind | need"
_GAP = f"(apart: ({BREAK} | so | because)+) | im | ill"
_NOT_DONE = "not | didnt | havent | but | almost | nearly | kidding"

Read = Callable[[Sentence], Intent | None]


def read_among_clauses(sentence: Sentence, read_request: Read) -> Intent | None:
    """`read_request` tells a remark from a second request, which must not be passed over."""
    for before, request, after in _splits(sentence) if sentence.length <= _LONGEST else ():
        request = _with_day(request.with_text(without_courtesy(request.text)), before)
        if request.match("revert | reverse | roll back | restore") and not sentence.search(_MISTAKE):
            continue  # "the build broke, revert it"
        found = read_short_reply(request) or read_query(request) or read_loose_query(request)
        if (
            found
            and _stands_beside(found, before, after)
            and not any(_asks(one, read_request) for one in (before, after))
        ):
            return found
    return None


def _splits(sentence: Sentence) -> Iterator[tuple[Sentence, Sentence, Sentence]]:
    """Each clause, with what comes before it and after it."""
    gaps: list[tuple[int, int]] = [(0, 0)]
    while len(gaps) < _MOST_CLAUSES and (gap := sentence.search_gap(_GAP, gaps[-1][1] + 1)):
        gaps.append(gap[:2] if gap.groups else (gap.start, gap.start))
    ends = [*gaps[1:], (sentence.length, sentence.length)]
    for (before, start), (end, after) in zip(gaps, ends, strict=True) if gaps[1:] else ():
        yield sentence.part(0, before), sentence.part(start, end), sentence.part(after)


def _with_day(request: Sentence, before: Sentence) -> Sentence:
    """ "I'm off on Friday, what's due that day?"."""
    then = request.search(THAT_TIME)
    times = find_mentions(before) if then else []
    return (
        request.with_text(f"{request.said(0, then.start)} {times[0].phrase}") if then and len(times) == 1 else request
    )


def _stands_beside(found: Intent, before: Sentence, after: Sentence) -> bool:
    if isinstance(found, Undo):
        return all(
            is_statement(one) or is_aside(one) or one.match(_REGRET) or read_short_reply(one) == found
            for one in (before, after)
        )
    if not ((is_harmless(before) or is_aside(before)) and is_statement(after)):
        return False
    if isinstance(found, TaskQuery):
        return not any(one.search("every | daily | weekly") for one in (before, after))
    if not isinstance(found, SignalAnswer) or found.only_a_time:
        return False
    if found.verb == "done":
        return not before.last and not after.search(_NOT_DONE)
    # With no time of its own, "snooze, I'm busy until 3" would come back too soon.
    return not before.last and bool(found.when or not find_mentions(after))


def _asks(remark: Sentence, read_request: Read) -> bool:
    try:
        return bool(remark.last and not read_short_reply(remark) and read_request(remark))
    except Invalid:
        return True
