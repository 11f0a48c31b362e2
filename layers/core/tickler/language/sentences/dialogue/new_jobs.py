"""Works out a task's new job from a part of it, or leaves that to the model."""

import re

from msgspec.structs import replace

from tickler.errors import Invalid, quoted
from tickler.language.confirmations import task_title
from tickler.language.phrases.tokens import plain
from tickler.language.sentences.dialogue.questions import ask_for_new_text, ask_to_replace_job
from tickler.language.sentences.dialogue.situation import Situation
from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.text.commands import command_in
from tickler.records.task import Task
from tickler.schedules import to_wall

_ARTICLE = re.compile(r"(?:the|a|an|my|our) ", re.IGNORECASE)
_OVERLAP = 3  # the most words beside the old ones that the new ones may repeat


def fit_new_job(change: TaskChange, task: Task, situation: Situation) -> TaskChange | None:
    """None if a model must work out the new job. With no model, it asks or refuses."""
    kind, whole = task.job.kind, f'Give all of the new text, as in "Change {task.id} to say …".'
    if not change.phrase:
        raise ask_for_new_text(change, task) if situation.interactive else Invalid("not_understood", whole)
    if change.verb == "substitute":
        if kind != "command" and (text := _substituted(task.job.text, change)):
            return replace(change, verb="reword", phrase=f'"{text}"' if '"' not in text else text, may_be_partial=False)
        whole = f"I can't tell what to put for {quoted(change.old)} in {task_title(task)}. {whole}"
    if change.verb == "append" and kind == "reminder" and change.addition:
        return replace(change, verb="reword", phrase=task.job.text.rstrip(". ") + change.addition)
    in_doubt = change.may_be_partial and kind == "prompt" and not change.confirmed
    if situation.has_model:
        return change if _can_reword(change, task) and not in_doubt else None
    if change.verb != "reword" and not _can_reword(change, task):
        raise Invalid("not_understood", whole)
    if in_doubt and situation.interactive:
        raise ask_to_replace_job(change, task)
    return change


def as_new_number(change: TaskChange, task: Task, situation: Situation) -> TaskChange:
    """ "3, not 2" is a move if the task is at two. Otherwise it may be about "take 2 pills"."""
    said = situation.sentence(situation.message)
    found = said.search("(new: #) ,? (not | instead of | rather than) (old: #) $") if change.verb == "move" else None
    new, old = (said.group(found, name) if found else "" for name in ("new", "old"))
    if not (new.isdecimal() and old.isdecimal() and task.next_time and has_words(task, old)):
        return change
    is_its_hour = to_wall(task.next_time, task.schedule.timezone).hour % 12 == int(old) % 12
    return change if is_its_hour else replace(change, verb="substitute", phrase=new, old=old)


def _can_reword(change: TaskChange, task: Task) -> bool:
    if change.verb != "reword":
        return change.verb == "append" and task.job.kind == "prompt"
    try:
        return task.job.kind != "command" or command_in(change.phrase, verb_needed=False) is not None
    except Invalid:
        return False


def _substituted(job: str, change: TaskChange) -> str | None:
    """None unless the old words are in the job exactly once."""
    old, new = change.old, change.phrase.split()
    places = _places(job, old) or _places(job, _ARTICLE.sub("", old, 1))
    if len(places) != 1:
        return None
    before, after = job[: places[0].start()], job[places[0].end() :]
    if change.may_be_partial:  # the new words follow the word that the old ones follow
        anchor = before.lower().split()[-1:]
        starts = [at + 1 for at, word in enumerate(new) if [word.lower()] == anchor]
        new = new[starts[-1] :] if starts else []
    new = _without_repeats(before.lower().split(), new, after.lower().split())
    return f"{before}{' '.join(new)}{after}" if new else None


def has_words(task: Task, words: str) -> bool:
    return bool(_places(task.job.text, _ARTICLE.sub("", words, 1)))


def _places(job: str, words: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?<!\w){re.escape(plain(words))}(?!\w)", plain(job), re.IGNORECASE))


def _without_repeats(before: list[str], new: list[str], after: list[str]) -> list[str]:
    """For "room 12, not 14" in "Go to room 14"."""
    said = [word.lower() for word in new]
    sizes = range(min(_OVERLAP, len(new) - 1), 0, -1)
    start = next((size for size in sizes if before[-size:] == said[:size]), 0)
    end = next((size for size in sizes if after[:size] == said[-size:]), 0)
    if not end and len(new) - start > 1 and said[-1] in after[:_OVERLAP]:  # "4 poems, not 5" in "5 short poems"
        end = 1
    return new[start : len(new) - end]
