"""Questions that Tickler asks back, when a request has no time, two readings, or needs a person's word."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from tickler.errors import Invalid, quoted
from tickler.language.confirmations import count_of, task_line, task_title, when_due
from tickler.language.local_times import LocalTimes
from tickler.language.phrases import read_when
from tickler.language.phrases.facts import Clocks, Days, Recurs
from tickler.language.sentences.intents import Intent, NewTask, SignalAnswer, Target, TaskChange, ZoneChange
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.records.task import Task
from tickler.schedules import to_wall

_MOST_CHOICES = 6
_MOST_LISTED = 20
_LABEL_CHARACTERS = 32


class Choice(Struct, frozen=True):
    label: str
    """For a button."""
    text: str
    """The message that picks it."""
    effect: Literal["time", "tasks", "yes", "no", "chat"]
    task_ids: tuple[str, ...] = ()


class OpenQuestion(Struct, frozen=True):
    about: Literal["time", "task", "consent", "text"]
    intent: Intent
    """The request so far, which an answer in other words than a choice's may complete."""
    choices: tuple[Choice, ...] = ()
    task_ids: tuple[str, ...] = ()
    """All that matched, which may be more than the choices."""
    message: str = ""
    """The user's own words, if a choice hands them to the model."""


NO = Choice("No", "no", "no")


class Question(Invalid):
    """A refusal that the next message can answer."""

    def __init__(self, code: str, detail: str, question: OpenQuestion, **extra: Any) -> None:
        choices = [{"label": choice.label, "text": choice.text} for choice in question.choices]
        super().__init__(code, detail, choices=choices, **extra)
        self.question = question


def check_time(task: NewTask, timezone: str, now: datetime) -> None:
    """Raises a `Question` unless the task has one time that can be read."""
    if task.needs_time or not task.when:
        raise _ask_for_time(task, _readable(task.readings, timezone, now))
    if task.readings and (candidates := _readable(task.readings, timezone, now)):
        reason = f"{quoted(task.doubt)} could be part of the time or of the job. " if task.doubt else ""
        raise ask_which_time(task, candidates, reason)
    try:
        read_when(task.when, timezone=timezone, now=now)
    except Invalid as refusal:
        if refusal.code == "ambiguous":
            raise ask_which_time(task, refusal.extra["candidates"], phrase=refusal.extra["phrase"]) from None
        if refusal.code == "in_the_past":
            clock = f"{to_wall(now, timezone):%H:%M on %A}"
            detail = f"{quoted(task.when)} is in the past: it is now {clock}. When instead?"
            raise Question(refusal.code, detail, OpenQuestion("time", task)) from None
        # "Tue and Thu at 6pm" and "at noon for 5 days" do not say that they repeat.
        parsed = parse_phrase(task.when)
        if parsed and parsed.recurring and Recurs not in parsed.facts:
            series = _as_a_series(task.when, parsed.facts.get(Days))
            if candidates := _readable((series,), timezone, now):
                raise ask_which_time(task, candidates) from None
        raise


def _as_a_series(when: str, days: Days | None) -> str:
    if not days:
        return f"every day {when}"
    return f"every {when.removeprefix('on ')}" if days.weekdays else f"every month on {when.removeprefix('on ')}"


def with_time(intent: Intent, when: str) -> Intent:
    if isinstance(intent, NewTask):
        moved_to_the_time = intent.readings and not intent.needs_time and intent.doubt.lower() in when.lower()
        job = (intent.job.removesuffix(f" {intent.doubt}").rstrip(",") if moved_to_the_time else "") or intent.job
        return replace(intent, job=job, when=when, needs_time=False, readings=(), doubt="")
    if isinstance(intent, TaskChange) and intent.verb == "move" and _is_once(when):
        # As it stands, that answer would make the series a one-shot. It means "just this once".
        return replace(intent, phrase=when.removeprefix("once "), only_once=True, may_be_once=True)
    if isinstance(intent, TaskChange):
        return replace(intent, phrase=when)
    return replace(intent, when=when) if isinstance(intent, SignalAnswer) else intent


def _is_once(when: str) -> bool:
    parsed = parse_phrase(when)
    return when.startswith("once ") and not (parsed and parsed.recurring)


