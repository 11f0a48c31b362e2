"""Which tasks a sentence means, and the question to ask if that is in doubt."""

import re

from msgspec.structs import replace

from tickler.errors import Invalid, quoted
from tickler.language.phrases.words import PARTS_OF_DAY
from tickler.language.sentences.dialogue.new_jobs import has_words
from tickler.language.sentences.dialogue.questions import (
    Question,
    ask_which_task,
)
from tickler.language.sentences.dialogue.situation import Situation
from tickler.language.sentences.dialogue.task_search import (
    find_tasks,
    has_word,
    similar_tasks,
    soonest_first,
)
from tickler.language.sentences.intents import (
    Intent,
    Target,
    TaskChange,
)
from tickler.language.sentences.managing.targets import GENERAL_WORDS, names_a_task
from tickler.records.task import Task

_FIRST_CHARACTERS = 120
_DONE_TO_THINGS = """
    cancel | delete | remove | clear | drop | erase | kill | discard | trash | wipe | rid | call off | end | rm | del
    | unsubscribe
"""
_WRITES = """
    (write | draft | make | create | generate | send | give | tell | suggest | summarise | summarize | plan | teach
    | prepare | compile | produce | put together)
    (what: _+?) (of | about | on | for | from | to | in | with | that | , | $)
"""


def find_meant(target: Target, situation: Situation) -> list[Task]:
    if target.position:
        listed = target.among or situation.listed or (situation.topic if target.position < 0 else ())
        chosen = listed[target.position - (target.position > 0) :][:1] if abs(target.position) <= len(listed) else ()
        return [task for task in situation.tasks if task.id in chosen]
    if target.is_pronoun:
        return [task for task in situation.tasks if task.id in situation.topic]
    if target.unnamed and all(word.removesuffix("s") in GENERAL_WORDS for word in target.words):
        target = replace(target, words=(), noun=target.noun or "prompt")  # "one of my reports"
    return find_tasks(target, situation.tasks, situation.timezone, situation.now)


def pick_tasks(change: TaskChange, target: Target, situation: Situation) -> list[Task]:
    """The tasks that one target means. Empty if the message is for the model."""
    found = find_meant(target, situation)
    if change.old:  # "Oak Street, not Elm Street" is about the task that has those words
        among = found if found or not target.is_pronoun else situation.tasks
        found = [task for task in among if has_words(task, change.old)] or found
    _check_found(change, target, found, situation)
    if target.is_pronoun and not found and not situation.topic:
        if situation.has_model:
            return []
        found = list(situation.tasks)
        if len(found) == 1 or (found and target.several):
            raise ask_which_task(change, found, situation.times)
    if not found:
        if target.among or (change.may_be_chat and situation.has_model and not target.is_pronoun):
            return []
        raise no_such_task(change, target, situation)
    wanted = {"pause": "active", "skip": "active", "resume": "paused"}.get(change.verb, target.when and "active")
    found = [task for task in found if task.status == wanted] or found
    several = target.several or (target.is_pronoun and bool(situation.topic) and change.verb == "resume")
    if target.unnamed:
        raise ask_which_task(change, found, situation.times)
    if len(found) > 1 and not (several and change.verb not in ("reword", "append", "substitute", "run")):
        talked_of = [task for task in found if (task.id,) == situation.topic and not target.words]
        if not talked_of or (target.when and not target.noun) or target.said.lower().startswith(("a ", "an ")):
            raise ask_which_task(change, found, situation.times)
        found = talked_of
    # "Cancel my subscription" asks for what the reminder says, and not for the reminder's end.
    says_so = found[0].job.kind == "reminder" and has_word(found[0].job.text, change.verb, situation.now)
    if change.may_be_chat and target.words and says_so:
        raise ask_which_task(change, found, situation.times)
    if situation.interactive and len(found) == 1 and _may_be_the_thing(change, target, found[0], situation):
        raise ask_which_task(change, found, situation.times)
    return found


def _check_found(change: TaskChange, target: Target, found: list[Task], situation: Situation) -> None:
    """An exception that matches nothing would keep nothing, and a remark may not be about what "it" was."""
    for kept in target.excepted:
        if not find_meant(kept, situation):
            raise Invalid("no_such_task", f"I can't find {quoted(kept.said)} among your tasks, so I changed nothing.")
    talked_of = [task for task in situation.tasks if (task.id,) == situation.topic and task not in found]
    if target.hints and talked_of and (found or not situation.has_model):
        raise ask_which_task(change, found + talked_of, situation.times)


def _may_be_the_thing(change: TaskChange, target: Target, task: Task, situation: Situation) -> bool:
    """ "Cancel my flight" and "delete the photos" may be about what a task mentions, and not about the task."""
    if change.verb not in ("cancel", "run", "append") or target.noun or target.among or not target.words:
        return False
    said = target.said.lower()
    if said.startswith("my ") and said.removesuffix("s").endswith(("email", "message")):
        return True
    if names_a_task(target) or (task.job.name and task.job.name in ("-".join(target.words), said)):
        return False
    if all(word in PARTS_OF_DAY for word in target.words):  # "clear my morning"
        return True
    if task.job.kind == "reminder":
        return change.verb != "cancel" or said.startswith("my ")
    if change.verb == "run" or situation.sentence(said).search("daily | weekly | monthly | nightly | hourly"):
        return False
    if change.verb == "cancel" and not situation.sentence(situation.message).search(_DONE_TO_THINGS):
        return False
    is_a_title = len(target.words) > 1 and said.startswith(target.words[0]) and not said.endswith("s")
    if is_a_title and " ".join(target.words) in task.job.text.lower():
        return False  # a thing would have an article
    return not any(has_word(_what_it_is_called(task, situation), word, situation.now) for word in target.words)


def _what_it_is_called(task: Task, situation: Situation) -> str:
    """Its name, its first word, and what it writes: "Draft a meal plan for the week" is "the meal plan"."""
    job = situation.sentence(task.job.text[:_FIRST_CHARACTERS])
    first_word = re.search(r"[^\W\d_]{3,}", job.text.removeprefix("./bin/"))
    made = job.match(_WRITES)
    return f"{task.job.name or ''} {first_word[0] if first_word else ''} {job.group(made, 'what') if made else ''}"


def no_such_task(intent: Intent, target: Target, situation: Situation) -> Invalid:
    if target.is_pronoun or target.hints:
        return Invalid(
            "no_such_task", "I don't know which task you mean." if situation.tasks else "Nothing is scheduled."
        )
    detail = f"I can't find {quoted(target.said)} among your tasks."
    near = soonest_first(similar_tasks(target, situation.tasks, situation.timezone, situation.now))[:3]
    if not near or not isinstance(intent, TaskChange) or len(intent.targets) > 1:
        hint = 'Say "list my tasks" to see them.' if situation.tasks else "Nothing is scheduled."
        return Invalid("no_such_task", f"{detail} {hint}")
    question = ask_which_task(intent, near, situation.times)
    return Question("no_such_task", f"{detail} {question.detail}", question.question)
