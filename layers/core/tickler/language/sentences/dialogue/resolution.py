"""Checks an intent against the session: finds the tasks or the signal that it means, or asks what is missing."""

import re
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from tickler.errors import Invalid, quoted
from tickler.language.local_times import LocalTimes
from tickler.language.phrases.facts import FromNow
from tickler.language.phrases.words import PARTS_OF_DAY
from tickler.language.sentences.creating.new_tasks import read_timeless_order
from tickler.language.sentences.dialogue.fitting import fit_change
from tickler.language.sentences.dialogue.questions import (
    Question,
    ask_for_new_time,
    ask_to_cancel,
    ask_to_repeat_task,
    ask_to_replace_job,
    ask_to_schedule,
    ask_which_task,
    check_time,
)
from tickler.language.sentences.dialogue.skips import skip_each, skip_of_hours
from tickler.language.sentences.dialogue.task_search import (
    ALARM_WORDS,
    find_tasks,
    has_word,
    similar_tasks,
    soonest_first,
    times_in,
)
from tickler.language.sentences.intents import (
    ChatMessage,
    Intent,
    NewTask,
    SignalAnswer,
    Target,
    TaskChange,
    TaskQuery,
)
from tickler.language.sentences.managing.targets import names_a_task
from tickler.language.sentences.text.commands import command_in
from tickler.language.sentences.text.corrections import with_hour_after
from tickler.language.sentences.text.courtesy import without_courtesy
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.verbs import ERRAND
from tickler.records.signal import Signal
from tickler.records.task import Task
from tickler.schedules import to_wall

DEFAULT_SNOOZE = "in 10 minutes"
_FOR_GOOD = "from now on | going forward | always | permanently | in the? future"
_VERBS = {"done": "mark as done", "snooze": "snooze"}


class Situation(NamedTuple):
    """What a message is said in."""

    message: str
    timezone: str
    now: datetime
    interactive: bool = False
    has_model: bool = False
    tasks: tuple[Task, ...] = ()
    """The live ones."""
    signals: tuple[Signal, ...] = ()
    """Those that "done" may mean, newest first."""
    topic: tuple[str, ...] = ()
    """The tasks that "it" or "them" means."""
    just_fired: Signal | None = None
    """The signal that "it" means, if it is newer than anything said."""
    is_a_reply: bool = False
    """It replies to a message about `topic`, so "it" can mean nothing else."""
    listed: tuple[str, ...] = ()

    @property
    def times(self) -> LocalTimes:
        return LocalTimes(self.now, self.timezone)


def resolve(intent: Intent, situation: Situation) -> tuple[Intent, ...]:
    """What to do, with every task and signal named by its id. A `ChatMessage` if it is for the model."""
    match intent:
        case ChatMessage(text) if situation.interactive and not situation.has_model:
            order = read_timeless_order(Sentence(without_courtesy(text), situation.timezone, situation.now))
            return (_resolve_new_task(order, situation) if order else intent,)
        case NewTask():
            return (_resolve_new_task(intent, situation),)
        case TaskChange(otherwise=NewTask() as task) if not _find(intent.targets[0], situation):
            return (_resolve_new_task(task, situation),)
        case TaskChange():
            return _resolve_change(intent, situation)
        case TaskQuery():
            return (_resolve_query(intent, situation),)
        case SignalAnswer():
            return _resolve_answer(intent, situation)
    return (intent,)


def _resolve_new_task(task: NewTask, situation: Situation) -> Intent:
    fired = situation.just_fired
    if (
        (task.may_be_snooze or not task.job)
        and fired
        and fired.status == "open"
        and not task.needs_time
        and not task.options
    ):
        parsed = parse_phrase(task.when)
        if parsed and not parsed.recurring:  # "remind me in 10 minutes", as a reminder comes
            return _snooze(SignalAnswer("snooze", task.when), fired, situation)
    if task.may_mean and not task.needs_time:
        meant = [one for one in _find(task.may_mean, situation) if task.job.lower() not in one.job.text.lower()]
        if meant:
            raise ask_to_repeat_task(task, meant, situation.times)
    if situation.interactive and task.kind == "prompt" and _is_an_errand(task, situation):
        task = replace(task, kind="reminder", options={}, link="to")
    if task.certainty != "sure" and situation.interactive:
        raise ask_to_schedule(task, situation.message if situation.has_model else "")
    if task.certainty == "unlikely":
        return ChatMessage(situation.message)
    check_time(task, situation.timezone, situation.now)
    return task