def with_tasks(change: TaskChange, task_ids: tuple[str, ...]) -> TaskChange:
    """Once its task is known, "the next digest" is still about one time."""
    return replace(change, targets=(Target(ids=task_ids, upcoming=change.targets[0].upcoming),))


def ask_which_time(intent: Intent, candidates: list[str], reason: str = "", **extra: Any) -> Question:
    choices = tuple(Choice(candidate, candidate, "time") for candidate in candidates)
    detail = f"{reason}Do you mean {either([quoted(candidate, 200) for candidate in candidates])}?"
    return Question("ambiguous", detail, OpenQuestion("time", intent, choices), candidates=candidates, **extra)


def ask_which_task(change: TaskChange, tasks: list[Task], times: LocalTimes) -> Question:
    offered = tasks[:_MOST_CHOICES]
    choices = tuple(Choice(_button_label(task, offered, times), task.id, "tasks", (task.id,)) for task in offered)
    if len(tasks) == 1:
        detail, choices = f"Do you mean {task_line(tasks[0], times)}?", (*choices, NO)
    else:
        lines = [f"{number}. {task_line(task, times)}" for number, task in enumerate(offered, 1)]
        more = [f"There are {len(tasks) - len(offered)} more. Name the one you mean."] if tasks != offered else []
        detail = "\n".join(["Which one do you mean?", *lines, *more])
    question = OpenQuestion("task", change, choices, tuple(task.id for task in tasks))
    return Question("ambiguous", detail, question, candidates=[task.id for task in offered])


def ask_for_new_time(change: TaskChange, task: Task) -> Question:
    detail = f'When should {task_title(task)} be instead? Say something like "6pm" or "Friday".'
    return Question("needs_time", detail, OpenQuestion("time", with_tasks(change, (task.id,))))


def ask_for_new_text(change: TaskChange, task: Task) -> Question:
    question = OpenQuestion("text", with_tasks(change, (task.id,)), (NO,))
    return Question("needs_confirmation", f"What should {task_title(task)} say instead?", question)


def ask_to_cancel(change: TaskChange, meant: list[Task], everything: list[Task], times: LocalTimes) -> Question:
    """`everything` is given if the user may have meant more than `meant`, as with "all my reminders"."""
    ids, all_ids = (tuple(task.id for task in tasks) for tasks in (meant, everything))
    shown = meant or everything
    lines = [f"- {task_line(task, times)}" for task in shown[:_MOST_LISTED]]
    lines += [f"- and {len(shown) - _MOST_LISTED} more"] if len(shown) > _MOST_LISTED else []
    choices = [Choice(f"Cancel {count_of(meant)}", "yes", "tasks", ids)] if meant else []
    if everything:
        choices.append(Choice(f"Cancel everything ({len(everything)})", "everything", "tasks", all_ids))
    if not meant:
        heading, ending = f"You have no reminders. Cancel {count_of(everything)} instead?", "Say yes or no."
    else:
        heading = f"Cancel {count_of(meant)}?"
        if change.day and len(meant) > 1 and any(task.schedule.type != "once" for task in meant):
            heading = (
                f"Cancel {count_of(meant)} for {quoted(change.day)}? Those that repeat will keep their other times."
            )
        others = [task for task in everything if task.id not in ids]
        ending = f'Say yes or no, or "everything" to cancel {count_of(others)} as well.' if others else "Say yes or no."
    question = OpenQuestion("consent", change, (*choices, NO))
    return Question("needs_confirmation", "\n".join([heading, *lines, ending]), question)


def ask_to_schedule(task: NewTask, message: str) -> Question:
    """For an order whose time may belong to the job. `message` is given if a model could act on it now."""
    detail = f"Should I schedule {quoted(task.job, 200)} to be done {_with_preposition(task.when)}? Say yes or no"
    choices = [Choice("Schedule it", "yes", "yes")]
    if message:
        choices.append(Choice("Do it now", "now", "chat"))
        detail += ', or "now" if the time is part of what to do'
    return Question("needs_confirmation", f"{detail}.", OpenQuestion("consent", task, (*choices, NO), message=message))


