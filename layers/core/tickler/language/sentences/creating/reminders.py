"""Reminders, alarms and timers: an opening, with the time and the text before it, inside it or after it."""

from msgspec.structs import replace

from tickler.language.phrases.facts import (
    Clocks,
    DayParts,
    FromNow,
    Recurs,
    Relative,
    Weekday,
)
from tickler.language.phrases.rules.cadences import ADVERBS
from tickler.language.sentences.creating.advance_notice import split_advance_notice
from tickler.language.sentences.creating.options import DEFAULT_NAG
from tickler.language.sentences.creating.preambles import check_against_preamble, with_preamble_as_text
from tickler.language.sentences.creating.reminder_openings import (
    NEWS,
    TO_BE_LOOKED_UP,
    Opening,
    opening_at,
    skip_restatement,
)
from tickler.language.sentences.creating.reminder_times import (
    LINK,
    SOME_TIME,
    as_delay,
    find_time,
    is_an_interval,
    lacks_its_time,
    split_vague_time,
    time_after_opening,
    with_cadence,
    with_vague_hour,
)
from tickler.language.sentences.intents import NewTask
from tickler.language.sentences.text.commands import unquoted
from tickler.language.sentences.text.courtesy import without_full_stop
from tickler.language.sentences.text.mentions import (
    Mention,
    find_mentions,
    time_at,
)
from tickler.language.sentences.text.sentence import POSSESSIVE, SEPARATORS, Match, Sentence
from tickler.language.sentences.text.statements import is_statement
from tickler.language.sentences.text.time_split import (
    JobForm,
    Split,
    split_after_time,
    unclear_time,
)
from tickler.language.sentences.text.vague_times import is_misspelt_day
from tickler.language.sentences.text.verbs import order_verb

_LONGEST_PREAMBLE = 40
_LONGEST_TIME_LABEL = 4
_RECALLING = """(of | about)? (what | whats | how | why | who | whos | where | which | whether | if)
    | (of | about) _{0,3} (alarms | reminders | timers | schedule | agenda | calendar | events | things | list)
      (i | that | for | on | set | today | tomorrow | this | next | $)"""
_A_REMARK = "is | was | isnt | wasnt | went | did | didnt | never | not | woke | ~ed | goes | rang"
_MORE_TIME = """
    after | before | around | between | but | early | except | from | in | late | later | on | only | or | past
    | until | unless | if | when | while | during | at | by | and | # | _ time (?! to | sheet)
"""
_SPAN = "from (start: # (am | pm) | noon) (to | until | -) (# (am | pm) | noon)"
_NO_TEXT = """
    ((about | of | for | to do)? (it | this | that | them | something) | then | to | long | too | as well
    | (so | and)? set (an | the | my) alarm (for (it | then | that time?))?)? $
"""
_PREAMBLE_IS_NO_REQUEST = """
    if | unless | when | whenever | once | why | did | didnt | dont | not | never | stop | cancel | delete
    | remove | how | what | said | says | asked | told | instead
"""
_EXCUSE = """
    i? (cant | cannot | havent) | not | still | busy | in a | on a | on the | at | with | ~ing | no | nope | almost
    | hands | mid | one sec | sorry | out
"""
# These give a new reminder its text: a duty, or something that has been set going.
_NO_EXCUSE = """
    (need | needs | have | has | got | want | supposed) to | must | should | gotta | wants | due | put | started | left
    | parked | oven | stove | hob | boiling | baking | charging | soaking | (is | are | ~s) (on | in) ($ | the)
"""
_CADENCES = {"weekday": "weekdays", "weekend": "weekends", "weeknight": "weeknights", "repeating": "recurring"}
_FILLER_LABEL = """
    (new | second | third | additional | extra | quick | simple | little | single | one -? (time | off)
    | recurring | repeating | regular | calendar)+
"""


def read_reminder(sentence: Sentence) -> NewTask | None:
    if not (opening := _find_opening(sentence)):
        return None
    if span := sentence.search(_SPAN, opening.end):
        sentence = _with_start_only(sentence, span)
    when, label, cadence = _read_label(sentence, opening)
    preamble = sentence.part(0, opening.start)
    if (
        preamble.last
        and (leading := time_at(preamble, int(preamble.words[0] == "for")))
        and leading.end >= preamble.last
    ):
        when, preamble = f"{leading.phrase} {when}".strip(), sentence.with_text("")
    split = _read_body(sentence, opening, when, preamble)
    if split is None:
        return None
    split = with_cadence(split, cadence)
    split = split._replace(needs_time=split.needs_time or lacks_its_time(opening, split.when))
    options = {"nag": DEFAULT_NAG} if opening.nags and " every " not in f" {split.when.lower()} " else {}
    task = NewTask("reminder", "", split.when, split.needs_time, split.readings, split.doubt, {**options})
    if opening.style in ("alarm", "wake") and not split.needs_time:
        _refuse_time_as_label(sentence.with_text(f"{label} {split.job}".strip()))
    job = _text(opening, label, split)
    link = next((word for word in ("to", "about") if f" {word} {job.partition(' ')[0]}" in sentence.text), "")
    may_be_snooze = bool(
        job and job in preamble.text and (_is_an_excuse(preamble) or sentence.search("again", opening.start))
    )
    return replace(
        task, job=job, link=link, may_be_snooze=may_be_snooze, asks_for_text=not job and opening.style == "remind"
    )


