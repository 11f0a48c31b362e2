"""A request whose time has a clause to itself: "Look for flats in York. Every morning is fine"."""

from typing import NamedTuple

from tickler.language.phrases.facts import Clocks, DayParts, Recurs
from tickler.language.sentences.creating.conditions import as_a_check
from tickler.language.sentences.creating.deliverables import is_a_name, names_content
from tickler.language.sentences.creating.options import IS_FINE, TELL_ME
from tickler.language.sentences.creating.wishes import WISH, as_an_order, wishes_for_words
from tickler.language.sentences.text.mentions import Mention, find_mentions
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase
from tickler.language.sentences.text.statements import BREAK
from tickler.language.sentences.text.time_split import is_at_end
from tickler.language.sentences.text.verbs import TIMED_THINGS, order_verb

_IT = """(it | this | that | them | those | one | (this | that | the) (search | check | report | summary | result
    | results | list | draft | answer | update))"""
_CHECKING = """
    (check on? | (look | peek) at | look into | watch | monitor | scan | keep an eye on | research | search | summarise
    | summarize)
"""
_REFERS_BACK = f"""
    ((can | could) you | please | just | lets | then)* (
      (do | run | repeat | schedule | try | have it run | set (it | that | this) (up | to run)) {_IT}? again? (for me)?
    | (checks: {_CHECKING}) {_IT} again? | look {_IT} up
    | (check | checking | look | ask | refresh | have a look) again? (for me)?
    | (send | deliver | email | text | get | give | have) (me {_IT}? | {_IT}) (over | ready | done | waiting)?
      ((to | for) me)?
    | (i? (want | need) | id like | i would like) {_IT} (ready | done | sent)? | tell me {_IT} | update me
    | get back to me | report back | let me know )
"""
_BEFORE_THE_TIME = f"""
    (({BREAK}+ and? | and (?! ideally | preferably | maybe | say) | (?= (do | i (want | need) | id like) {_IT}))
     (refers: {_REFERS_BACK}) | {BREAK}+ (ideally | preferably | say | lets say)?) (by | for)? $
"""
_AFTER_THE_TIME = f"""
    (fine: {IS_FINE})? please?
    ($ | (?= {BREAK} | and | but | until | so | for))
"""
_DESK_WORK = """
    prepare | prep | draft | write | compile | research | compare | summarise | summarize | put together | look into
    | analyse | analyze | review | proofread | check | see | find out
"""
_HAS_A_TIME = """
    that | which | who | saying | due | (?! meeting) ~ing $
    | (to | if | whether | what) _{1,4} $ | meet | invite | invitation
"""
_QUESTION = "how | hows | what | whats | where | wheres | which | who | whos | is | are | has | have | did | any"


class _TimeClause(NamedTuple):
    start: int
    end: int
    time: Mention
    is_plain: bool
    """Words such as "send me that" or "is fine" show that the time is the request's."""
    verb: str
    """The "check" of "check it every hour"."""


def with_time_first(sentence: Sentence) -> str | None:
    """The same request as one time and then an order."""
    found = find_mentions(sentence)
    clauses = [clause for time in found if (clause := _clause_of(sentence, time))]
    if not clauses:
        return None
    request, times = sentence.part(0, clauses[0].start), [clause.time for clause in clauses]
    when = " ".join(time.phrase for time in times)
    if not (parsed := parse_phrase(when)) or not (times[0].whole or Recurs in parsed.facts):
        return None
    if any(one.facts.kinds() & {Recurs, Clocks} and not one.owner for one in find_mentions(request)):
        return None
    if any(clause.is_plain for clause in clauses):
        order = _as_the_order(request, clauses[0])
    else:
        is_a_series = Recurs in parsed.facts and len(parsed.facts) > 1
        order = f"Give me: {request.text}" if is_a_series and names_content(request, 0) else None
    return order and f"{when}, {order}{_rest(sentence, clauses, order)}"


def _clause_of(sentence: Sentence, time: Mention) -> _TimeClause | None:
    before = sentence.search_gap(_BEFORE_THE_TIME, 1, time.start) if time.phrase else None
    after = sentence.match(_AFTER_THE_TIME, time.end) if before else None
    if not (before and after):
        link = _deadline_link(sentence, time)
        return _TimeClause(link.start, time.end, time, is_plain=True, verb="") if link else None
    is_a_sentence = sentence.words[before.start] in (".", "?", "!") and after.end >= sentence.last
    # In "Find me a dentist. Tuesday at 3pm works", the time is the dentist's.
    may_be_its_own = Recurs not in time.facts and (not _is_desk_work(sentence) or sentence.search("meet | invite"))
    is_apart = {Recurs, Clocks} <= time.facts.kinds() and sentence.match("(give | send | tell | teach | find) me")
    is_plain = (
        "refers" in before.groups
        or bool(is_apart and is_at_end(sentence, time))
        or (("fine" in after.groups or is_a_sentence) and not may_be_its_own)
    )
    return _TimeClause(before.start, after.end, time, is_plain, sentence.group(before, "checks"))


def _deadline_link(sentence: Sentence, time: Mention) -> Match | None:
    """The "by" of "draft the agenda by 8am". In "a slide for the meeting for 8am", the time may be the meeting's."""
    link = sentence.search("(ready (for me)? | waiting for me) (by | for)? $ | (by | for) $", 1, time.start)
    if not link or not time.facts.kinds() & {Clocks, DayParts} or not is_at_end(sentence, time):
        return None
    is_its_own = sentence.words[link.start] == "for" and not TIMED_THINGS.isdisjoint(sentence.words[: link.start])
    return link if _is_desk_work(sentence) and not (is_its_own or sentence.search(_HAS_A_TIME, 1, link.start)) else None


def _is_desk_work(request: Sentence) -> bool:
    verb = request.with_text(order_verb(request.words[:8]) or "")
    return bool(
        request.match(_DESK_WORK) or verb.match(_DESK_WORK) or (request.match(WISH) and wishes_for_words(request))
    )


def _as_the_order(request: Sentence, clause: _TimeClause) -> str | None:
    if request.match("remind | wake | nag"):
        return None
    if order_verb(request.words[:8]):
        return as_a_check(request)
    if (wished := as_an_order(request, 0)) is not None:
        return as_a_check(request.with_text(wished)) if wishes_for_words(request) or clause.verb else None
    if request.match(_QUESTION) and request.last > 2 and not request.search(f"you | {BREAK} _"):
        return f"Tell me: {request.text}?"
    if request.match(f"if _+ ({TELL_ME} | i (need | want) to know)"):
        return request.text
    if clause.verb and is_a_name(request):
        return f"{clause.verb} {request.text}"
    return f"Give me: {request.text}" if names_content(request, 0) else None


def _rest(sentence: Sentence, clauses: list[_TimeClause], order: str) -> str:
    """What follows the first time clause, without the others."""
    tokens = sentence.reader.tokens
    ends = [tokens[clause.start - 1].end for clause in clauses[1:]] + [len(sentence.text)]
    rest = "".join(sentence.text[tokens[clause.end - 1].end : end] for clause, end in zip(clauses, ends, strict=True))
    return rest.lstrip(",.?") if order.endswith("?") else rest.rstrip("?")