def ask_for_text(task: NewTask) -> Question:
    detail = 'What should I remind you about? Say "nothing" for a reminder with no text.'
    question = OpenQuestion("text", replace(task, asks_for_text=False), (Choice("No text", "nothing", "yes"), NO))
    return Question("needs_confirmation", detail, question)


def ask_to_run(command: NewTask) -> Question:
    detail = (
        f"Should I run {quoted(command.job, 200)} as a shell command {_with_preposition(command.when)}? Say yes or no."
    )
    return Question(
        "needs_confirmation", detail, OpenQuestion("consent", command, (Choice("Run it", "yes", "yes"), NO))
    )


def ask_to_repeat_task(new: NewTask, meant: list[Task], times: LocalTimes) -> Invalid:
    """For "run the digest tomorrow at 6am". A prompt with those words would not know what the digest is."""
    when, ids = _with_preposition(new.when), [task.id for task in meant[:_MOST_CHOICES]]
    if len(meant) > 1:
        titles = either([task_title(task) for task in meant[:_MOST_CHOICES]])
        detail = f"That could be {titles}. Move one of them, or say in full what a new task should do."
        return Invalid("ambiguous", detail, candidates=ids)
    job = meant[0].job
    copy = replace(new, kind=job.kind, job=job.text, options={}, may_mean=None, copy_of=meant[0].id)
    detail = (
        f"You already have {task_line(meant[0], times)}. Should I add a task that does the same {when}? "
        f'Say yes or no, or "move {ids[0]} to …" to change its time.'
    )
    return Question(
        "ambiguous", detail, OpenQuestion("consent", copy, (Choice("Add it", "yes", "yes"), NO)), candidates=ids
    )


def ask_to_replace_job(change: TaskChange, task: Task) -> Question:
    detail = (
        f"Should {quoted(change.phrase, 200)} replace the whole text of {task_title(task)}? "
        f'Say yes or no, or "update {task.id} to also …" to add to it.'
    )
    choices = Choice("Replace it", "yes", "tasks", (task.id,)), NO
    return Question("needs_confirmation", detail, OpenQuestion("consent", change, choices))


def ask_to_move_tasks(change: ZoneChange, tasks: list[Task]) -> Question:
    detail = f"Should the {count_of(tasks)} that you already have follow its clocks too? Say yes or no."
    choices = Choice("Move them", "yes", "yes"), Choice("Leave them", "no", "no")
    return Question("needs_confirmation", detail, OpenQuestion("consent", change, choices))


def _with_preposition(when: str) -> str:
    return f"at {when}" if when[:1].isdecimal() else when


def _button_label(task: Task, offered: list[Task], times: LocalTimes) -> str:
    title = task_title(task, _LABEL_CHARACTERS).strip('"')
    alike = sum(task_title(other, _LABEL_CHARACTERS) == task_title(task, _LABEL_CHARACTERS) for other in offered) > 1
    return f"{title}, {when_due(task, times)}" if alike else title


def either(options: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))


def _ask_for_time(task: NewTask, suggested: list[str]) -> Question:
    choices = tuple(Choice(when, when, "time") for when in suggested)
    if task.job.startswith("Timer"):
        detail = 'For how long? Say something like "10 minutes".'
    elif task.when:
        repeats_when = (parsed := parse_phrase(task.when)) is not None and Clocks in parsed.facts
        asks = 'On which days? Say something like "every weekday".'
        detail = asks if repeats_when else f'At what time {task.when}? Say something like "6pm".'
    else:
        asks = "When should I remind you?" if task.kind == "reminder" else "When should I do that?"
        detail = f"{asks} Say something like {either([*map(quoted, suggested or ['at 6pm', 'tomorrow morning'])])}."
    unread = f"I can't tell what time {quoted(task.doubt)} is. " if task.doubt else ""
    return Question("needs_time", unread + detail, OpenQuestion("time", task, choices))


def _readable(readings: tuple[str, ...], timezone: str, now: datetime) -> list[str]:
    """The phrases that each give a schedule. One that is ambiguous itself gives its own candidates."""
    candidates: list[str] = []
    for phrase in readings:
        try:
            read_when(phrase, timezone=timezone, now=now)
            candidates.append(phrase)
        except Invalid as refusal:
            candidates += refusal.extra.get("candidates", [])
    return list(dict.fromkeys(candidates))[:_MOST_CHOICES]
