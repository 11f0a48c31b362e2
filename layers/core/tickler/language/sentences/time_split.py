"""Where a sentence's time ends and its job begins.

If part of the time lands in the job, what is left still reads, and is wrong. So a time in the job that could
complete the sentence's own is joined to it or asked about. It is never passed over.
"""

from typing import NamedTuple

from tickler.errors import Invalid, quoted
from tickler.language.phrases.facts import (
    Ahead,
    Clocks,
    Except,
    ExceptDates,
    Facts,
    Lasting,
    Parts,
    Period,
    Recurs,
    Relative,
    Shift,
    Zone,
)
from tickler.language.phrases.words import word_set
from tickler.language.sentences.mentions import Mention, mentions
from tickler.language.sentences.sentence import Sentence
from tickler.language.sentences.vague_times import counts_from_an_event, hint_of_a_day
from tickler.language.sentences.verbs import ASKING, CLAUSE_WORDS
from tickler.schedules import Schedule, upcoming

SEPARATORS = (",", ":", "-", ";")
WORDS_IN_A_PHRASE = 40  # how far to look for the end of a time that cannot be read
_LOOSE_ENDS = word_set("after and before but early every except late next not or other past unless until")
_AND = ("and", "then")
_CORRECTIONS = (" actually", " make it", " make that", " i mean", " no wait", " or rather", " sorry")
_EXCEPTING = ("except", "unless", "but", "not")
# A job with more times than this is about times, and each costs a reading. Those at its ends are the ones at risk.
_MOST_WEIGHED = 8
_TIMES_COMPARED = 12


class Cut(NamedTuple):
    when: str
    job: str


def after_time(sentence: Sentence, when: str, lead: Facts, start: int, *, reminder: bool) -> Cut:
    """For a time that comes first, and a job from the token `start` to the end."""
    words = sentence.words
    clause = next((at for at in range(start - 1, sentence.length) if words[at] in CLAUSE_WORDS), sentence.length)
    asks = not reminder and words[start] in ASKING
    found = list(mentions(sentence.reader, start))
    if second := next((time for time in found if time.start < clause and _is_a_second_time(sentence, time)), None):
        raise _two_times(sentence, second)
    if corrected := next((time for time in found if _is_a_correction(sentence, time)), None):
        raise unclear(sentence, corrected.start)
    loose = [
        mention
        for mention in found
        if _may_complete(sentence, lead, mention, in_a_clause=mention.start > clause, asks=asks)
        and not (Period in mention.facts and Recurs in lead and not reminder)  # "a report on this week"
    ]
    end = sentence.length
    for mention in reversed(_at_the_ends(loose)):
        if not mention.facts:
            raise unclear(sentence, mention.start)
        if not (both := _changed(sentence, when, f"{when} {sentence.said(mention.start, mention.end)}")):
            continue
        set_apart = words[mention.start - 1] in (",", ";")
        its_hour = reminder and words[start - 1] == "to" and mention.facts.kinds() <= {Clocks, Parts, Zone}
        if mention.end < sentence.last or mention.start == start or not (set_apart or its_hour):
            raise _either(sentence, mention, both, when)
        when, end = both, mention.start - set_apart
    return Cut(when, sentence.said(start, end))


def _is_a_second_time(sentence: Sentence, time: Mention) -> bool:
    """As in "call Mum, and at 4pm call Dad" or "call Mum, and again tomorrow"."""
    before, first = sentence.words[time.start - 1 : time.start + 1]
    if before == "again":
        return sentence.words[time.start - 2] in _AND
    return before in _AND and (first in ("at", "in", "every") or sentence.words[time.end] in ("to", "remind"))


def _is_a_correction(sentence: Sentence, time: Mention) -> bool:
    """As in "call Mum. Actually, make it 6pm"."""
    before = [word for word in sentence.words[max(time.start - 3, 0) : time.start] if word != ","]
    return f" {' '.join(before)}".endswith(_CORRECTIONS)


def _two_times(sentence: Sentence, time: Mention) -> Invalid:
    return Invalid(
        "not_understood",
        f"{quoted(sentence.said(time.start, time.end))} seems to be the time of a second task. Ask for each in a "
        "message of its own. If the words are part of the job, put the job in quotes.",
    )