def _is_an_errand(task: NewTask, situation: Situation) -> bool:
    """ "Call Mum every Sunday at 5pm" is for the person to do."""
    job = Sentence(task.job, situation.timezone, situation.now)
    return bool(job.match(ERRAND)) and not job.search("me | <url> | <code>") and "name" not in task.options


def _resolve_query(query: TaskQuery, situation: Situation) -> Intent:
    target = query.target
    found = list(situation.tasks) if target.is_everything else _find(target, situation)
    if situation.interactive and target.is_everything and target.noun == "reminder":
        found = [task for task in found if task.job.kind == "reminder"] or found
    if not found and query.may_be_chat and situation.has_model:
        return ChatMessage(situation.message)
    if not found and (target.ids or (target.words and not target.several and not _signals_named(target, situation))):
        raise _no_such_task(query, target, situation)
    ordered = found if target.is_everything else soonest_first(found)
    if target.when:
        ordered.sort(key=lambda task: times_in(task, target.when, situation.timezone, situation.now))
    return replace(query, found=tuple(task.id for task in ordered))


def _find(target: Target, situation: Situation) -> list[Task]:
    if target.position:
        listed = target.among or situation.listed or (situation.topic if target.position < 0 else ())
        chosen = listed[target.position - (target.position > 0) :][:1] if abs(target.position) <= len(listed) else ()
        return [task for task in situation.tasks if task.id in chosen]
    if target.is_pronoun:
        return [task for task in situation.tasks if task.id in situation.topic]
    return find_tasks(target, situation.tasks, situation.timezone, situation.now)


def _resolve_change(change: TaskChange, situation: Situation) -> tuple[Intent, ...]:
    first = change.targets[0]
    change = replace(change, day=change.day or first.when)
    one_task = len(change.targets) == 1 and not (
        first.several or first.ids or first.position or first.upcoming or change.days
    )
    if one_task and (answer := _as_signal_answer(change, situation)):
        return (answer,)
    if first.ids and all(task_id.startswith("task-") for task_id in first.ids):
        ids = [task_id for target in change.targets for task_id in target.ids]
        chosen = [task for task_id in ids for task in situation.tasks if task.id == task_id]
        if len(chosen) < len(ids):  # the action knows best what to say of one that has ended
            return tuple(replace(change, targets=(Target(ids=(task_id,)),)) for task_id in ids)
    elif first.is_everything and change.verb == "cancel":
        return _cancel_everything(change, situation)
    else:
        picked = [_pick(change, target, situation) for target in change.targets]
        if not all(picked):
            return (ChatMessage(situation.message),)
        chosen = list({task.id: task for tasks in picked for task in tasks}.values())
    if change.verb in ("reword", "append") and _leaves_job_to_model(change, chosen[0], situation):
        return (ChatMessage(situation.message),)
    if change.verb == "move" and not change.phrase:
        raise ask_for_new_time(change, chosen[0])
    if change.count:
        return tuple(step for task in chosen for step in skip_each(change, task))
    changes = [replace(change, phrase=day, days=()) for day in change.days] or [change]
    steps = [
        skip_of_hours(fit_change(one, task, situation.times), task, situation.times)
        for task in chosen
        for one in changes
    ]
    cancelled = sum(step.verb == "cancel" for step in steps)
    in_doubt = cancelled and change.may_be_once and chosen[0].schedule.type != "once"
    sweeping = len(chosen) > 1 and (cancelled or (change.verb == "cancel" and first.several))
    if situation.interactive and not change.confirmed and (sweeping or in_doubt):
        raise ask_to_cancel(change, chosen, [], situation.times)
    return tuple(steps)


def _cancel_everything(change: TaskChange, situation: Situation) -> tuple[Intent, ...]:
    tasks = list(situation.tasks)
    reminders = [task for task in tasks if task.job.kind == "reminder"]
    meant = reminders if change.targets[0].noun == "reminder" else tasks
    if situation.interactive and (len(tasks) > 1 or meant != tasks):
        raise ask_to_cancel(change, meant, tasks if meant != tasks else [], situation.times)
    return (change,)


