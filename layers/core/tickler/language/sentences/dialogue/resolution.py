"""Checks an intent against the session: finds the tasks or the signal that it means, or asks what is missing."""

from datetime import datetime

from msgspec.structs import replace

from tickler.errors import Invalid
from tickler.language.phrases.facts import FromNow
from tickler.language.sentences.creating.new_tasks import read_timeless_order
from tickler.language.sentences.dialogue.fired_reminders import (
    DEFAULT_SNOOZE,
    as_signal_answer,
    is_waiting,
    signal_reported,
    signals_named,
    snooze,
)
from tickler.language.sentences.dialogue.fitting import fit_change
from tickler.language.sentences.dialogue.new_jobs import as_new_number, fit_new_job
from tickler.language.sentences.dialogue.new_tasks import resolve_new_task, resolve_new_tasks
from tickler.language.sentences.dialogue.questions import (
    ask_for_new_time,
    ask_to_cancel,
)
from tickler.language.sentences.dialogue.references import find_meant, no_such_task, pick_tasks
from tickler.language.sentences.dialogue.single_moves import single_move, with_its_skip
from tickler.language.sentences.dialogue.situation import Situation
from tickler.language.sentences.dialogue.skips import skip_each, skip_of_hours
from tickler.language.sentences.dialogue.task_search import (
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
from tickler.language.sentences.text.courtesy import without_courtesy
from tickler.language.sentences.text.sentence import parse_phrase

_VERBS = {"done": "mark as done", "snooze": "snooze"}


def resolve(intent: Intent, situation: Situation) -> tuple[Intent, ...]:
    """What to do, with every task and signal named by its id. A `ChatMessage` if it is for the model."""
    match intent:
        case ChatMessage(text) if situation.interactive and not situation.has_model:
            order = read_timeless_order(situation.sentence(without_courtesy(text)))
            return (resolve_new_task(order, situation) if order else intent,)
        case NewTask(replaces=datetime()):
            return _with_skip(intent, situation)
        case NewTask():
            return resolve_new_tasks(intent, situation)
        case TaskChange(otherwise=NewTask() as task) if not find_meant(intent.targets[0], situation):
            return (resolve_new_task(task, situation),)
        case TaskChange():
            return _resolve_change(intent, situation)
        case TaskQuery():
            return (_resolve_query(intent, situation),)
        case SignalAnswer():
            return _resolve_answer(intent, situation)
    return (intent,)


def _resolve_query(query: TaskQuery, situation: Situation) -> Intent:
    target = query.target
    found = list(situation.tasks) if target.is_everything else find_meant(target, situation)
    if situation.interactive and target.is_everything and target.noun == "reminder":
        found = [task for task in found if task.job.kind == "reminder"] or found
    if not found and target.several and len(target.words) > 1 and not (target.when or query.may_be_chat):
        found = similar_tasks(target, situation.tasks, situation.timezone, situation.now)  # "none" could be false
    if not found and query.may_be_chat and situation.has_model:
        return ChatMessage(situation.message)
    if not found and (target.ids or (target.words and not target.several and not signals_named(target, situation))):
        raise no_such_task(query, target, situation)
    ordered = found if target.is_everything else soonest_first(found)
    if target.when:
        ordered.sort(key=lambda task: times_in(task, target.when, situation.timezone, situation.now))
    return replace(query, found=tuple(task.id for task in ordered))


def _resolve_change(change: TaskChange, situation: Situation) -> tuple[Intent, ...]:
    first = change.targets[0]
    change = replace(change, day=change.day or first.when)
    one_task = len(change.targets) == 1 and not (
        first.several or first.ids or first.position or first.upcoming or change.days
    )
    if one_task and (answer := as_signal_answer(change, situation)):
        return (answer,)
    if first.ids and all(task_id.startswith("task-") for task_id in first.ids):
        ids = [task_id for target in change.targets for task_id in target.ids]
        chosen = [task for task_id in ids for task in situation.tasks if task.id == task_id]
        if len(chosen) < len(ids):  # the action knows best what to say of one that has ended
            return tuple(replace(change, targets=(Target(ids=(task_id,)),)) for task_id in ids)
    elif first.is_everything and change.verb == "cancel":
        return _cancel_everything(change, situation)
    else:
        picked = [pick_tasks(change, target, situation) for target in change.targets]
        if not all(picked):
            return (ChatMessage(situation.message),)
        chosen = list({task.id: task for tasks in picked for task in tasks}.values())
    if len(chosen) == 1:
        change = as_new_number(change, chosen[0], situation)
    if change.verb in ("reword", "append", "substitute"):
        jobs = [(fit_new_job(change, task, situation), task) for task in chosen]
        fitted = tuple(fit_change(job, task, situation.times) for job, task in jobs if job)
        return fitted if len(fitted) == len(jobs) else (ChatMessage(situation.message),)
    if change.verb == "move" and not change.phrase:
        raise ask_for_new_time(change, chosen[0])
    if change.verb == "move" and len(chosen) == 1 and (copy := single_move(change, chosen[0], situation.times)):
        return _with_skip(copy, situation)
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


def _with_skip(copy: NewTask, situation: Situation) -> tuple[Intent, ...]:
    task = next((task for task in situation.tasks if task.id == copy.copy_of), None)
    return with_its_skip(copy, task, situation.times) if task else (copy,)


def _cancel_everything(change: TaskChange, situation: Situation) -> tuple[Intent, ...]:
    tasks = list(situation.tasks)
    reminders = [task for task in tasks if task.job.kind == "reminder"]
    meant = reminders if change.targets[0].noun == "reminder" else tasks
    if situation.interactive and (len(tasks) > 1 or meant != tasks):
        raise ask_to_cancel(change, meant, tasks if meant != tasks else [], situation.times)
    return (change,)


def _resolve_answer(answer: SignalAnswer, situation: Situation) -> tuple[Intent, ...]:
    if answer.signal_id:
        return (answer,)
    target, fired = answer.target, situation.just_fired
    if answer.only_a_time and not (fired and fired.is_reminder and (situation.is_a_reply or is_waiting(fired))):
        return (ChatMessage(situation.message),)
    if answer.verb == "done" and answer.may_be_chat:
        reported = signal_reported(answer, situation)
        return (replace(answer, signal_id=reported.id) if reported else ChatMessage(situation.message),)
    signals = signals_named(target, situation)
    if answer.may_be_chat and not any(map(is_waiting, signals)):
        return (ChatMessage(situation.message),)
    unanswered = [one for one in signals if one.status == "open"]
    if target.several and unanswered:
        return tuple(replace(answer, signal_id=one.id) for one in unanswered)
    if target.is_pronoun and (situation.is_a_reply or (fired and (answer.verb == "snooze" or is_waiting(fired)))):
        signal = fired
    else:
        signal = next(iter(unanswered or [one for one in signals if is_waiting(one)]), None)
    if signal:
        return (snooze(answer, signal, situation) if answer.verb == "snooze" else replace(answer, signal_id=signal.id),)
    if answer.verb == "snooze" and find_meant(target, situation):
        return _resolve_change(_as_delay(answer, situation), situation)
    if answer.verb == "snooze" and signals:
        return (snooze(answer, signals[0], situation),)
    if answer.verb == "done" and (early := _done_early(target, situation)):
        return _resolve_change(early, situation)
    if situation.has_model and answer.verb == "done":
        return (ChatMessage(situation.message),)
    detail = f"No reminder is waiting for an answer, so there is nothing to {_VERBS[answer.verb]}."
    raise Invalid("no_such_task", detail)


def _done_early(target: Target, situation: Situation) -> TaskChange | None:
    """A one-shot reminder that is done need not fire. "I'm done with" a series may mean for good, so it asks."""
    meant = find_meant(target, situation) if target.words else []
    if len(meant) != 1:
        return None
    cancel = TaskChange("cancel", (Target(ids=(meant[0].id,)),), may_be_once=True)
    if meant[0].schedule.type == "once":
        return cancel if meant[0].job.kind == "reminder" else None
    return cancel if situation.interactive and situation.sentence(situation.message).search("done with") else None


def _as_delay(answer: SignalAnswer, situation: Situation) -> TaskChange:
    """Snoozing a task that has not fired puts it off."""
    when = answer.when or DEFAULT_SNOOZE
    if any(task.schedule.type != "once" for task in find_meant(answer.target, situation)):
        return TaskChange("pause", (answer.target,), when)
    parsed = parse_phrase(when)
    is_a_length = parsed is not None and parsed.facts.kinds() == {FromNow}
    return TaskChange("move", (answer.target,), f"{when.removeprefix('in ')} later" if is_a_length else when)
