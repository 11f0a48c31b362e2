"""Sentences that make a task: a reminder, an order or a page to watch, and the clauses that adjust it."""

import re
from itertools import pairwise

from msgspec.structs import replace

from tickler import limits
from tickler.errors import Invalid, quoted
from tickler.language.phrases.facts import Recurs
from tickler.language.sentences.creating.afterthoughts import refuse_afterthoughts
from tickler.language.sentences.creating.conditions import CHECKS, speaks_only_if
from tickler.language.sentences.creating.implied_series import with_implied_series
from tickler.language.sentences.creating.opening_remarks import read_after_remark
from tickler.language.sentences.creating.options import Adjustments, interval_of, take_adjustments
from tickler.language.sentences.creating.prompts import read_bare_order, read_order
from tickler.language.sentences.creating.reminder_times import SOME_TIME
from tickler.language.sentences.creating.reminders import read_reminder
from tickler.language.sentences.creating.rephrasings import as_plain_order
from tickler.language.sentences.creating.rival_times import read_rival_times
from tickler.language.sentences.creating.vague_hours import read_with_vague_hour
from tickler.language.sentences.creating.watches import read_watch, watch_in
from tickler.language.sentences.intents import NewTask, Options, Target
from tickler.language.sentences.managing.targets import names_a_task, read_target
from tickler.language.sentences.text.commands import command_in, split_timeouts, unclear_command, unquoted
from tickler.language.sentences.text.corrections import amend
from tickler.language.sentences.text.courtesy import without_courtesy, without_full_stop
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.statements import BREAK, is_statement
from tickler.language.sentences.text.time_split import two_tasks
from tickler.language.sentences.text.verbs import CHANGING

_OPTION = re.compile(r"--?[a-zA-Z][\w-]*+")
_NOT_IN_A_NAME = re.compile(r"[^a-z0-9]+")
_LONGEST_NAME = 64
_TWO_TIMETABLES = """
    (daily | every (day | ~ing | night)) (at? # _?)? (, | and)+
    (other: (on? (weekends | ~days) at | at? # _? on? (weekends | ~days)) _*)
"""
# A job that ends so has lost its object to the time: "reset the limit to every hour".
_UNFINISHED = "(?! (listen | reply | respond | forward | go | work | subscribe) _) _ (to | through | between) $"
_NEEDS_MEMORY = """
    only (if | when) | only _{1,3} (if | when) | changed | changes | new (?! york | zealand | jersey | delhi
    | mexico | orleans | year | years) | since (the)? last (time | run | check) | dont repeat
"""


def read_new_task(sentence: Sentence) -> NewTask | None:
    task = _read_request(sentence) or read_after_remark(sentence, _read_request)
    return task and _with_implied_options(task, sentence)


def _read_request(sentence: Sentence) -> NewTask | None:
    if watch := read_watch(sentence):
        return watch
    if sentence.match("make (the | my) _{1,3} reminder"):
        return None  # it is about one that exists
    request, adjustments = take_adjustments(as_plain_order(sentence))

    def read(words: Sentence) -> NewTask | None:
        return read_reminder(words) or _read_work(words, adjustments)

    task = read_rival_times(request, read) or read_with_vague_hour(request, read) or read(request)
    if task is None:
        return None
    in_quotes = any(f"{task.job}{mark}" in request.text for mark in "\"”'")
    if task.kind != "command" and not in_quotes and task.certainty != "unlikely":
        if second := (when := sentence.with_text(task.when)).search(_TWO_TIMETABLES):
            raise two_tasks(when.group(second, "other"))
        parsed = parse_phrase(task.when)
        refuse_afterthoughts(sentence.with_text(task.job), parsed)
        task = replace(task, may_mean=_task_named_in(sentence.with_text(task.job))) if task.kind == "prompt" else task
    if len(task.job) > limits.JOB_CHARACTERS:
        raise Invalid("too_long", f"The job is over the limit of {limits.JOB_CHARACTERS:,} characters.")
    return with_implied_series(_adjusted(task, adjustments))


def read_timeless_order(sentence: Sentence) -> NewTask | None:
    """ "Send me a digest of the news", for when no model can do it now, and so a time must follow."""
    vague = sentence.search(f"({SOME_TIME} | later on? | ,? but? not (right? now | yet)) $")
    order = sentence.part(0, vague.start) if vague else sentence
    later = order.match("(later on? | at some point) ,?")
    job = read_bare_order(order.with_text(without_courtesy(order.said(later.end, order.length))) if later else order)
    task = _read_work(sentence.with_text(f"every day at 9am, {job}"), Adjustments()) if job else None
    if not task or task.readings:
        return None
    return replace(_with_implied_options(task, sentence), when="", needs_time=True)


def _task_named_in(job: Sentence) -> Target | None:
    if changing := job.match(
        f"{CHANGING} (object: _{{1,4}}?) (to | so | back | up | until | for | by | from | and | $)"
    ):
        target = read_target(job.part(*changing.groups["object"]))
        return target if target and target.words else None
    found = job.match(
        "((runs: run | rerun | trigger | execute | kick off | do) | (send | give) me?) (?= (the | my) _{1,4} $)"
    )
    target = read_target(job.part(found.end)) if found else None
    return target if found and target and target.words and ("runs" in found.groups or names_a_task(target)) else None


