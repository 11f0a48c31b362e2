"""A remark before a request for work: "I'm learning French, so send me a phrase every morning"."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from tickler.language.phrases.facts import Count, Days, End, ForDuration
from tickler.language.phrases.grammar import Parsed
from tickler.language.sentences.creating.wishes import WISH
from tickler.language.sentences.intents import NewTask
from tickler.language.sentences.text.courtesy import without_courtesy
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.statements import BREAK, is_statement
from tickler.language.sentences.text.time_split import HOUR_ONLY, without_hour
from tickler.language.sentences.text.verbs import CHANGING, order_verb

# The phrase grammar takes this stop as part of the word before it.
_HIDDEN_FULL_STOP = re.compile(r"(day|[0-9] ?[ap]m)\. (?=\w)")
_LONGEST = 400
_LONGEST_REMARK = 60
_MOST_CUTS = 8
_WORDS_FOR_WHOM = 16
_ASKING = "(can | could | would | will) you | please"
_PLAINLY_A_REQUEST = f"{_ASKING} | i (want | need) | id (like | love) | (can | could) i (get | have)"
# With one of these before it, what reads as a request may be conditional, reported, or material for another order.
_NOT_ONLY_BACKGROUND = """
    if | unless | provided | assuming | in case | suppose | imagine | pretend | kidding | joking | example | sentence
    | phrase | (said | says | say | wrote | writes | told | asked | typed) (me | us | you)? ($ | <quote>)
    | (dont | do not) (schedule | do | set | make) | reminder | reminders | task | tasks | <id> | <code>
"""
_A_REASON = "for | ahead of | since | because | now that | to help"
_BOUNDING = "until | only | except | unless"
_AN_EDGE = f"{_BOUNDING} | starting | start | begins | from | after | ends | away | off | back | leave | leaving"
_THAT_TIME = """
    (that | those | the same) (day | days | morning | mornings | evening | night | week) | before it
    | (before | from | until | by | after | starting) then
"""


def read_after_remark(sentence: Sentence, read: Callable[[Sentence], NewTask | None]) -> NewTask | None:
    """The remark stays in a prompt, which is run with no history."""
    if sentence.length > _LONGEST:
        return None
    for remark, request in _splits(sentence):
        if request.match(f"({CHANGING} | make | set | reset | put) (the | my | that | it)"):
            return None  # it is about a task that exists
        request = _with_days_of(remark, request)
        task = read(request)
        if not task or task.certainty != "sure" or not (parsed := parse_phrase(task.when)):
            continue
        if task.kind == "reminder" and "watch" not in task.options:
            return None  # a reminder reads its own remark, which may be its text
        if _may_change_the_time(remark, request, parsed):
            return None
        return replace(task, job=_joined(remark, sentence, task.job)) if task.kind == "prompt" else task
    return None


def _joined(remark: Sentence, sentence: Sentence, job: str) -> str:
    ending = sentence.text.partition(remark.text)[2].lstrip()[:1]
    if ending == "," and remark.match(_A_REASON):
        return f"{remark.text}, {job}"
    return f"{remark.said(0, remark.last)}{'?' if ending == '?' else '.'} {job[0].upper()}{job[1:]}"


def _splits(original: Sentence) -> Iterator[tuple[Sentence, Sentence]]:
    """After a comma alone, the order must be for the listener: not "I get up at 6, run every day at 7"."""
    # The marked copy has the same length, so a cut that is found in it can be made in the user's own text.
    sentence = original.with_text(_HIDDEN_FULL_STOP.sub(r"\1! ", original.text))
    at, end = 2, min(sentence.last, _LONGEST_REMARK)
    for _ in range(_MOST_CUTS):
        if not (gap := sentence.search_gap(f"({BREAK} | and? so)+ | (?= {_ASKING}) _", at, end)):
            return
        start = gap.start if sentence.match(_ASKING, gap.start) else gap.end
        remark, rest, at = sentence.part(0, gap.start), sentence.part(start), gap.end
        stands_alone = sentence.search(r". | ! | \? | so | - | ;", gap.start, gap.end) or rest.match(_PLAINLY_A_REQUEST)
        stands_alone = stands_alone or remark.match(_A_REASON)
        for_the_listener = stands_alone or rest.search("me | my | our | please", 0, _WORDS_FOR_WHOM)
        if for_the_listener and (is_statement(remark) or (stands_alone and _is_background(remark))):
            request = without_courtesy(original.text[sentence.text.rindex(rest.text) :])
            remark_end = sentence.reader.tokens[gap.start - 1].end
            yield original.with_text(original.text[:remark_end]), original.with_text(request)


def _is_background(remark: Sentence) -> bool:
    """Whole sentences that ask for nothing, though they may not read as statements: "Ski season!"."""
    starts = [0, *(at + 1 for at in range(remark.last) if remark.match(f"{BREAK} | so | and | but", at))]
    asks = any(order_verb(remark.words[at : at + 8]) or remark.match(WISH, at) for at in starts)
    return not asks and not remark.search(_NOT_ONLY_BACKGROUND)


def _with_days_of(remark: Sentence, request: Sentence) -> Sentence:
    """Names the days of "I work Tuesdays and Fridays, so on those days send me the traffic"."""
    those, times = request.search("on? (those | these) (part: days | ~ings | nights)"), find_mentions(remark)
    days = without_hour(times[0].phrase) if those and len(times) == 1 and Days in times[0].facts else ""
    if not (those and days):
        return request
    part = "" if (said := request.group(those, "part")) == "days" else f" {said}"
    return request.with_text(f"{request.said(0, those.start)} {days}{part} {request.said(those.end, request.length)}")


def _may_change_the_time(remark: Sentence, request: Sentence, when: Parsed) -> bool:
    """A time in the remark may bound a series, or be the day of an hour."""
    times = [time for time in find_mentions(remark) if time.facts]
    if times and request.search(_THAT_TIME):
        return True
    if not when.recurring:
        return bool(times) and when.facts.kinds() <= HOUR_ONLY
    if when.facts.kinds() & {End, ForDuration, Count}:
        return False
    return bool(remark.search(_AN_EDGE if times else _BOUNDING))
