"""Refuses a job that still holds words about the request itself, which acting on it would pass over."""

from calendar import day_name
from difflib import get_close_matches

from tickler.errors import Invalid, quoted
from tickler.language.phrases.facts import Cadence, Clocks
from tickler.language.phrases.grammar import Parsed
from tickler.language.phrases.words import word_set
from tickler.language.sentences.text.mentions import find_mentions, speaks_of_time
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.verbs import CLAUSE_WORDS

_BREAKS = (",", ".", ";", "!", "?", "(", ")", "-", "or", "but", "then", "though", "plus", "and")
_LONGEST_AFTERTHOUGHT = 12
_WORDS_OF_APPROVAL = 4
_WORDS_SEARCHED = 80
_ABOUT_THE_REQUEST = word_set(
    """
    - a about actually after again all also and at be better can could do does dont during end fine first for from
    going hmm i in instead is it its just keep last lets make max maybe me my need next no not of off oh ok on once only
    perhaps please prefer rather repeat rest run say send should skip same one another early earlier late later
    recurring jk kidding twice though am pm start stop that thats the this time times to too total until use wait want
    we works you x excluded included including doing up business office working work market daytime nighttime overnight
    """
)
_CHANGES_THE_REQUEST = word_set(
    "am daytime dont earlier early instead jk kidding later nighttime overnight pm recurring repeat same stop want"
)
_A_CORRECTION = """
    (, | . | ; | ! | - | <open>) (and | but)? (actually | never mind | nevermind | scratch that | no wait | i mean
    | or rather | on second (thought | thoughts)) | actually make (it | that) | no (dont | wait) $ | or $
    | (, | <open>) or (maybe | perhaps)? at? # (am | pm)? ($ | if | <close>)
"""
_ANOTHER_TASK = """
    (and | . | ; | ,) (then | also)? (remind me (to | at | in | on | every | tomorrow)
    | set _{1,4} (reminder | alarm | timer))
    | instead of (the | my) _{0,2} (briefing | digest | summary | recap | task | job) | now ,? and then? $
    | and (one | once) right? now $ | (one | it) right? now (too | as well) $
"""
_A_ZONE = """
    (, | . | ; | - | <open>) (and | but)? ((im | i am | i live) in _{1,3} (. | $) | my (timezone | time zone)
    | ((im | i am | were | we are) on the _ coast | eastern | pacific | central | mountain) <close>? $)
    | (, | in (the | my)) _{0,2} (timezone | time zone) $
    | (his | her | their | coast | , (?! _? (every | this | next)) _{1,2}) time $
"""
_AN_END = """
    (, | . | ; | ! | - | <open>) (and | but)? (stop | end) (after | on | in | at)
    | (and | then) (stop | quit | give up) $
    | give up after | and keep (doing (it | that | this) | it up | going) $
    | (and | ,) also? (the | a | an | #) _ (before | earlier) too? $
    | (. | ; | but) (skip | pause | not | never | except) _{0,2} (~days | weekends | holidays)
"""
_SEASON = """
    lent | ramadan | advent | semester | term | trip | vacation | holidays | break | season | summer | winter | spring
    | fall | autumn | while | time being
"""
_LIMITS_OF_A_SERIES = f"""
    until (my | our | i | im | we | # | the _? (?! ~s | ~ed | up | down | back) _ $) | while (im | i am | were | i _)
    | starting (after | when | once) | (so | but | . | , | ;) ((start | begin) (next | after | in | from) | hold off)
    | take _{{1,3}} off | but _{{0,4}} (this | next) (week | month | ~day)
    | except (when | while) (i | im | we | were) | (during | in | outside of?) _? (business | work | working
    | office) hours
    | (for (a | the next)? (few | several) (days | weeks | months) | all (this | next) (week | month)) $
    | (also on? (~days | weekends) | (~days | weekends) off | x # | # in? total | at # or _{{1,2}}
    | (for (?! my) | during | through | throughout | over) (all of?)? (the rest of)? (the | this | my
    | a)? ({_SEASON})) $
"""
_UNKNOWN_DAYS = "on (_{1,2} (days | nights) | paydays | holidays) $"
_HOURS_OF_AN_INTERVAL = """
    (during _{1,4} | while _{1,5} | overnight | # (- | to) # | (?! ~ed) _ (today | tonight) | all (day | night)) $
"""
_DAY_NAMES = [name.lower() for name in day_name]
_ALIKE = 0.82