def _read_work(sentence: Sentence, adjustments: Adjustments) -> NewTask | None:
    text, timeouts = split_timeouts(sentence.text)
    if not (order := read_order(sentence.with_text(text) if timeouts else sentence)):
        return None
    split = order.split
    if not text.endswith(split.job) and sentence.with_text(split.job).search(_UNFINISHED):
        return None
    job, inner_timeouts = split_timeouts(split.job)
    options: Options = {**inner_timeouts, **timeouts}
    task = NewTask("prompt", job, split.when, split.needs_time, split.readings, split.doubt, options, order.certainty)
    if (command := command_in(_without_reason(sentence.with_text(job)))) is not None:
        if _takes_the_time(sentence, job, split.when):
            raise unclear_command(f"{command} {split.when}")
        return replace(task, kind="command", job=command, certainty="sure")
    # In "check the build and tell me only if it fails", it is the build that fails, which only the model can tell.
    failures = adjustments.options.get("notify") == "failures" and not sentence.with_text(job).search(CHECKS, 0, 3)
    if adjustments.condition and not failures:
        job += adjustments.condition
        options["notify"] = "output"
    return replace(task, job=unquoted(without_full_stop(job)), options=options | {"context": "isolated"})


def _with_implied_options(task: NewTask, sentence: Sentence) -> NewTask:
    """What a prompt's own words ask for: silence, memory, or a page's difference."""
    if task.kind != "prompt" or "watch" in task.options:
        return task
    job, parsed, options = sentence.with_text(task.job), parse_phrase(task.when), dict(task.options)
    repeats = bool(parsed and parsed.recurring)
    if "notify" not in options and speaks_only_if(job, repeats=repeats):
        options["notify"] = "output"
    if repeats and job.search(_NEEDS_MEMORY):
        options["memory"] = True
    return replace(task, options=options | (watch_in(job) if repeats else {}))


def _without_reason(job: Sentence) -> str:
    """A command has no use for the end of "run `make`, so that it is ready"."""
    reason = job.match(f"_{{1,3}} <code> (gap: ({BREAK} | so that? | because | since)+)")
    return job.said(0, reason.groups["gap"][0]) if reason and is_statement(job.part(reason.end)) else job.text


def _takes_the_time(sentence: Sentence, job: str, when: str) -> bool:
    """Whether the time's first word could be the value of an option, as in "./report.sh --period daily at 5pm"."""
    option, first = job.split()[-1], when.partition(" ")[0]
    wants_a_value = _OPTION.fullmatch(option) and first.lower() not in ("at", "every", "in", "on")
    return bool(wants_a_value) and (option, first) in pairwise(sentence.text.split())


def _adjusted(task: NewTask, adjustments: Adjustments) -> NewTask:
    options = adjustments.options | task.options if task.kind == "prompt" else task.options | adjustments.options
    if "nag" in options and task.kind != "reminder":
        raise Invalid("not_understood", 'Only a reminder can repeat until it is done. Say "Remind me to …".')
    if "notify" in options and task.kind == "reminder":
        raise Invalid(
            "not_understood",
            f"A reminder is always sent, so {quoted(adjustments.condition.strip(' ,.'))} cannot apply.",
        )
    if "nag" in adjustments.options:
        task, options = _with_nag(task, options)
    if adjustments.label and task.kind == "reminder":
        task = replace(task, job=f"{task.job}: {adjustments.label}" if task.job else adjustments.label)
    elif adjustments.label:
        options["name"] = _NOT_IN_A_NAME.sub("-", adjustments.label.lower()).strip("-")[:_LONGEST_NAME]
    when = _adjusted_time(task.when, adjustments)
    readings = tuple(_adjusted_time(reading, adjustments) for reading in task.readings)
    parsed = parse_phrase(when)
    has_a_time = bool(adjustments.corrections) or (not task.when and parsed is not None and Recurs in parsed.facts)
    if task.certainty == "likely" and adjustments.bounds and parsed and parsed.recurring:
        task = replace(task, certainty="sure")  # only a schedule has bounds
    return replace(task, when=when, readings=readings, options=options, needs_time=task.needs_time and not has_a_time)


def _with_nag(task: NewTask, options: Options) -> tuple[NewTask, Options]:
    """ "Every 10 minutes until I mark it done" is one reminder that nags, and not a series with no end."""
    if interval := interval_of(task.when):
        return replace(task, when=f"in {interval}"), options | {"nag": interval}
    return task, options


def _adjusted_time(when: str, adjustments: Adjustments) -> str:
    for correction in adjustments.corrections:
        if (amended := amend(when, correction)) is None:
            detail = (
                f"It is not clear how {quoted(correction)} changes {quoted(when)}. Say it again with the whole time."
            )
            raise Invalid("not_understood", detail)
        when = amended
    return " ".join([when, *adjustments.bounds]).strip()