def _is_an_excuse(remark: Sentence) -> bool:
    if any(not time.phrase.lower().startswith(("until", "till", "for", "today")) for time in find_mentions(remark)):
        return False
    return bool(remark.match(f"{_EXCUSE} | _+ first $")) or (
        remark.last > 0 and is_statement(remark) and not remark.search(_NO_EXCUSE)
    )


def _refuse_time_as_label(label: Sentence) -> None:
    """An alarm "for the whole week" has no such name."""
    if label.search("days | ~days | week | weeks | weekend | weekends | month") and label.length <= _LONGEST_TIME_LABEL:
        raise unclear_time(label, 0)


def _with_start_only(sentence: Sentence, span: Match) -> Sentence:
    """One reminder for something that lasts "from 5pm to 7pm" comes at its start."""
    if any(Recurs in time.facts and is_an_interval(time.phrase) for time in find_mentions(sentence)):
        return sentence
    rest = sentence.said(span.end, sentence.length)
    return sentence.with_text(f"{sentence.said(0, span.start)} at {sentence.group(span, 'start')} {rest}".rstrip())


def _find_opening(sentence: Sentence) -> Opening | None:
    """At the start, after a time, or after a remark: "I must pay the invoice, remind me at 7"."""
    if opening := opening_at(sentence, 0):
        return opening
    leading = time_at(sentence, 0)
    if leading and (opening := opening_at(sentence, sentence.skip(leading.end, SEPARATORS))):
        return opening
    if order_verb(sentence.words[:8]) and not sentence.search("(, | . | ;) please? remind me (_{1,6}) $"):
        return None  # "check the site and tell me at 5pm"
    for at in range(2, min(sentence.last, _LONGEST_PREAMBLE)):
        apart = sentence.words[at - 1] in (*SEPARATORS, "!", "so", "and")
        plain_opening = sentence.match(
            "please | (can | could) you | remind me | set (a | an) | i need to be | wake me | give me (a | an)", at
        )
        if (apart or plain_opening) and (opening := opening_at(sentence, at)):
            refused = opening.terse or opening.style == "tell" or sentence.search(_PREAMBLE_IS_NO_REQUEST, 0, at)
            end = at - (sentence.words[at - 1] in ("so", "and", "that", "which"))
            return None if refused or sentence.words[at - 1] in ("to", "you") else opening._replace(start=end)
    return None


def _read_label(sentence: Sentence, opening: Opening) -> tuple[str, str, str]:
    """The time, the text and how often, from the words before the noun: "a daily 6am gym alarm"."""
    at, end = opening.label
    words = sentence.part(at, end)
    when, label, cadence, at = [], [], "", 0
    while at < words.length:
        if words.words[at] in (*ADVERBS, *_CADENCES, "nightly", "recurring"):
            cadence = _CADENCES.get(words.words[at], words.words[at])
            at += 1
        elif filler := words.match(_FILLER_LABEL, at):
            at = filler.end
        elif (time := time_at(words, at)) and time.facts.kinds() & {
            FromNow,
            Clocks,
            DayParts,
            Recurs,
            Relative,
            Weekday,
        }:
            when.append(as_delay(time) if FromNow in time.facts else time.phrase)
            at = time.end + (words.words[time.end] == POSSESSIVE)
        else:
            label.append(at)
            at += 1
    return " ".join(when), words.said(label[0], label[-1] + 1) if label else "", cadence