def _may_complete(sentence: Sentence, lead: Facts, mention: Mention, *, in_a_clause: bool, asks: bool) -> bool:
    first, kinds, at_end = sentence.words[mention.start], mention.facts.kinds(), mention.end >= sentence.last
    if mention.owned:
        return False
    if first in _EXCEPTING or kinds & {Except, ExceptDates}:
        return Recurs in lead
    if Recurs in kinds or first == "every":
        return (at_end and Recurs not in lead) if in_a_clause else True
    if in_a_clause:
        return at_end and sentence.words[mention.start - 1] == ","
    if first in ("at", "around") and Clocks not in lead:
        return True
    if asks or not kinds:
        return first == "until" and Recurs in lead
    # A daily task's "tomorrow" is the day after each run, and its "for 30 minutes" is how long the job takes.
    lasting = mention.facts.get(Lasting)
    by_the_day = Recurs in lead and bool(lead.kinds() & {Clocks, Parts})
    return not (by_the_day and (Relative in kinds or (lasting and lasting.span.seconds)))


def ending_time(sentence: Sentence, start: int, found: list[Mention]) -> Mention | None:
    """The last of `found`, if it ends the sentence and leaves a job before it."""
    time = found[-1] if found else None
    return time if time and time.whole and start < time.start and time.end >= sentence.last else None


def before_time(sentence: Sentence, start: int, found: list[Mention]) -> Cut:
    """For a job from the token `start`, and a time that is the last of `found` and ends the sentence."""
    *earlier, time = found
    end = time.start - (sentence.words[time.start - 1] in (",", ";", "-"))
    if sentence.words[end - 1] in _LOOSE_ENDS:
        raise unclear(sentence, earlier[-1].start if earlier and earlier[-1].end >= end - 1 else end - 1)
    if time.facts.kinds() <= {Clocks, Parts, Zone} and (day := hint_of_a_day(sentence, start, end)) is not None:
        raise unclear(sentence, max(day, start))
    if _is_a_correction(sentence, time):
        raise unclear(sentence, earlier[-1].start if earlier else time.start)
    may_be_an_events = not time.facts.kinds() & {Ahead, Recurs}
    if may_be_an_events and (event := counts_from_an_event(sentence, start, end)):
        raise unclear(sentence, event)
    when = sentence.said(time.start, time.end)
    for mention in _at_the_ends([mention for mention in earlier if not mention.owned]):
        if not mention.facts or mention.end >= end or (Shift in mention.facts and may_be_an_events):
            raise unclear(sentence, mention.start)
        if sentence.words[mention.end + (sentence.words[mention.end] == ",")] in _AND and mention.whole:
            raise _two_times(sentence, time)
        if both := _changed(sentence, when, f"{sentence.said(mention.start, mention.end)} {when}"):
            raise _either(sentence, mention, both, when)
        if Recurs in mention.facts and Recurs not in time.facts:
            raise unclear(sentence, mention.start)
    return Cut(when, sentence.said(start, end))


def _at_the_ends(found: list[Mention]) -> list[Mention]:
    half = _MOST_WEIGHED // 2
    return found if len(found) <= _MOST_WEIGHED else found[:half] + found[-half:]


def _changed(sentence: Sentence, when: str, both: str) -> str | None:
    """`both`, if it is a phrase too and does not mean what `when` does."""
    together, alone = sentence.attempt(both), sentence.attempt(when)
    if isinstance(together, Invalid):
        return both if together.code == "ambiguous" else None
    if isinstance(alone, Invalid):
        return both
    return both if _outline(together, sentence) != _outline(alone, sentence) else None


def _outline(schedule: Schedule, sentence: Sentence) -> object:
    days = schedule.value if schedule.type != "once" else None
    return upcoming(schedule, sentence.now, _TIMES_COMPARED), days, schedule.until, schedule.max_runs


def _either(sentence: Sentence, mention: Mention, both: str, when: str) -> Invalid:
    candidates: list[str] = []
    for phrase in (both, when):
        reading = sentence.attempt(phrase)
        candidates += reading.extra.get("candidates", []) if isinstance(reading, Invalid) else [phrase]
    return Invalid(
        "ambiguous",
        f"{quoted(sentence.said(mention.start, mention.end))} could be part of the time or of the job, so the time "
        f"could be {' or '.join(map(quoted, candidates))}. Say the whole time in one place, and put the job in quotes.",
        candidates=candidates,
    )


def unclear(sentence: Sentence, start: int) -> Invalid:
    return Invalid(
        "not_understood",
        f"{quoted(sentence.said(start, sentence.length))} seems to say when, but was not understood. "
        'Say the whole time in one place, as in "Remind me tomorrow at 3pm to call the bank". '
        "If the words are part of the job, put the job in quotes.",
    )
