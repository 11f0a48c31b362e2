"""What must be settled before a new task is made."""

from datetime import timedelta

from msgspec.structs import replace

from tickler.errors import Invalid
from tickler.language.confirmations import task_title
from tickler.language.phrases.facts import Clocks
from tickler.language.sentences.dialogue.fired_reminders import snooze
from tickler.language.sentences.dialogue.questions import (
    ask_for_text,
    ask_to_repeat_task,
    ask_to_run,
    ask_to_schedule,
    check_time,
)
from tickler.language.sentences.dialogue.references import find_meant
from tickler.language.sentences.dialogue.situation import Situation
from tickler.language.sentences.intents import (
    ChatMessage,
    Intent,
    NewTask,
    SignalAnswer,
)
from tickler.language.sentences.managing.short_replies import read_excuse
from tickler.language.sentences.text.commands import seeming_command
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.language.sentences.text.time_split import DAY_KINDS, without_hour
from tickler.language.sentences.text.verbs import CHANGING, ERRAND
from tickler.records.task import Task

_MOST_TIMES = 4


def resolve_new_tasks(task: NewTask, situation: Situation) -> tuple[Intent, ...]:
    """A one-shot has one time, so "tomorrow at 9am and 3pm" makes two."""
    times = _each_time(task.when) if task.certainty == "sure" and not (task.readings or "name" in task.options) else []
    if times and _share_a_day(times, situation):
        steps = tuple(resolve_new_task(replace(task, when=when), situation) for when in times)
        if all(isinstance(step, NewTask) for step in steps):
            return steps
    return (resolve_new_task(task, situation),)


def _share_a_day(times: list[str], situation: Situation) -> bool:
    """At noon on a Friday, "Friday at 9am" and "Friday at 6pm" are a week apart."""
    dues = []
    for when in times:
        schedule = situation.sentence(when).try_schedule(when)
        if isinstance(schedule, Invalid):
            if schedule.code == "in_the_past":
                raise schedule
            return False
        dues.append(schedule.anchor)
    if max(dues) - min(dues) > timedelta(days=1):
        raise Invalid("not_understood", "One of those hours has passed today. Give the date, or leave that hour out.")
    return True


def _each_time(when: str) -> list[str]:
    parsed = parse_phrase(when)
    clocks = parsed.facts.get(Clocks) if parsed and not parsed.recurring and parsed.facts.kinds() & DAY_KINDS else None
    if not clocks or not 1 < len(clocks.each) <= _MOST_TIMES or not (day := without_hour(when)):
        return []
    if any(clock.form == "bare" for clock in clocks.each):
        return []  # in "at 8 and 9pm", the first hour needs the second's "pm"
    return [f"{day} at {when[slice(*clock.place)]}" for clock in clocks.each]


def resolve_new_task(task: NewTask, situation: Situation) -> Intent:
    fired = situation.just_fired
    if (
        task.needs_time
        and fired
        and fired.status == "open"
        and (excuse := read_excuse(situation.sentence(situation.message)))
    ):
        return snooze(excuse, fired, situation)  # "in a meeting until 11, remind me then"
    if (
        (task.may_be_snooze or not task.job)
        and fired
        and fired.status == "open"
        and not task.needs_time
        and not task.options
    ):
        parsed = parse_phrase(task.when)
        if parsed and not parsed.recurring:  # "remind me in 10 minutes", as a reminder comes
            return snooze(SignalAnswer("snooze", task.when), fired, situation)
    if task.may_mean and not task.needs_time:
        meant = [one for one in find_meant(task.may_mean, situation) if task.job.lower() not in one.job.text.lower()]
        if meant and situation.sentence(task.job).match(f"{CHANGING} | cancel | stop"):
            return _hand_over(meant[0], situation)
        if meant:
            raise ask_to_repeat_task(task, meant, situation.times)
    if situation.interactive and task.kind == "prompt" and _is_an_errand(task, situation):
        task = replace(task, kind="reminder", options={}, link="to")
    if task.certainty != "sure" and situation.interactive:
        raise ask_to_schedule(task, situation.message if situation.has_model else "")
    if task.certainty == "unlikely":
        return ChatMessage(situation.message)
    check_time(task, situation.timezone, situation.now)
    if situation.interactive and task.asks_for_text:
        raise ask_for_text(task)
    if situation.interactive and task.kind == "prompt" and (command := seeming_command(task.job)):
        options = {name: value for name, value in task.options.items() if name not in ("context", "memory")}
        raise ask_to_run(replace(task, kind="command", job=command, options=options))
    return task


def _hand_over(task: Task, situation: Situation) -> Intent:
    """For words that seem to change a task, in a way that could not be read."""
    if situation.has_model:
        return ChatMessage(situation.message)
    detail = f'That seems to be about {task_title(task)}, but was not understood. Try "move {task.id} to 5pm".'
    raise Invalid("not_understood", detail)


def _is_an_errand(task: NewTask, situation: Situation) -> bool:
    """ "Call Mum every Sunday at 5pm" is for the person to do."""
    job = situation.sentence(task.job)
    return (
        bool(job.match(ERRAND))
        and not job.search(r"me | <url> | <code> | (. | ! | \?) _ _")
        and "name" not in task.options
    )