def _read_body(sentence: Sentence, opening: Opening, when: str, preamble: Sentence) -> Split | None:
    at = opening.end
    if sentence.match(_RECALLING, at) and opening.style in ("remind", "tell") and not when:
        return None
    is_work = _is_work(sentence, opening, when)
    if (not is_work or sentence.match("# | a | an | one | half", at)) and (
        notice := split_advance_notice(sentence, at, preamble, when)
    ):
        return notice
    if is_work:
        return None
    if not sentence.match(SOME_TIME, at) and (lead := time_after_opening(sentence, opening)):
        when, at = _joined(when, lead), skip_restatement(sentence, lead.end)
    if vague := split_vague_time(sentence, at, when):
        return vague
    start, form = _find_text(sentence, opening, at, timed=bool(when))
    if start is None:
        return None
    if start >= sentence.last:
        return with_preamble_as_text(preamble, when, opening)
    split = split_after_time(sentence, when, start, form) if when else find_time(sentence, opening, start, form)
    if sentence.with_text(split.job).match(_NO_TEXT) and preamble.last:
        return with_preamble_as_text(preamble, "" if split.needs_time else split.when, opening)
    return check_against_preamble(preamble, with_vague_hour(sentence, start, split))


def _is_work(sentence: Sentence, opening: Opening, when: str) -> bool:
    """ "Ping me to stretch" is a reminder, but "ping me if the site is down" and "tell me about Rome" are work."""
    lead = time_after_opening(sentence, opening)
    if opening.style == "remind" and opening.start and (first := time_at(sentence, 0)) and Recurs in first.facts:
        return bool(sentence.match(TO_BE_LOOKED_UP, opening.end))
    if opening.style == "remind" and not opening.start:
        series = lead or next((time for time in find_mentions(sentence) if Recurs in time.facts), None)
        return bool(
            series and Recurs in series.facts and sentence.match(TO_BE_LOOKED_UP, lead.end if lead else opening.end)
        )
    if opening.style != "tell":
        return False
    at = sentence.skip(lead.end if lead else opening.end, SEPARATORS)
    if sentence.match("to | not to | so that? (i | we) | that? (its | it is) time", at) or (
        at >= sentence.last and (lead or when)
    ):
        return False
    if sentence.search("tell | inform | email", opening.start, opening.end):
        return not sentence.match("that", at)
    if sentence.match("when | once", at):
        return bool(when or lead or sentence.search(f"every | hourly | daily | {NEWS}", at))
    if sentence.search(NEWS, at):
        return True
    verb = order_verb(sentence.words[at : at + 8])
    return not (
        verb or sentence.match("about | of | that | for | re | before | # | a | an | one | two | half", at)
    ) or bool(
        sentence.search("text | message | call | dm", opening.start, opening.end) and sentence.match("# | a | an", at)
    )


def _joined(when: str, lead: Mention) -> str:
    phrase = as_delay(lead) if FromNow in lead.facts else lead.phrase
    return f"{when} {phrase}".strip()


def _find_text(sentence: Sentence, opening: Opening, at: int, *, timed: bool) -> tuple[int | None, JobForm]:
    """Where the reminder's text begins. None if what follows shows that this is no request."""
    start = sentence.skip(at, (*SEPARATORS, "please", "again"))
    if start >= sentence.last or sentence.match(_NO_TEXT, start):
        return sentence.last, "event"
    if link := sentence.match(f"(and | so)? ({LINK})", start):
        more = time_at(sentence, link.end, bare_hour=True)
        if timed and more and sentence.words[more.end] in ("to", "that") and Clocks in more.facts:
            raise unclear_time(sentence, start)  # "at 5pm to 6pm to leave"
        again = sentence.match("not to? forget (to | about)? | remember to", link.end)
        return sentence.skip(again.end if again else link.end, (":",)), "action" if "action" in link.groups else "event"
    if order_verb(sentence.words[start : start + 8]) or sentence.match("not to | <quote>", start):
        return start, "action"
    if opening.terse and (not timed or sentence.search(_A_REMARK, start)):
        return None, "event"  # "alarm went off at 6am", "Reminder: we meet at 3pm"
    if later := sentence.match("later on? to", start):
        return later.end, "action"
    if timed and _is_more_time(sentence, start):
        raise unclear_time(sentence, start)
    return start, "event"


def _is_more_time(sentence: Sentence, at: int) -> bool:
    if sentence.words[at - 1] == ":" and sentence.reader.kinds[at] == "word":
        return bool(time_at(sentence, at))
    return bool(sentence.match(_MORE_TIME, at) or time_at(sentence, at)) or is_misspelt_day(sentence.words[at])


def _text(opening: Opening, label: str, split: Split) -> str:
    job = unquoted(without_full_stop(split.job.rstrip("?, ")))
    text = f"{label}: {job}" if label and job else label or job
    if opening.style == "wake" or (opening.style == "alarm" and text.lower() in ("wake up", "wake me up", "wake-up")):
        return f"Wake up: {text}" if text and "wake" not in text.lower() else "Wake up"
    if opening.style in ("alarm", "timer"):
        return f"{opening.style.title()}: {text}" if text else opening.style.title()
    return text
