"""Whether a time inside an order, or at its end, says when to do it or is part of what to do."""

from tickler.language.phrases.facts import (
    Clocks,
    DayParts,
    Days,
    FromNow,
    Recurs,
    Weekday,
)
from tickler.language.phrases.rules.cadences import ADVERBS
from tickler.language.phrases.words import word_set
from tickler.language.sentences.creating.deliverables import (
    has_content_word,
    names_a_report,
)
from tickler.language.sentences.creating.options import interval_of
from tickler.language.sentences.creating.reminder_openings import TO_BE_LOOKED_UP
from tickler.language.sentences.creating.small_talk import owns_the_time
from tickler.language.sentences.intents import Certainty
from tickler.language.sentences.text.mentions import Mention
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import BREAK, PAST, is_statement
from tickler.language.sentences.text.time_split import (
    DAY_KINDS,
    is_at_end,
    is_daily_for_a_while,
)
from tickler.language.sentences.text.verbs import (
    ARRANGING,
    ASKING,
    CLAUSE_WORDS,
    MAKING,
    TIMED_THINGS,
)

_PARTICIPLES = word_set("built got held left made paid ran said seen sent sold taken written wrote")
_TIMED_STATES = word_set(
    "arriving available closed closing departing done ending expiring free happening leaving open playing ready running"
)
WORK = word_set(
    """
    archive audit back backup build check clean compile deploy download draft email execute export fetch generate merge
    message monitor ping poll post prune publish pull purge push reboot rebuild recheck refresh rerun restart retry
    review rotate run scan scrape see send summarise summarize sync test text triage upload verify
    analyse analyze brainstorm compare look prepare proofread reconcile research search update write
    """
)
"""A time that ends one of these orders says when to do it, unless the job names something with a time of its own."""
_OWN_WORK = word_set("come create do give go make plan put quiz recap recommend report suggest teach")
"""On days that repeat, these too are done then."""
_LONG_WORK = word_set("analyse analyze compare research")
_WRITING = word_set("draft email message ping post send text write")
_NOT_ARRANGING = """
    keep (an eye | me | track | watch | tabs | ~ing) | add up | plan (my | our | out | me) | set me (a | an)
"""
_REPORTING = """
    (tell | show | send | give | email | text | ask | get | find) me | let me know | check | see | look | list
    | summarise | summarize | recap | report | find out | compare | review | go (through | over)
"""
_A_MESSAGE = """
    note | email | message | letter | caption | card | text | invite | invitation | reply | post | sign | toast | speech
    | notice | announcement | is | are | hes | shes | im | we | i
"""
_HANDS_OVER = """
    (give | get | make | read) me | find me (?= _* (~s) (of | on | about)) | put together | come up with | (create
    | make) (a | an) _? (list | summary | report)
"""


def certainty_of(sentence: Sentence, verb: str | None, time: Mention) -> Certainty | None:
    """Whether the time says when to do it, as in "Check the logs at 5pm". None if it plainly does not."""
    if verb and verb not in ARRANGING and _ends_by_handing_over(sentence, time):
        return "sure"
    follows_the_verb = time.start <= 2 and not is_at_end(sentence, time)
    return None if _owns_the_time(sentence, time) and not follows_the_verb else _by_the_verb(sentence, verb, time)


def _ends_by_handing_over(sentence: Sentence, time: Mention) -> bool:
    """In "find out who sells it and send me their prices at 2pm", only the last order can own the time."""
    if not time.facts.kinds() & {Clocks, Recurs, FromNow} or time.facts.kinds() == {Recurs, Days}:
        return False
    last = sentence.search("(and | then) (send | email | give | text | show) me (what: _{1,5}) $", 1, time.start)
    if last and sentence.match("what you (find | found | learn | get) $", last.groups["what"][0], time.start):
        return True
    return last is not None and (TIMED_THINGS | CLAUSE_WORDS).isdisjoint(sentence.words[last.start : time.start])


def _owns_the_time(sentence: Sentence, time: Mention) -> bool:
    # "Tell me how many users signed up every morning at 9" has a clause, but reports to the speaker at a set hour.
    reports = sentence.match(_REPORTING)
    if reports and Recurs in time.facts and (time.facts.kinds() & {Clocks, DayParts} or interval_of(time.phrase)):
        return bool(
            sentence.search("why | how to | cron | crontab | that (run | runs | i) | i (can | could)", 0, time.start)
        )
    return owns_the_time(sentence.words[: time.start])


def _by_the_verb(sentence: Sentence, verb: str | None, time: Mention) -> Certainty | None:
    kinds = time.facts.kinds() | ({Recurs} if Days in time.facts or is_daily_for_a_while(time.facts) else set())
    if sentence.search("(this | the following) (sentence | phrase | text) (. | :)", 0, time.start):
        return None
    if _ends_a_remark(sentence, time):
        return "unlikely" if verb and kinds & {Clocks, Recurs} else None
    if not verb:  # it may be no verb, so only the plainest of schedules will do
        return "sure" if {Recurs, Clocks} <= kinds else None
    passes_words_on = ": " in sentence.said(0, time.start + 1) or "\n" in sentence.text
    if (passes_words_on and Recurs not in kinds) or (verb == "remind" and not _reminds_with_news(sentence, time)):
        return None
    if verb in ARRANGING - MAKING and not sentence.match(_NOT_ARRANGING):
        return "unlikely" if kinds & {Clocks, Recurs, FromNow} else None
    if Recurs in kinds:
        if _may_describe_the_job(sentence, verb, time):
            return "likely" if Clocks in kinds or "every" in sentence.words[time.start : time.end] else "unlikely"
        said = set(sentence.words[time.start : time.end])
        if sentence.words[1] == "me" and has_content_word(sentence.words[2 : time.start]):
            return "sure"
        if verb in WORK | _OWN_WORK and TIMED_THINGS.isdisjoint(sentence.words[max(time.start - 2, 0) : time.start]):
            return "sure"
        return "sure" if Clocks in kinds or said & {"every", "nightly", "once", "twice", *ADVERBS} else "unlikely"
    return _certainty_of_one_time(sentence, verb, time)


