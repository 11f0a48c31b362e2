"""Reads one message into an intent, by trying each kind of sentence in turn."""

from datetime import datetime

from msgspec.structs import replace

from tickler import limits
from tickler.errors import Invalid
from tickler.language.sentences.creating.new_tasks import read_new_task
from tickler.language.sentences.intents import Intent, NewTask, TaskChange
from tickler.language.sentences.managing.changes import read_change, read_job_now
from tickler.language.sentences.managing.clauses import read_among_clauses
from tickler.language.sentences.managing.queries import read_loose_query, read_query
from tickler.language.sentences.managing.reports import read_report
from tickler.language.sentences.managing.short_replies import (
    read_correction,
    read_excuse,
    read_short_reply,
)
from tickler.language.sentences.managing.targets import read_target
from tickler.language.sentences.second_requests import refuse_second_request
from tickler.language.sentences.text.courtesy import without_courtesy, without_full_stop
from tickler.language.sentences.text.dictation import as_written
from tickler.language.sentences.text.sentence import Sentence

_RETIMING = "(make | have | set | reset | get) (the | my)"
_INSTEAD = "instead | rather than | from now on | going forward"
_END = 2 * limits.WHEN_CHARACTERS  # room for a time and the words around it
_LONGEST = limits.JOB_CHARACTERS + _END


def read_intent(text: str, *, timezone: str, now: datetime) -> Intent | None:
    """None for a chat turn. `Invalid` if the sentence is plainly a request, but part of it cannot be read."""
    if len(text) > _LONGEST:
        # Its two ends are enough to tell a request from a remark.
        if read_intent(f"{text[:_END]} {text[-_END:]}", timezone=timezone, now=now):
            raise Invalid("too_long", f"The job is over the limit of {limits.JOB_CHARACTERS:,} characters.")
        return None
    sentence = as_written(Sentence(without_full_stop(without_courtesy(text)), timezone, now))
    if not sentence.last:
        return None
    correction = len(text) < _END and read_correction(sentence.with_text(text))
    found = correction or read_among_clauses(sentence, _read_request)
    if found := found or read_short_reply(sentence) or read_query(sentence):
        return found
    refuse_second_request(sentence, _read_request)
    intent = _read_request(sentence)
    if not intent or (isinstance(intent, NewTask) and intent.kind == "prompt"):  # "ping me again" is no work
        intent = read_excuse(sentence) or intent or read_report(sentence)
    return intent or read_loose_query(sentence) or read_job_now(sentence)


def _read_request(sentence: Sentence) -> Intent | None:
    change = read_change(sentence)
    if change and not _may_be_an_order(sentence, change):
        return change
    try:
        task = read_new_task(sentence)
    except Invalid:
        if not change or change.verb != "move":
            raise
        return change
    task = task and _with_task_named(task, sentence)
    if not (change and task):
        return change or task
    # "Make the backup hourly" is about the backup task, if there is one.
    if task.certainty == "sure" and not (
        change.verb == "move" and (sentence.match(_RETIMING) or sentence.search(_INSTEAD))
    ):
        return task
    return change if task.certainty == "unlikely" else replace(change, otherwise=task)


def _with_task_named(task: NewTask, sentence: Sentence) -> NewTask:
    """As prompts, "make backups" and "cancel the news" are doubtful if there is a task with those words."""
    job = sentence.with_text(task.job[:_END])
    verb = job.match("make (?! a | an | me | sure) (?= _{1,2} $) | (cancel | stop) (?= (the | my) _{1,4} $)")
    target = read_target(job.part(verb.end)) if verb and task.kind == "prompt" else None
    return replace(task, may_mean=target) if target and target.words else task


def _may_be_an_order(sentence: Sentence, change: TaskChange) -> bool:
    """ "Delete old logs every night" and "restart the server at 5pm" begin as changes to a task do."""
    target = change.targets[0]
    if target.ids or target.is_pronoun or target.noun in ("reminder", "alarm", "timer"):
        return False
    if target.hints and (change.verb == "move" or not target.when):
        return False  # "it" after a remark would mean nothing in a job
    repeats = change.verb in ("cancel", "pause", "resume", "run") and sentence.search("every | nightly $ | daily $")
    return change.may_be_chat or bool(repeats)
