"""Reads a message as the answer to an open question: "pm", "the second one", "at 6pm", "yes"."""

from datetime import datetime

from msgspec.structs import replace

from tickler import limits
from tickler.errors import Invalid
from tickler.language.phrases.facts import FromNow
from tickler.language.phrases.words import ORDINALS, SMALL_NUMBERS
from tickler.language.sentences.dialogue.questions import (
    NO,
    Choice,
    OpenQuestion,
    ask_which_time,
    with_tasks,
    with_time,
)
from tickler.language.sentences.intents import (
    ChatMessage,
    Intent,
    NewTask,
    SignalAnswer,
    TaskChange,
    ZoneChange,
)
from tickler.language.sentences.managing.targets import content_words, read_target
from tickler.language.sentences.reading import read_intent
from tickler.language.sentences.text.corrections import amend, as_time
from tickler.language.sentences.text.courtesy import without_courtesy
from tickler.language.sentences.text.mentions import find_mentions, speaks_of_time
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.verbs import order_verb
from tickler.schedules import to_wall, upcoming

_LONGEST = 24
_NO = """
    (no | nope | nah | n | never mind | nevermind | forget (it | that) | neither | none | (dont | do not) (do _)? | stop
    | undo | cancel (it | that)? | leave (it | them) | keep (it | them) all? | not now | thanks | of (them | those)
    | wait | actually | oops | sorry | please | abort | i changed my mind | , | . | !)+ $
"""
_YES = """
    (yes | yeah | yep | yup | y | sure | ok | okay | confirm | confirmed | correct | right | do it | go ahead | please
    | schedule it | thats right | that one | (cancel | delete) them all? | please do | go for it | im sure
    | sounds good | exactly | definitely | absolutely | , | . | !)+ (thanks | thank you)? $
"""
_LEAD_IN = """
    (no , | not (today | now) ,)? (maybe | i (mean | meant) | make (it | that) | lets (say | do) | how about | do it?
    | say | remind me | its | to)?
"""
_TRAILER = """
    (, | i (guess | think) | obviously | of course | then | works (for me)? | is (fine | good) | would be _ | instead
    | (at the)? same time | (just | only) (once | the once | this once))* $
"""
_NTH = "(the | number | option)? (nth: _) (one | option | choice)? $"
_HALF_DAY = "(in the | at | the | this)? ((am: am | morning) | (pm: pm | afternoon | evening | night | tonight)) one? $"
_SHORT_ANSWER = "(#? (am | pm) | (in the)? (morning | afternoon | evening)) $"
_ALL = "(all | both | everything) (of (them | those) | tasks)? $"


class Dropped(Exception):
    """The user answered no."""


def read_follow_up(question: OpenQuestion, text: str, *, timezone: str, now: datetime) -> Intent | None:
    """The request, completed. None if the message is no answer. It may raise `Dropped`, or ask a narrower question."""
    if len(text) > limits.WHEN_CHARACTERS:
        return None
    sentence = Sentence(without_courtesy(text) or text, timezone, now)
    said = text.strip(" .!\"'").lower()
    exact = [choice for choice in question.choices if said in (choice.text.lower(), choice.label.lower())]
    if not exact and sentence.length > _LONGEST:
        return None
    if choice := (exact[0] if exact else _choice(question, sentence)):
        return _apply(question, choice)
    if question.about != "text" and (reply := _without_remark(sentence)):
        return read_follow_up(question, reply, timezone=timezone, now=now)
    whole, lead_in = sentence, sentence.match(_LEAD_IN)
    trailer = sentence.search(_TRAILER)
    sentence = sentence.part(lead_in.end if lead_in else 0, trailer.start if trailer else sentence.last)
    if question.about == "time":
        return _answer_time(question, sentence)
    if question.about == "consent":
        return _consent_with_hour(question.intent, sentence)
    other = read_intent(text, timezone=timezone, now=now)
    if other and not (isinstance(other, SignalAnswer) and other.may_be_chat):
        return None  # a new request
    if question.about == "task":
        return _answer_task(question, sentence)
    return _answer_text(question.intent, whole if isinstance(question.intent, TaskChange) else sentence)


def _without_remark(sentence: Sentence) -> str | None:
    """The "pm" of "pm, after the school run". A remark with a time or a doubt may be part of the answer."""
    gap = sentence.search_gap(", | . | !", 1)
    remark = sentence.part(gap.end) if gap and sentence.match(_SHORT_ANSWER, 0, gap.start) else None
    if (
        not (gap and remark)
        or speaks_of_time(remark.reader, 0, remark.last)
        or remark.search("# | not | no | or | but")
    ):
        return None
    return None if order_verb(remark.words[:8]) else sentence.said(0, gap.start)


def _consent_with_hour(task: Intent, sentence: Sentence) -> Intent | None:
    """To "Should I schedule it on Mondays?", "7am" says yes, and so does another day."""
    hour = as_time(sentence.text) if sentence.search("# | noon | ~day | ~days | tomorrow") else None
    when = amend(task.when, hour) if isinstance(task, NewTask) and hour else None
    return replace(task, when=when, certainty="sure") if isinstance(task, NewTask) and when else None


