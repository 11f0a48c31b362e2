"""Orders with a time to carry them out, as against remarks that only mention a time."""

from typing import NamedTuple

from tickler.errors import Invalid
from tickler.language.phrases.facts import (
    Cadence,
    Clocks,
    DayParts,
    Days,
    FromNow,
    Months,
    Recurs,
)
from tickler.language.phrases.words import word_set
from tickler.language.sentences.creating.certainty import WORK, certainty_of
from tickler.language.sentences.creating.conditions import as_a_check, speaks_only_if
from tickler.language.sentences.creating.deliverables import (
    REPORTS,
    is_a_name,
    names_a_report,
    names_content,
)
from tickler.language.sentences.creating.leading_times import is_a_lead, names_no_moment, split_leading_time
from tickler.language.sentences.creating.small_talk import needs_the_conversation
from tickler.language.sentences.creating.wishes import as_an_order, wishes_for_words
from tickler.language.sentences.intents import Certainty
from tickler.language.sentences.text.mentions import (
    Mention,
    find_mentions,
    speaks_of_time,
    time_at,
)
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import BREAK
from tickler.language.sentences.text.time_split import (
    DAY_KINDS,
    HOUR_ONLY,
    Split,
    first_clause,
    is_at_end,
    is_daily_for_a_while,
    split_after_time,
    split_around_time,
)
from tickler.language.sentences.text.verbs import (
    ASKING,
    order_verb,
    seems_an_order,
)

# "Schedule a task to check the logs" asks for one task, not for one that schedules others.
_NEW_TASK = """
    ((schedule | set up? | setup | create | make | add | start | i (want | need)) me? (a | an) | (?= new)) (new
    | recurring | scheduled | repeating | cron | background)* (when: _{0,3}?) (task | job | automation
    | routine | prompt | cron) (that runs | to run (?= every | at | daily) | for)?
"""
_LASTING_WORK = word_set("keep track watch")
_AFTER_A_MIDDLE_TIME = """
    , | . | ; | : | - | <open> | and | but | then | with | to | for | about | on | of | if | whether | so | that
    | what | whats | which | how | who | a | an | the | my | only | using | from | in | covering
    | summarising | summarizing | listing | showing | including | until | <url>
"""


class Order(NamedTuple):
    split: Split
    certainty: Certainty = "sure"


def read_order(sentence: Sentence) -> Order | None:
    if framed := sentence.match(_NEW_TASK):
        return _framed_order(sentence, framed.end, sentence.group(framed, "when"))
    lead = time_at(sentence, 0)
    if lead and is_a_lead(sentence, lead):
        split = split_leading_time(sentence, lead)
        return Order(split) if split else _named_report(sentence) if lead.end == 1 else None
    if (wished := as_an_order(sentence, 0)) is not None:
        order = _order_with_time(sentence.with_text(wished))
        return order if wishes_for_words(sentence) else None
    return _order_with_time(sentence) or _named_report(sentence)


def read_bare_order(sentence: Sentence) -> str | None:
    """The job of an order that says nothing of when."""
    wished = as_an_order(sentence, 0) if wishes_for_words(sentence) else None
    job = sentence.with_text(wished or as_a_check(sentence))
    words = job.words[: job.last]
    is_short = len(words) < 3 and "<code>" not in words
    if order_verb(words[:8]) not in ASKING | WORK | _LASTING_WORK or is_short or needs_the_conversation(words):
        return None
    timed = any(time.owner != "noun" for time in find_mentions(job))
    return (
        None
        if timed or job.search("now | every | tasks | reminders | show me the _ $ | on hold | back $")
        else job.said(0, job.last)
    )


def _named_report(sentence: Sentence) -> Order | None:
    """ "Morning briefing every day at 7am" and "the gold price hourly, only if it moves", which have no verb."""
    first = next((one for one in find_mentions(sentence) if one.start and _says_when(one) and not one.owner), None)
    if not first or sentence.text.endswith("?") or not sentence.match(f"$ | {BREAK} | and | with | please", first.end):
        return None
    name = sentence.part(0, first.start)
    if names_content(name, 0):
        wished = sentence.with_text(f"Give me: {sentence.text}")
    elif is_a_name(name) and speaks_only_if(sentence.part(first.end), repeats=True):
        wished = sentence.with_text(f"Check {sentence.text}")
    else:
        return None
    found = find_mentions(wished)
    if not (time := _main_time(wished, found)):
        return None
    if repeats := time.facts.kinds() & {Recurs, Days}:
        is_timed = Clocks in time.facts or bool(wished.match("every | hourly | daily | nightly | weekly", time.start))
    else:
        is_timed = Clocks in time.facts and bool(time.facts.kinds() & DAY_KINDS) and names_a_report(name, 0)
    if not is_timed:
        return None
    return Order(split_around_time(wished, 0, found, time, "order"), "sure" if repeats else "unlikely")