def refuse_afterthoughts(job: Sentence, when: Parsed | None) -> None:
    searches = (job.search(pattern, 1) for pattern in _patterns(job, when))
    found = next((one.start for one in searches if one and not _counts_down(job, one.start)), None)
    start = found or _find_afterthought(job) or _find_misspelt_day(job)
    if start:
        words = job.said(job.skip(start, (",", ".", ";")), job.length)
        raise Invalid(
            "not_understood",
            f"{quoted(words)} seems to change the request, but was not understood. Say it again as one request. "
            "If the words are part of the job, put the job in quotes.",
        )


def _patterns(job: Sentence, when: Parsed | None) -> list[str]:
    patterns = [_A_CORRECTION, _ANOTHER_TASK, _A_ZONE, _AN_END, _UNKNOWN_DAYS]
    if when and when.recurring:
        patterns.append(_LIMITS_OF_A_SERIES)
        cadence = when.facts.get(Cadence)
        if cadence and cadence.unit == "second" and CLAUSE_WORDS.isdisjoint(set(job.words) - {"while"}):
            patterns.append(_HOURS_OF_AN_INTERVAL)
    return patterns


def _counts_down(job: Sentence, at: int) -> bool:
    """As in "count the days until my trip"."""
    return bool(job.match("(days | weeks | long | left | time) until", at - 1))


def _find_afterthought(job: Sentence) -> int | None:
    """A short clause that has nothing of a job in it: "Hmm, let's do 9am", "or maybe 9", "5 days only"."""
    first = max(job.last - _WORDS_SEARCHED, 1)
    breaks = [at for at in range(first, job.last) if job.words[at] in _BREAKS and not _joins_words(job, at)]
    for start, end in zip(breaks, [*breaks[1:], job.last], strict=False):
        if 0 < end - start - 1 <= _LONGEST_AFTERTHOUGHT and _is_about_the_request(
            job.part(start + 1, end), job.words[start]
        ):
            return start
    return None


def _joins_words(job: Sentence, at: int) -> bool:
    """The "and" of "for today and tomorrow" opens no clause."""
    if job.words[at] == "and":
        return not job.match("and (also | again | repeat | same | the same | once | another | one more)", at)
    return job.joins_words(at)


def _is_about_the_request(clause: Sentence, link: str) -> bool:
    mentions = find_mentions(clause)
    timed = {at for time in mentions if time.facts for at in range(time.start, time.end)}
    timed |= {at for at in range(clause.length) if speaks_of_time(clause.reader, at, at + 1)}
    others = [token for at, token in enumerate(clause.reader.tokens) if at not in timed]
    opens_with_an_hour = link in (".", "!", "?") and any(one.start == 0 and Clocks in one.facts for one in mentions)
    if opens_with_an_hour and len(others) <= _WORDS_OF_APPROVAL:
        return True  # "8am is what I had in mind."
    if not all(token.word in _ABOUT_THE_REQUEST or token.kind == "number" for token in others):
        return False
    words = {token.word for token in others if token.kind != "number"}
    if timed:  # "a workout, 20 minutes max" and "a meal plan, lunch and dinner" describe the job
        return not clause.match("(last | past) #") and bool(
            mentions or clause.search("days | weeks | months | ~days | weekends | _ hours only?")
        )
    has_a_number = any(token.kind == "number" for token in others)
    return (has_a_number and bool(words - {"and", "max", "total"})) or (
        link != "then" and bool(words & _CHANGES_THE_REQUEST or (link == "and" and "again" in words))
    )


def _find_misspelt_day(job: Sentence) -> int | None:
    found = job.search("(on | next | this | every) _ $", 1)
    word = job.words[job.last - 1]
    if found and word.removesuffix("s") not in _DAY_NAMES and get_close_matches(word, _DAY_NAMES, 1, _ALIKE):
        return found.start
    return None