def _pick(change: TaskChange, target: Target, situation: Situation) -> list[Task]:
    """The tasks that one target means. Empty if the message is for the model."""
    found = _find(target, situation)
    _check_found(change, target, found, situation)
    if target.is_pronoun and not found and not situation.topic:
        if situation.has_model:
            return []
        found = list(situation.tasks)
        if len(found) == 1:
            raise ask_which_task(change, found, situation.times)
    if not found:
        if target.among or (change.may_be_chat and situation.has_model and not target.is_pronoun):
            return []
        raise _no_such_task(change, target, situation)
    wanted = {"pause": "active", "skip": "active", "resume": "paused"}.get(change.verb, target.when and "active")
    found = [task for task in found if task.status == wanted] or found
    several = target.several or (target.is_pronoun and bool(situation.topic) and change.verb == "resume")
    if len(found) > 1 and not (several and change.verb not in ("reword", "append", "run")):
        talked_of = [task for task in found if (task.id,) == situation.topic and not target.words]
        if not talked_of or (target.when and not target.noun) or target.said.lower().startswith(("a ", "an ")):
            raise ask_which_task(change, found, situation.times)
        found = talked_of
    # "Cancel my subscription" asks for what the reminder says, and not for the reminder's end.
    says_so = found[0].job.kind == "reminder" and has_word(found[0].job.text, change.verb, situation.now)
    if change.may_be_chat and target.words and says_so:
        raise ask_which_task(change, found, situation.times)
    if situation.interactive and len(found) == 1 and _may_be_the_thing(change, target, found[0], situation.now):
        raise ask_which_task(change, found, situation.times)
    return found


def _check_found(change: TaskChange, target: Target, found: list[Task], situation: Situation) -> None:
    """An exception that matches nothing would keep nothing, and a remark may not be about what "it" was."""
    for kept in target.excepted:
        if not _find(kept, situation):
            raise Invalid("no_such_task", f"I can't find {quoted(kept.said)} among your tasks, so I changed nothing.")
    talked_of = [task for task in situation.tasks if (task.id,) == situation.topic and task not in found]
    if target.hints and talked_of and (found or not situation.has_model):
        raise ask_which_task(change, found + talked_of, situation.times)


def _may_be_the_thing(change: TaskChange, target: Target, task: Task, now: datetime) -> bool:
    """ "Cancel my flight" and "delete the photos" may be about what a task mentions, and not about the task."""
    if change.verb not in ("cancel", "run") or target.noun or target.among or not target.words:
        return False
    said = target.said.lower()
    if said.startswith("my ") and said.removesuffix("s").endswith(("email", "message")):
        return True
    if names_a_task(target) or (task.job.name and task.job.name in ("-".join(target.words), said)):
        return False
    if all(word in PARTS_OF_DAY for word in target.words):  # "clear my morning"
        return True
    if task.job.kind == "reminder":
        return change.verb == "run" or said.startswith("my ")
    first_word = re.search(r"[^\W\d_]{3,}", task.job.text.removeprefix("./bin/"))
    called = f"{task.job.name or ''} {first_word[0] if first_word else ''}"
    return not any(has_word(called, word, now) for word in target.words)


def _leaves_job_to_model(change: TaskChange, task: Task, situation: Situation) -> bool:
    """Whether a model must work out the new job. With no model, it asks or refuses."""
    in_doubt = change.may_be_partial and task.job.kind == "prompt" and not change.confirmed
    if situation.has_model:
        return in_doubt or not _can_reword(change, task)
    if change.verb == "append" and not _can_reword(change, task):
        raise Invalid("not_understood", f'Give all of the new text, as in "Change {task.id} to say …".')
    if in_doubt and situation.interactive:
        raise ask_to_replace_job(change, task)
    return False


def _can_reword(change: TaskChange, task: Task) -> bool:
    if change.verb == "append":
        return task.job.kind == "prompt"
    try:
        return task.job.kind != "command" or command_in(change.phrase, verb_needed=False) is not None
    except Invalid:
        return False


