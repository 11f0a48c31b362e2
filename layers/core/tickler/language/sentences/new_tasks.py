"""Sentences that make a task: a time and a job, with the time at the start, at the end or after "remind me"."""

import re
from datetime import datetime
from itertools import pairwise

from tickler import limits
from tickler.errors import Invalid
from tickler.language.phrases.facts import Ahead, Parts, Span
from tickler.language.phrases.grammar import Parsed, longest_phrase
from tickler.language.sentences.commands import command_in, split_timeouts, unclear_command, unquoted
from tickler.language.sentences.courtesy import without_full_stop
from tickler.language.sentences.mentions import is_a_time
from tickler.language.sentences.prompts import order_then_time, time_then_order
from tickler.language.sentences.reminders import after_remind_me, remind_me, time_then_remind_me
from tickler.language.sentences.sentence import Sentence
from tickler.language.sentences.time_split import SEPARATORS, Cut
from tickler.requests import Create, TaskFields, validate

_END = 2 * limits.WHEN_CHARACTERS  # room for a time and the words around it
_LONGEST = limits.JOB_CHARACTERS + _END
_OPTION = re.compile(r"--?[a-zA-Z][\w-]*+")
# "Schedule a task to check the logs" asks for one task, not for one that schedules others.
_FRAMING = re.compile(
    r"(?:schedule|set\s++up|create|make|add)\s++a\s++(?:(?:recurring|scheduled)\s++)?(?:task|job)\s++to\s++",
    re.IGNORECASE,
)


def read_create(text: str, timezone: str, now: datetime) -> Create | None:
    if len(text) > _LONGEST:
        # Its two ends are enough to tell a request from talk.
        if read_create(f"{text[:_END]} {text[-_END:]}", timezone, now):
            raise Invalid("too_long", f"The job is over the limit of {limits.JOB_CHARACTERS:,} characters.")
        return None
    text = without_full_stop(text[framing.end() :] if (framing := _FRAMING.match(text)) else text)
    sentence = Sentence(text, timezone, now)
    if start := after_remind_me(sentence, 0):
        return _reminder(sentence, remind_me(sentence, start))
    lead = longest_phrase(sentence.reader)
    timed = _is_a_lead(sentence, lead)
    start = sentence.skip(lead.end, (*SEPARATORS, "please", "can", "could", "you"))
    if timed and (job := after_remind_me(sentence, start)):
        return _reminder(sentence, time_then_remind_me(sentence, lead, job))
    text, timeouts = split_timeouts(text)
    sentence = Sentence(text, timezone, now) if timeouts else sentence
    cut = time_then_order(sentence, lead) if timed else order_then_time(sentence)
    return _work(sentence, cut, timeouts) if cut else None


def _is_a_lead(sentence: Sentence, lead: Parsed) -> bool:
    """Whether the sentence opens with a time, and not with "Morning!" or "One second"."""
    greeting = lead.facts.kinds() == {Parts} and lead.end == 1
    return not greeting and lead.facts.get(Ahead) != Ahead(Span()) and is_a_time(sentence.reader, 0, lead)


def _reminder(sentence: Sentence, cut: Cut | None) -> Create | None:
    return _create(sentence, cut.when, {"reminder": unquoted(cut.job)}) if cut else None


def _work(sentence: Sentence, cut: Cut, timeouts: dict[str, str]) -> Create:
    job, inner_timeouts = split_timeouts(cut.job)
    command = command_in(job)
    if command and _takes_the_time(sentence, cut):
        raise unclear_command(f"{command} {cut.when}")
    fields = {"command": command} if command is not None else {"prompt": unquoted(job), "context": "isolated"}
    return _create(sentence, cut.when, fields | inner_timeouts | timeouts)


def _takes_the_time(sentence: Sentence, cut: Cut) -> bool:
    """Whether the time's first word could be the value of an option, as in "./report.sh --period daily at 5pm"."""
    option, first = cut.job.split()[-1], cut.when.split()[0]
    wants_a_value = _OPTION.fullmatch(option) and first.lower() not in ("at", "every", "in", "on")
    return bool(wants_a_value) and (option, first) in pairwise(sentence.text.split())


def _create(sentence: Sentence, when: str, job: dict[str, str]) -> Create:
    fields = validate(TaskFields, {"when": when, **job})
    sentence.schedule(when)
    return Create(fields)
