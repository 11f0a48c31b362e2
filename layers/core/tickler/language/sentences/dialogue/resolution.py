"""Checks an intent against the session: finds the tasks or the signal that it means, or asks what is missing."""

import dataclasses
from calendar import day_name
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from tickler.errors import Invalid, quoted
from tickler.language.confirmations import task_title
from tickler.language.local_times import LocalTimes
from tickler.language.phrases.facts import Clocks, Date, Days, Except, FromNow, Period, Relative, Weekday
from tickler.language.sentences.dialogue.questions import (
    Question,
    ask_for_new_time,
    ask_to_cancel,
    ask_to_schedule,
    ask_which_task,
    check_time,
)
from tickler.language.sentences.dialogue.skips import skip_each, skip_of_hours
from tickler.language.sentences.dialogue.task_search import (
    ALARM_WORDS,
    find_tasks,
    fits_pattern,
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
from tickler.language.sentences.text.commands import command_in
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.language.sentences.text.time_split import HOUR_ONLY
from tickler.records.signal import Signal
from tickler.records.task import Task
from tickler.schedules import next_after, to_wall, upcoming

DEFAULT_SNOOZE = "in 10 minutes"
_WEEK = 7
_TIMES_COMPARED = 30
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
    if not task.job and fired and fired.status == "open" and not task.needs_time and not task.options:
        parsed = parse_phrase(task.when)
        if parsed and not parsed.recurring:  # "remind me in 10 minutes", as a reminder comes
            return SignalAnswer("snooze", task.when, signal_id=fired.id)
    if task.certainty != "sure" and situation.interactive:
        raise ask_to_schedule(task, situation.message if situation.has_model else "")
    if task.certainty == "unlikely":
        return ChatMessage(situation.message)
    check_time(task, situation.timezone, situation.now)
    return task


def _resolve_query(query: TaskQuery, situation: Situation) -> Intent:
    target = query.target
    found = list(situation.tasks) if target.is_everything else _find(target, situation)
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
    one_task = len(change.targets) == 1 and not (first.several or first.ids or first.position or first.upcoming)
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
    if change.verb in ("reword", "append") and not _can_reword(change, chosen[0]) and situation.has_model:
        return (ChatMessage(situation.message),)
    if change.verb == "append" and not _can_reword(change, chosen[0]):
        raise Invalid("not_understood", f'Give all of the new text, as in "Change {chosen[0].id} to say …".')
    if change.verb == "move" and not change.phrase:
        raise ask_for_new_time(change, chosen[0])
    if change.count:
        return tuple(step for task in chosen for step in skip_each(change, task))
    steps = [skip_of_hours(_fitted(change, task, situation), task, situation.times) for task in chosen]
    if situation.interactive and not change.confirmed and sum(step.verb == "cancel" for step in steps) > 1:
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
    wanted = {"pause": "active", "skip": "active", "resume": "paused"}.get(change.verb)
    found = [task for task in found if task.status == wanted] or found
    several = target.several or (target.is_pronoun and bool(situation.topic) and change.verb == "resume")
    if len(found) > 1 and not (several and change.verb not in ("reword", "append", "run")):
        talked_of = [task for task in found if (task.id,) == situation.topic and not target.words]
        if not talked_of:
            raise ask_which_task(change, found, situation.times)
        found = talked_of
    # "Cancel my subscription" asks for what the reminder says, and not for the reminder's end.
    says_so = found[0].job.kind == "reminder" and has_word(found[0].job.text, change.verb, situation.now)
    if change.may_be_chat and target.words and says_so:
        raise ask_which_task(change, found, situation.times)
    return found


def _can_reword(change: TaskChange, task: Task) -> bool:
    if change.verb == "append":
        return task.job.kind == "prompt"
    try:
        return task.job.kind != "command" or command_in(change.phrase, verb_needed=False) is not None
    except Invalid:
        return False


def _fitted(change: TaskChange, task: Task, situation: Situation) -> TaskChange:
    """The change for one task. "Cancel tomorrow's digest" is about one time of a series."""
    step = replace(change, targets=(Target(ids=(task.id,)),))
    day = change.day
    if change.verb == "edit" and " " in change.phrase and task.job.kind == "reminder":
        return replace(step, verb="reword", options={})  # "rename it to call Dr Lee" gives a text, and no name
    if task.schedule.type == "once":
        # "Stop the dentist reminder on Friday" names its day, and no end.
        stops = change.stops and times_in(task, change.phrase.removeprefix("until "), situation.timezone, situation.now)
        return replace(step, verb="cancel", phrase="") if stops else step
    if change.verb == "move" and (days := _days_left(change.phrase, task, situation.now)):
        return replace(step, phrase=days)
    if change.verb not in ("cancel", "pause", "move") or not _names_part_of(day, task, situation):
        return step
    parsed = parse_phrase(day)
    if change.verb != "move" and not change.phrase and parsed:
        if days := _days_left(f"except {day.removeprefix('on ')}", task, situation.now) if parsed.recurring else "":
            return replace(step, verb="move", phrase=days)
        if not parsed.recurring and not parsed.facts.kinds() <= HOUR_ONLY:
            return replace(step, verb="skip", phrase=day)
    detail = f"{task_title(task)} runs at other times too, and I can't {change.verb} only some of them."
    raise Invalid("not_understood", f"{detail} Leave out {quoted(day)} to {change.verb} them all, or skip a day.")


def _days_left(phrase: str, task: Task, now: datetime) -> str:
    """For "except weekends", the days that a task which repeats each week keeps."""
    parsed, schedule = parse_phrase(phrase), task.schedule
    excepted = parsed.facts.get(Except) if parsed and len(parsed.facts) == 1 else None
    if not excepted or excepted.numbers or excepted.months or schedule.type != "cron":
        return ""
    if schedule.value.split()[2:4] != ["*", "*"] or "#" in schedule.value or "L" in schedule.value:
        return ""
    endless = dataclasses.replace(schedule, start_at=None, until=None)
    dues = filter(None, (next_after(endless, now + timedelta(days)) for days in range(_WEEK + 1)))
    days = {to_wall(due, schedule.timezone).isoweekday() for due in dues} - excepted.weekdays
    return f"every {', '.join(day_name[day - 1] for day in sorted(days))}" if days else ""


def _names_part_of(when: str, task: Task, situation: Situation) -> bool:
    """Whether a series has times that `when` leaves out. "The Friday report" may be all of a weekly task."""
    if not (parsed := parse_phrase(when)):
        return False
    weekday = parsed.facts.get(Weekday)
    if not parsed.recurring and (parsed.facts.kinds() & {Relative, Date, Period} or (weekday and weekday.which)):
        return True
    if task.schedule.type == "interval":
        return bool(parsed.facts.kinds() & {Clocks, Days, Weekday})
    times = upcoming(task.schedule, situation.now, _TIMES_COMPARED)
    return not all(fits_pattern(parsed.facts, to_wall(due, situation.timezone)) for due in times)


def _as_signal_answer(change: TaskChange, situation: Situation) -> Intent | None:
    """ "Move it to 8" and "cancel the dentist reminder", about a one-shot that has fired or is snoozed."""
    target = change.targets[0]
    if target.is_pronoun:
        fired = situation.just_fired
    else:
        waiting = [one for one in _signals_named(target, situation) if _is_waiting(one)]
        fired = waiting[0] if waiting and not target.when and not _find(target, situation) else None
    if not fired or any(task.id == fired.task_id and task.next_time for task in situation.tasks):
        return None
    if change.verb in ("cancel", "skip") and _is_waiting(fired):
        return SignalAnswer("done", signal_id=fired.id)
    if change.verb != "move" or change.phrase.endswith("earlier"):
        return None
    length = change.phrase.removesuffix(" later")
    if length == change.phrase:
        return _snooze(SignalAnswer("snooze", change.phrase), fired)
    start = to_wall(fired.snoozed_until, situation.timezone) if fired.snoozed_until and _is_waiting(fired) else None
    return _snooze(SignalAnswer("snooze", f"{length} after {start:%Y-%m-%d %H:%M}" if start else f"in {length}"), fired)


def _resolve_answer(answer: SignalAnswer, situation: Situation) -> tuple[Intent, ...]:
    if answer.signal_id:
        return (answer,)
    target, fired = answer.target, situation.just_fired
    signals = _signals_named(target, situation)
    unanswered = [one for one in signals if one.status == "open"]
    if target.several and unanswered:
        return tuple(replace(answer, signal_id=one.id) for one in unanswered)
    if target.is_pronoun and (situation.is_a_reply or (fired and (answer.verb == "snooze" or _is_waiting(fired)))):
        signal = fired
    else:
        signal = next(iter(unanswered or [one for one in signals if _is_waiting(one)]), None)
    if signal:
        return (_snooze(answer, signal) if answer.verb == "snooze" else replace(answer, signal_id=signal.id),)
    if answer.verb == "snooze" and _find(target, situation):
        return _resolve_change(_as_delay(answer, situation), situation)
    if answer.verb == "snooze" and signals:
        return (_snooze(answer, signals[0]),)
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


def _snooze(answer: SignalAnswer, signal: Signal) -> Intent:
    """A reminder that has been answered cannot be snoozed, so it is asked for anew."""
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
    if target.is_pronoun:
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
