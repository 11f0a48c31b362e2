"""Refuses a job that still holds words about the request itself, which acting on it would pass over."""

from calendar import day_name
from difflib import get_close_matches

from tickler.errors import Invalid, quoted
from tickler.language.phrases.facts import Cadence, Clocks
from tickler.language.phrases.grammar import Parsed
from tickler.language.phrases.words import word_set
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.verbs import CLAUSE_WORDS

_BREAKS = (",", ".", ";", "!", "?", "(", ")", "or", "but", "then", "though")
_LONGEST_AFTERTHOUGHT = 12
_WORDS_SEARCHED = 80
_ABOUT_THE_REQUEST = word_set(
    """
    - a about actually after again also and at be better can could do dont end fine for from hmm i in instead is it its
    just lets make maybe me my need no not of oh ok on only perhaps please prefer rather repeat run say send should skip
    same one another early earlier late later recurring jk kidding twice though am pm
    start stop that thats the this time to too until use wait want we works you
    """
)
_CHANGES_THE_REQUEST = word_set("am dont earlier early instead jk kidding later pm recurring same stop want")
_REQUESTS = """
    (, | . | ; | ! | - | <open>) (and | but)? (actually | never mind | nevermind | scratch that | no wait | i mean
    | or rather | on second (thought | thoughts) | (im | i am | i live) in _{1,3} (. | $) | my (timezone
    | time zone) | (stop | end) (after | on | in | at) _{0,3} (# | ~day | ~days | week | weeks | month | months))
    | (and | . | ; | ,) (then | also)? (remind me (to | at | in | on | every | tomorrow) | (cancel | delete
    | pause | move | set) _{1,4} (reminder | alarm | timer)) | actually make (it | that) | (.
    | ;) _{0,4} # times ($ | .) | (. | ; | but) (skip | pause | not | never | except) _{0,2} (~days
    | weekends | holidays)
    | (and | . | ; | ,) (then | also)? (cancel | pause | skip | stop) (the | my) _{0,2}
    (briefing | digest | summary | recap | task | job)
    | instead of (the | my) _{0,2} (briefing | digest | summary | recap | task | job)
    | (and | then) (stop | quit | give up) $ | give up after | now ,? and then? $ | no (dont | wait) $
    | (and | ,) also? (again _{0,2} | repeat (it | that)? | (the | a | an | #) _ (before | earlier) too?) $
    | or $ | (, | <open>) or (maybe | perhaps)? at? # (am | pm)? ($ | if | <close>)
"""
_AN_END_WITH_NO_DATE = """
    (?! days | weeks | long | left | time) _ (until (my | our | i | im | we | the _ $) | while (im | i am | were)
    | starting (after | when | once) | except (when | while) (i | im | we | were)
    | only (during | in | outside of?) _? (business | work | working | office) hours)
"""
_AN_HOUR_WITH_NO_CLOCK = """
    (first thing | before (i (wake | get) up | i leave | i go to _ | work | bed) | (when | after) i (wake | get) up) $
"""
_MORE_OF_A_SERIES = """
    ((plus | also) on? (~days | weekends) | (~days | weekends) off | x # | # in? total | at # or _{1,2}
    | for (the | this) (semester | term | trip | summer | winter) | , (daytime | nighttime | nights | days) only) $
"""
_HOURS_OF_AN_INTERVAL = """
    (during _{1,4} | while _{1,5} | overnight | # (- | to) # | (?! ~ed) _ (today | tonight) | all (day | night)) $
"""
_MORE_OF_ANY_TIME = """
    (, | . | - | <open>) ((im | i am | were | we are) on the _ coast | eastern | pacific | central | mountain)
    <close>? $
    | (, _{1,2} | in my) (timezone | time zone) $ | and keep (doing (it | that | this) | it up | going) $
"""
_DAY_NAMES = [name.lower() for name in day_name]
_ALIKE = 0.82


def refuse_afterthoughts(job: Sentence, when: Parsed | None) -> None:
    found = job.search(_REQUESTS)
    start = found.start if found else _find_afterthought(job)
    if start is None:
        start = _find_rest_of_time(job, when)
    if start is not None:
        words = job.said(job.skip(start, (",", ".", ";")), job.length)
        raise Invalid(
            "not_understood",
            f"{quoted(words)} seems to change the request, but was not understood. Say it again as one request. "
            "If the words are part of the job, put the job in quotes.",
        )


def _find_afterthought(job: Sentence) -> int | None:
    """A short clause that has nothing of a job in it: "Hmm, let's do 9am", "or maybe 9"."""
    first = max(job.last - _WORDS_SEARCHED, 1)
    breaks = [at for at in range(first, job.last) if job.words[at] in _BREAKS]
    for start, end in zip(breaks, [*breaks[1:], job.last], strict=False):
        if not 0 < end - start - 1 <= _LONGEST_AFTERTHOUGHT:
            continue
        clause = job.part(start + 1, end)
        timed = {at for time in find_mentions(clause) if time.facts for at in range(time.start, time.end)}
        others = [token for at, token in enumerate(clause.reader.tokens) if at not in timed]
        if not all(token.word in _ABOUT_THE_REQUEST or token.kind == "number" for token in others):
            continue
        words = {token.word for token in others}
        has_an_hour = bool(words & _ABOUT_THE_REQUEST - {"and"}) and any(token.kind == "number" for token in others)
        if timed or has_an_hour or (words & _CHANGES_THE_REQUEST and job.words[start] != "then"):
            return start
    return None


def _find_rest_of_time(job: Sentence, when: Parsed | None) -> int | None:
    """Where the job ends in words about when to do it, which the phrase grammar cannot read."""
    patterns = [_MORE_OF_ANY_TIME]
    if when and when.recurring:
        if found := job.search(_AN_END_WITH_NO_DATE):
            return found.start + 1
        cadence = when.facts.get(Cadence)
        patterns += [_MORE_OF_A_SERIES] + [_AN_HOUR_WITH_NO_CLOCK] * (Clocks not in when.facts)
        if cadence and cadence.unit == "second" and CLAUSE_WORDS.isdisjoint(set(job.words) - {"while"}):
            patterns.append(_HOURS_OF_AN_INTERVAL)
    found = next(filter(None, (job.search(pattern, 1) for pattern in patterns)), None)
    return found.start if found else _find_misspelt_day(job)


def _find_misspelt_day(job: Sentence) -> int | None:
    found = job.search("(on | next | this | every) _ $")
    word = job.words[job.last - 1]
    if found and word.removesuffix("s") not in _DAY_NAMES and get_close_matches(word, _DAY_NAMES, 1, _ALIKE):
        return found.start
    return None
