"""What a sentence asks for, before it is checked against the session's tasks and signals."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

JobKind = Literal["reminder", "prompt", "command"]
Certainty = Literal["sure", "likely", "unlikely"]
"""Whether an order's time says when to do it. A person is asked unless it is sure; a program gets the likelier one."""
Verb = Literal["cancel", "pause", "resume", "run", "skip", "move", "reword", "append", "substitute", "edit"]
Options = dict[str, str | bool | dict[str, str]]
"""Fields of `TaskFields`."""


class NewTask(Struct, frozen=True, tag=True, omit_defaults=True):
    kind: JobKind
    job: str
    """Empty for a reminder with no text."""
    when: str = ""
    """A `when` phrase, not yet checked. If `needs_time`, the part of the time that is known."""
    needs_time: bool = False
    readings: tuple[str, ...] = ()
    """The phrases to choose between, if the sentence has more than one time. With `needs_time`, suggestions."""
    doubt: str = ""
    """The words that could be part of the time or of the job, or that name no time that can be read."""
    options: Options = field(default_factory=dict)
    certainty: Certainty = "sure"
    link: str = ""
    """The "to" or "about" before a reminder's text, for the confirmation."""
    asks_for_text: bool = False
    """It is "remind me at 6pm", with nothing to be reminded of."""
    may_be_snooze: bool = False
    """Its text is an excuse, as in "I'm driving, remind me in an hour", and a reminder may just have fired."""
    may_mean: "Target | None" = None
    """The words of the job that may name a task which exists, as in "run the digest tomorrow"."""
    copy_of: str = ""
    """The id of a task whose job and options it takes."""
    replaces: datetime | None = None
    """The time of that task which it stands in for. `when` is then a move from that time."""


class Target(Struct, frozen=True, tag=True, omit_defaults=True):
    """How a sentence names tasks. With nothing set, it means the last one talked about: "it"."""

    ids: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    noun: Literal["", "task", "reminder", "alarm", "timer", "prompt", "command"] = ""
    when: str = ""
    """A day or time at which the task is due, as in "my 6am alarm"."""
    several: bool = False
    position: int = 0
    """In the last list shown, from 1. The last is -1."""
    upcoming: bool = False
    """The one that is due first, as in "my next alarm"."""
    status: Literal["", "active", "paused"] = ""
    excepted: "tuple[Target, ...]" = ()
    among: tuple[str, ...] = ()
    """The tasks that a question offered, if this is its answer."""
    hints: tuple[str, ...] = ()
    """The words of a remark that may say what "it" is: "I've called the vet, so cancel that"."""
    unnamed: bool = False
    """It is "one of my reminders", so the user must say which."""
    said: str = ""

    @property
    def is_everything(self) -> bool:
        """As in "all my tasks". "All my reminders" counts, since people call every task that."""
        narrowed = self.ids or self.words or self.when or self.status or self.excepted or self.upcoming
        return self.several and self.noun in ("task", "reminder") and not narrowed

    @property
    def is_pronoun(self) -> bool:
        named = self.ids or self.words or self.noun or self.when or self.status or self.hints
        return not (named or self.position or self.upcoming)


class TaskChange(Struct, frozen=True, tag=True, omit_defaults=True):
    verb: Verb
    targets: tuple[Target, ...]
    phrase: str = ""
    """The time for `move`, `skip` and `pause`, the new job for `reword`, or words for `append` and `substitute`."""
    options: Options = field(default_factory=dict)
    old: str = ""
    """The words of the job that `substitute` replaces."""
    addition: str = ""
    """For `append`, what a reminder gains, with the ". " or " and " that joins it on."""
    day: str = ""
    """The time by which the task was named, kept when an answer names it by its id."""
    count: int = 0
    """How many times to skip, if several."""
    days: tuple[str, ...] = ()
    """The days to skip, if several."""
    adds_days: bool = False
    """A `move` whose days are in addition to the task's own."""
    may_be_once: bool = False
    """A `cancel` or `move` that may not be meant for every time: "cancel the gym, it's raining"."""
    only_once: bool = False
    """A `move` that was said to be for one time: "just this once"."""
    may_be_partial: bool = False
    """A `reword` whose words may say how the job should differ: "change the digest to show prices".

    Or a `substitute` whose new words are only the end of `phrase`: "the post goes to the dock".
    """
    about_messages: bool = False
    """It speaks of a task's messages, and not of its work: "mute the backup"."""
    stops: bool = False
    """A `move` that was said as "stop it on Friday"."""
    confirmed: bool = False
    may_be_chat: bool = False
    """Nothing shows that it is about a task, as in "cancel my order". If no task matches, it is for the model."""
    otherwise: NewTask | None = None
    """What it asks for if no task matches: "stop the server on Friday"."""


class TaskQuery(Struct, frozen=True, tag=True, omit_defaults=True):
    target: Target
    may_be_chat: bool = False
    found: tuple[str, ...] = ()
    """Set once the tasks have been found."""


class SignalAnswer(Struct, frozen=True, tag=True, omit_defaults=True):
    """ "Done" or "snooze", about a reminder that has fired."""

    verb: Literal["done", "snooze"]
    when: str = ""
    target: Target = Target()
    signal_id: str = ""
    """Set once the signal has been found."""
    only_a_time: bool = False
    """The message was no more than "in 3 hours", which is a snooze only just after a reminder."""
    may_be_chat: bool = False
    """The message only says what was done, which is an answer only if a reminder asked for that."""
    deed: str = ""
    """The verb of such a message, as it was said."""


class ZoneChange(Struct, frozen=True, tag=True, omit_defaults=True):
    timezone: str
    move_tasks: bool = False


class Undo(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class ChatMessage(Struct, frozen=True, tag=True, omit_defaults=True):
    """For the model."""

    text: str


Intent = ChatMessage | NewTask | TaskChange | TaskQuery | SignalAnswer | ZoneChange | Undo