def _ends_a_remark(sentence: Sentence, time: Mention) -> bool:
    """In "draft a form, we fill it in every day at 8am", the time is the remark's."""
    last = sentence.search_gap(f"{BREAK} (words: ((?! {BREAK}) _){{2,12}}) $", 2, time.start)
    words = sentence.part(*last.groups["words"]) if last else None
    return words is not None and not words.match("and | then | who | which | that") and is_statement(words)


def _reminds_with_news(sentence: Sentence, time: Mention) -> bool:
    return (
        sentence.words[1] == "me"
        and Recurs in time.facts
        and any(sentence.match(TO_BE_LOOKED_UP, at) for at in (2, time.end))
    )


def _may_describe_the_job(sentence: Sentence, verb: str, time: Mention) -> bool:
    """As in "find yoga classes every Saturday" and "delete the meeting every Monday at 9am"."""
    if not is_at_end(sentence, time):
        return False
    if verb in ("write", "draft", "make", "create") and interval_of(time.phrase.partition(" for ")[0]):
        return True  # "write a label for one tablet every 8 hours"
    if sentence.words[time.start - 1] == "for":  # "send an invite for every Friday"
        return True
    if verb in ("clear", "delete", "remove"):
        return sentence.words[time.start - 1] in TIMED_THINGS
    if sentence.search("(happen | happens | happening | open | meet | meets | about ~ing up?) $", 0, time.start):
        return True
    return verb == "find" and Days in time.facts and Clocks not in time.facts and "new" not in sentence.words


def _certainty_of_one_time(sentence: Sentence, verb: str, time: Mention) -> Certainty | None:
    job, last = set(sentence.words[: time.start]), sentence.words[time.start - 1]
    in_a_clause = bool(job & CLAUSE_WORDS)
    names_its_day = Clocks in time.facts and bool(time.facts.kinds() & DAY_KINDS)
    if verb in ("convert", "rewrite", "translate", "explain", "describe", "teach"):
        is_apart = names_its_day and not in_a_clause and sentence.match("_ (the | my | our | me)")
        return "sure" if is_apart and verb != "convert" else None
    if not in_a_clause and last in _TIMED_STATES:  # "a shop open at 11pm"
        return None
    is_set_apart = names_its_day and last in (",", "-")
    if is_set_apart and verb in _LONG_WORK:
        return "sure"
    if is_set_apart and sentence.words[1] == "me" and (sentence.search(PAST, 2) or not job & TIMED_THINGS):
        return "sure"
    is_dated = names_its_day or (DayParts in time.facts and Weekday in time.facts and verb in MAKING)
    if is_dated and not (in_a_clause or job & TIMED_THINGS) and sentence.match(_HANDS_OVER):
        return "sure"
    if verb in MAKING or last in TIMED_THINGS:
        return "unlikely" if Clocks in time.facts or FromNow in time.facts else None
    is_work = (verb in WORK or bool(sentence.match("let me know | tell me (if | whether)"))) and not job & TIMED_THINGS
    if sentence.search("saying | that (say | says | reads)", 2, time.start):
        return "unlikely"
    if verb in _WRITING and _may_be_in_the_message(sentence, time):
        is_work = False
    if FromNow in time.facts:
        return "sure" if is_work or sentence.words[1] == "me" else "likely"
    tells_the_past = time.start > 2 and (last in _PARTICIPLES or (last.endswith("ed") and not last.endswith("eed")))
    if in_a_clause or tells_the_past or (Clocks not in time.facts and verb in ASKING and verb not in _LONG_WORK):
        for_a_report = names_a_report(sentence, 2) and DayParts in time.facts and sentence.words[1] == "me"
        return "unlikely" if (is_work and Clocks in time.facts) or for_a_report else None
    is_work |= bool(sentence.match("do (a | an | some)")) and names_a_report(sentence, 2)
    is_work |= bool(sentence.match("(write | give | tell | read) me (a | an)")) and not job & TIMED_THINGS
    if not is_at_end(sentence, time) and not is_work:
        return "unlikely"
    return "sure" if is_work else "likely"


def _may_be_in_the_message(order: Sentence, time: Mention) -> bool:
    """As in "text Sam see you at 5pm", "email Bob to meet at 3pm" and "draft a notice for the sale on Friday"."""
    if not order.match(
        "draft | write (some | # | two | three | five | ten) | _ (me | the | my | a | an | out | up | <url>)"
    ):
        return True
    if Clocks not in time.facts and order.search(_A_MESSAGE, 1, time.start):
        return True
    if order.match("(send | email | text) me") and not order.search("saying | to", 2, time.start):
        return False
    told = "about | to (be | meet | come | call | join | leave) | for (?! me | us) _{1,3} $"
    return bool(order.search(told, 2, time.start))
