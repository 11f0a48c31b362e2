"""Sentences about tasks that exist: list, pause, resume, run, cancel and edit."""

import re
from collections.abc import Callable
from datetime import datetime

from tickler import limits
from tickler.errors import Invalid, quoted
from tickler.language.phrases import read_when
from tickler.language.phrases.facts import Recurs
from tickler.language.phrases.grammar import longest_phrase
from tickler.language.phrases.reader import Reader
from tickler.language.phrases.tokens import plain, tokenize
from tickler.language.sentences.commands import command_in, read_timeouts, unquoted
from tickler.language.sentences.courtesy import without_full_stop
from tickler.language.sentences.mentions import mentions, only_of_time
from tickler.requests import (
    Cancel,
    CancelAll,
    ListTasks,
    Pause,
    Request,
    Resume,
    Reword,
    RunNow,
    TaskFields,
    Update,
    validate,
)

_KIND = r"(?:scheduled\s++)?(?:task|reminder|schedule|job)"
_ID = rf"(?:(?:the|my)\s++)?(?:{_KIND}\s++)?`?(?P<id>task-[0-9a-z]{{4,32}})\b`?"
_CANCEL = "cancel|delete|remove|stop|clear|drop|unschedule"
_END = r"[\s.!?]*+"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace(" ", r"\s++"), re.IGNORECASE | re.DOTALL)


_LIST = _pattern(
    rf"(?:/schedule[-_]list|/schedules|/tasks|(?:list|show|show me|what are)(?: all)?(?: of)?(?: my| the)?"
    rf"(?: active| live| current)? (?:{_KIND}s)|list(?: my)? schedule|my {_KIND}s"
    rf"|what {_KIND}s do i have|what(?:'s| is) scheduled){_END}"
)
_CANCEL_ALL = _pattern(rf"(?:{_CANCEL}) (?:all(?: of)?(?: my| the)? {_KIND}s|every {_KIND}){_END}")
_ABOUT_ONE = _pattern(rf"(?:/schedule[-_])?(?P<verb>[a-z]++) (?:now )?{_ID}(?P<rest>.*)")
_ACTIONS: dict[str, Callable[[str], Request]] = {
    **dict.fromkeys(("pause", "suspend", "disable"), Pause),
    **dict.fromkeys(("resume", "unpause", "continue", "enable"), Resume),
    **dict.fromkeys(("run", "trigger", "fire"), RunNow),
    **dict.fromkeys(_CANCEL.split("|"), Cancel),
}
_NOTHING_MORE = _pattern(rf"(?: (?:right )?now| immediately)?{_END}")
_TIMEOUT_OF = _pattern(
    rf"(?:set|change) (?:the )?(?P<field>(?:model )?timeout) (?:of|for|on) {_ID} to (?P<length>.{{1,80}})"
)
_SHIFT = _pattern(rf"\b(?:later|earlier|sooner|afterwards){_END}\Z")
_LONGEST_SHIFT = 24
_TO = _pattern(r"(?: (?:to|for)\b:?|\s*+:)\s*+")


def read_management(sentence: str, timezone: str, now: datetime) -> Request | None:
    text = plain(sentence)
    if _LIST.fullmatch(text):
        return ListTasks()
    if _CANCEL_ALL.fullmatch(text):
        return CancelAll()
    if match := _TIMEOUT_OF.fullmatch(text):
        return _with_timeouts(match["id"].lower(), f"{match['field']} of {match['length']}")
    if not (match := _ABOUT_ONE.fullmatch(text)):
        return None
    verb, task_id, rest = match["verb"].lower(), match["id"].lower(), sentence[match.start("rest") :]
    if verb in _ACTIONS:
        return _ACTIONS[verb](task_id) if _NOTHING_MORE.fullmatch(rest) else None
    if verb == "give":
        return _with_timeouts(task_id, rest)
    if not (to := _TO.match(rest)) or not (wanted := without_full_stop(rest[to.end() :])):
        return None
    if verb == "set":
        return _with_timeouts(task_id, wanted)
    if verb == "postpone" and "for" in to[0].lower():
        raise _not_a_time(task_id, wanted)
    if verb in ("move", "reschedule", "postpone"):
        return _move(task_id, wanted, timezone, now)
    return _change(task_id, wanted, timezone, now) if verb in ("change", "update", "edit") else None


def _with_timeouts(task_id: str, text: str) -> Update | None:
    timeouts = read_timeouts(text)
    return Update(task_id, validate(TaskFields, timeouts)) if timeouts else None


def _not_a_time(task_id: str, shift: str) -> Invalid:
    detail = f"{quoted(shift)} could count from now or from the task's time. Give the new time itself, as in "
    return Invalid("not_understood", f'{detail}"Move {task_id} to tomorrow at 3pm".')


def _move(task_id: str, when: str, timezone: str, now: datetime) -> Update:
    if _SHIFT.search(when[-_LONGEST_SHIFT:]):
        raise _not_a_time(task_id, when)
    fields = validate(TaskFields, {"when": when})
    try:
        read_when(when, timezone=timezone, now=now)
    except Invalid as refusal:
        # The task has a zone of its own, in which the time may still be ahead.
        if refusal.code != "in_the_past":
            raise
    return Update(task_id, fields)


def _change(task_id: str, wanted: str, timezone: str, now: datetime) -> Update | Reword:
    """A new time, as in "Change ID to 9am", is about the schedule, and must not become the job."""
    reader = Reader(tokenize(wanted[: limits.WHEN_CHARACTERS]))
    skipped = bool(reader.take("run", "fire", "repeat"))
    phrase = longest_phrase(reader, skipped)
    if phrase.facts and reader.tokens[phrase.end - 1].end >= len(wanted.rstrip(".!? ")):
        return _move(task_id, wanted[reader.tokens[skipped].start :], timezone, now)
    if update := _with_timeouts(task_id, wanted):
        return update
    if phrase.recurring or only_of_time(reader) or _ends_with_a_series(reader):
        raise Invalid(
            "not_understood",
            f'Change a task\'s time with "Move {task_id} to …", and its job separately. '
            "If all the words are the job, put them in quotes.",
        )
    text = unquoted(wanted)
    validate(TaskFields, {"prompt": text})
    return Reword(task_id, text, command_in(wanted, verb_needed=False))


def _ends_with_a_series(reader: Reader) -> bool:
    return any(
        time.end == len(reader.tokens) and Recurs in time.facts and not time.owned for time in mentions(reader, 0)
    )