def _as_signal_answer(change: TaskChange, situation: Situation) -> Intent | None:
    """ "Move it to 8" and "cancel the dentist reminder", about a one-shot that has fired or is snoozed."""
    target = change.targets[0]
    if target.is_pronoun:
        fired = situation.just_fired
    else:
        waiting = [one for one in _signals_named(target, situation) if _is_waiting(one)]
        fired = waiting[0] if waiting and not target.when and not _find(target, situation) else None
    repeats = fired and any(task.id == fired.task_id and task.next_time for task in situation.tasks)
    if not fired or (repeats and not _puts_off_one_time(change, fired, situation)):
        return None
    if change.verb in ("cancel", "skip") and _is_waiting(fired):
        return SignalAnswer("done", signal_id=fired.id)
    if change.verb != "move" or change.phrase.endswith("earlier"):
        return None
    length = change.phrase.removesuffix(" later")
    if length == change.phrase:
        return _snooze(SignalAnswer("snooze", change.phrase), fired, situation)
    start = to_wall(fired.snoozed_until, situation.timezone) if fired.snoozed_until and _is_waiting(fired) else None
    when = f"{length} after {start:%Y-%m-%d %H:%M}" if start else f"in {length}"
    return _snooze(SignalAnswer("snooze", when), fired, situation)


def _puts_off_one_time(change: TaskChange, fired: Signal, situation: Situation) -> bool:
    """Just after a series' reminder, "push it to 6pm" is a snooze, and "change it to 6pm" is about the series."""
    parsed, said = parse_phrase(change.phrase), Sentence(situation.message, situation.timezone, situation.now)
    if change.verb != "move" or not _is_waiting(fired) or not parsed or parsed.recurring or said.search(_FOR_GOOD):
        return False
    return fired.snoozed_until is not None or not said.search("change | make | set | switch")


def _resolve_answer(answer: SignalAnswer, situation: Situation) -> tuple[Intent, ...]:
    if answer.signal_id:
        return (answer,)
    target, fired = answer.target, situation.just_fired
    if answer.only_a_time and not (fired and fired.is_reminder and (situation.is_a_reply or fired.status == "open")):
        return (ChatMessage(situation.message),)
    signals = _signals_named(target, situation)
    if answer.may_be_chat and not any(map(_is_waiting, signals)):
        return (ChatMessage(situation.message),)
    unanswered = [one for one in signals if one.status == "open"]
    if target.several and unanswered:
        return tuple(replace(answer, signal_id=one.id) for one in unanswered)
    if target.is_pronoun and (situation.is_a_reply or (fired and (answer.verb == "snooze" or _is_waiting(fired)))):
        signal = fired
    else:
        signal = next(iter(unanswered or [one for one in signals if _is_waiting(one)]), None)
    if signal:
        return (
            _snooze(answer, signal, situation) if answer.verb == "snooze" else replace(answer, signal_id=signal.id),
        )
    if answer.verb == "snooze" and _find(target, situation):
        return _resolve_change(_as_delay(answer, situation), situation)
    if answer.verb == "snooze" and signals:
        return (_snooze(answer, signals[0], situation),)
    if situation.has_model and answer.verb == "done":
        return (ChatMessage(situation.message),)
    detail = f"No reminder is waiting for an answer, so there is nothing to {_VERBS[answer.verb]}."
    raise Invalid("no_such_task", detail)


def _signals_named(target: Target, situation: Situation) -> list[Signal]:
    words = [*target.words, *(["timer"] if target.noun == "timer" else [])]
    named = [one for one in situation.signals if all(has_word(one.text, word, situation.now) for word in words)]
    if target.noun == "alarm":
        named = [one for one in named if one.text.lower().startswith(ALARM_WORDS)]
    return [one for one in named if not target.ids or one.task_id in target.ids]


def _is_waiting(signal: Signal) -> bool:
    return signal.status == "open" or signal.repeat_pending


def _snooze(answer: SignalAnswer, signal: Signal, situation: Situation) -> Intent:
    """A reminder that has been answered cannot be snoozed, so it is asked for anew."""
    answer = replace(answer, when=with_hour_after(answer.when, to_wall(situation.now, situation.timezone).hour))
    if _is_waiting(signal) or not signal.is_reminder:
        return replace(answer, signal_id=signal.id)
    return NewTask("reminder", signal.text, answer.when or DEFAULT_SNOOZE)


def _as_delay(answer: SignalAnswer, situation: Situation) -> TaskChange:
    """Snoozing a task that has not fired puts it off."""
    when = answer.when or DEFAULT_SNOOZE
    if any(task.schedule.type != "once" for task in _find(answer.target, situation)):
        return TaskChange("pause", (answer.target,), when)
    parsed = parse_phrase(when)
    is_a_length = parsed is not None and parsed.facts.kinds() == {FromNow}
    return TaskChange("move", (answer.target,), f"{when.removeprefix('in ')} later" if is_a_length else when)


def _no_such_task(intent: Intent, target: Target, situation: Situation) -> Invalid:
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