def _framed_order(sentence: Sentence, at: int, when: str) -> Order | None:
    """What follows "schedule a task", which leaves no doubt that one is wanted."""
    if when and not time_at(sentence.with_text(when), 0):
        return None
    if lead := time_at(sentence, at):
        when, at = f"{when} {lead.phrase}".strip(), lead.end
    if not (link := sentence.match(",? (to | that will? | which will? | and) | : | ,", at)):
        return None
    job = sentence.part(link.end)
    verb, _, rest = job.text.partition(" ")
    if not order_verb(job.words[:8]):  # "a task that checks the logs"
        stems = (verb.removesuffix("s"), verb.removesuffix("es"))
        job = job.with_text(f"{next((stem for stem in stems if order_verb([stem])), verb)} {rest}")
    found = find_mentions(job)
    time = _main_time(job, found)
    if when and not (time and Recurs in time.facts and " " not in when):
        return Order(split_after_time(job, when, 0, "order"))
    return Order(split_around_time(job, 0, found, time, "order") if time else Split("", job.text, needs_time=True))


def _order_with_time(sentence: Sentence) -> Order | None:
    """An order whose time is at its end or in its middle."""
    verb = order_verb(sentence.words[:8])
    if not (verb or seems_an_order(sentence.words[0], sentence.words[1])):
        return None
    found = find_mentions(sentence)
    time = _main_time(sentence, found)
    if order := _order_for_each(sentence, found, time):
        return order
    if not time or names_no_moment(time):
        return None
    if needs_the_conversation(sentence.words[: time.start]):
        return None
    certainty = certainty_of(sentence, verb, time)
    try:
        return Order(split_around_time(sentence, 0, found, time, "order"), certainty) if certainty else None
    except Invalid:
        if certainty == "unlikely":
            return None
        raise


def _main_time(sentence: Sentence, found: list[Mention]) -> Mention | None:
    free = [one for one in found if _says_when(one) and not one.owner and one.start]
    clause = first_clause(sentence, 0)
    for time in free:
        stands_out = Recurs in time.facts or (time.facts.kinds() & {Clocks, FromNow} and time is free[-1])
        more_time = speaks_of_time(sentence.reader, time.end, time.end + 2)
        is_complete = Recurs in time.facts and time.facts.kinds() & {Clocks, DayParts} and not more_time
        if stands_out and time.start < clause and (is_complete or sentence.match(_AFTER_A_MIDDLE_TIME, time.end)):
            return time
        if Recurs in time.facts and sentence.match(r"and | n | but | then | so | . | , | ; | - | \?", time.end):
            return time
    return free[-1] if free and is_at_end(sentence, free[-1]) else None


def _says_when(time: Mention) -> bool:
    names_days = time.facts.kinds() - {Months} == {Days, Clocks} or time.facts.kinds() == {Days, Months}
    return time.whole or names_days or is_daily_for_a_while(time.facts)


def _order_for_each(sentence: Sentence, found: list[Mention], time: Mention | None) -> Order | None:
    """ "Send me a daily briefing at 7:30am", in which an adjective says how often."""
    adjective = next((one for one in found[:2] if one.owner == "noun" and Recurs in one.facts), None)
    opening = sentence.match("_ me? (article: a | an) $ | _ me $", 0, adjective.start) if adjective else None
    if not (adjective and opening) or (time and Recurs in time.facts):
        return None
    cadence = adjective.facts.get(Cadence)
    if time and not (cadence and (cadence.unit != "day" or time.facts.kinds() <= HOUR_ONLY)):
        return None
    article = "an" if sentence.words[adjective.end][:1] in "aeiou" else "a"
    rest = [one for one in found if one is not adjective and one is not time]
    if not time and any(Clocks in one.facts and one.owner == "preposition" for one in rest):
        return None  # "a weekly report for Fridays at 2pm" would come at the default time
    taken = [(time.start, time.end)] if time else []
    asking = f"{sentence.said(0, adjective.start - 1)} {article}" if opening.groups else sentence.said(0, opening.end)
    job = f"{asking} {sentence.without(*taken, start=adjective.end)}"
    when = f"{adjective.phrase} {time.phrase if time else ''}".strip()
    split = split_after_time(sentence.with_text(job), when, 0, "order") if rest else Split(when, job)
    named = sentence.words[adjective.end : adjective.end + 3]
    is_a_report = not (REPORTS - {"forecast"} | {"list"}).isdisjoint(named)
    is_timed = Clocks in adjective.facts or time is not None
    sure = (is_timed or is_a_report) if sentence.words[1] == "me" else (is_timed and names_a_report(sentence, 1))
    return Order(split, "sure" if sure else "unlikely")