def _answer_text(task: Intent, sentence: Sentence) -> Intent | None:
    if isinstance(task, TaskChange):
        says = sentence.match("((it should | make it | have it) (say | read) :?)?")
        text = sentence.said(says.end if says else 0, sentence.last)
        return (
            replace(task, phrase=text) if text and not sentence.match(f"{_YES} | what | how | why | i dont") else None
        )
    link = sentence.match("to | about")
    if not isinstance(task, NewTask) or not sentence.last or any(not one.owner for one in find_mentions(sentence)):
        return None
    return replace(
        task, job=sentence.said(link.end if link else 0, sentence.last), link=sentence.words[0] if link else ""
    )


def _apply(question: OpenQuestion, choice: Choice) -> Intent:
    intent = question.intent
    if choice.effect == "no":
        raise Dropped
    if choice.effect == "time":
        return with_time(intent, choice.text)
    if choice.effect == "chat":
        return ChatMessage(question.message)
    if isinstance(intent, NewTask):
        return replace(intent, certainty="sure")
    if isinstance(intent, ZoneChange):
        return replace(intent, move_tasks=True)
    assert isinstance(intent, TaskChange)
    return replace(with_tasks(intent, choice.task_ids), confirmed=question.about == "consent", may_be_chat=False)


def _choice(question: OpenQuestion, sentence: Sentence) -> Choice | None:
    choices = [choice for choice in question.choices if choice.effect != "no"]
    if sentence.match(_NO):
        return NO
    if sentence.match(_YES):
        return choices[0] if choices and (question.about == "consent" or len(choices) == 1) else None
    if question.about != "time" and sentence.match(f"((yes | please) ,?)* (cancel | delete)? {_ALL}"):
        every = question.task_ids or (choices[-1].task_ids if choices else ())
        return Choice("", "", "tasks", every) if every else None
    if question.about == "consent" and sentence.match("(yes ,?)? only? the? reminders only? $"):
        return next((choice for choice in choices if "reminder" in choice.label), None)
    if sentence.match("(do it)? right? now $"):
        return next((choice for choice in choices if choice.effect == "chat"), None)
    position = _position(question, sentence)
    return choices[position - (position > 0)] if 0 < abs(position) <= len(choices) else None


def _position(question: OpenQuestion, sentence: Sentence) -> int:
    if not (found := sentence.match(_NTH)):
        return 0
    at = found.groups["nth"][0]
    word = sentence.words[at]
    if word in ORDINALS or word in ("former", "latter", "last"):
        return (ORDINALS | {"former": 1}).get(word, -1)
    # To "when?", "2" is an hour and "the 2nd" is a day.
    if question.about == "time" and not sentence.search("number | option | choice | _ one"):
        return 0
    digits = word.rstrip("stndrh")
    return int(digits) if digits.isdecimal() else SMALL_NUMBERS.get(word, 0)


def _answer_time(question: OpenQuestion, sentence: Sentence) -> Intent | None:
    intent = question.intent
    if fitting := _fitting_times(question, sentence):
        if len(fitting) > 1:
            raise ask_which_time(intent, fitting)
        return with_time(intent, fitting[0])
    if sentence.match(_YES) and question.choices:
        raise ask_which_time(intent, [choice.text for choice in question.choices])
    if not (answer := as_time(sentence.text)):
        return None
    known = intent.when if isinstance(intent, NewTask | SignalAnswer) else getattr(intent, "phrase", "")
    parsed = parse_phrase(answer)
    if parsed and parsed.facts.kinds() == {FromNow} and parse_phrase(f"in {answer}"):
        return with_time(intent, f"in {answer}")
    return with_time(intent, amend(known, answer) or answer)


def _fitting_times(question: OpenQuestion, sentence: Sentence) -> list[str]:
    """The readings that "pm" or "Saturday" leaves, if it rules any out."""
    readings = [choice.text for choice in question.choices]
    if half := sentence.match(_HALF_DAY):
        fitting = [one for one in readings if _is_after_noon(sentence, one) == ("pm" in half.groups)]
    else:
        words = set(content_words(sentence))
        fitting = [one for one in readings if words and words <= set(content_words(sentence.with_text(one)))]
    return fitting if len(fitting) < len(readings) else []


def _is_after_noon(sentence: Sentence, phrase: str) -> bool | None:
    schedule = sentence.try_schedule(phrase)
    if isinstance(schedule, Invalid) or not (times := upcoming(schedule, sentence.now, 1)):
        return None
    return to_wall(times[0], schedule.timezone).hour >= 12


def _answer_task(question: OpenQuestion, sentence: Sentence) -> Intent | None:
    """ "The one on Friday" narrows the tasks that were offered."""
    target, intent = read_target(sentence), question.intent
    if not target or target.is_pronoun or not isinstance(intent, TaskChange):
        return None
    target = replace(target, among=question.task_ids, upcoming=target.upcoming or intent.targets[0].upcoming)
    return replace(intent, targets=(target,), may_be_chat=False)
