"""A person's sentence, and its answer as a reply with buttons."""

from tickler.actions.caller import Caller
from tickler.actions.messages import handle_message, preview_message
from tickler.actions.task_requests import MessageResult
from tickler.records.button import Button
from tickler.records.chat import ChatReply
from tickler.records.chat_message import Choice, ChoiceSet
from tickler.records.run import Run
from tickler.schedules.zones import AMBIGUOUS, find_zone

_MOST_CHOICES = 10
_LABEL_CHARACTERS = 60
_PLACE_WORDS = 4
# So that a chat's record stays within its size. A list of the most tasks that a session may have is shorter.
_REPLY_CHARACTERS = 30_000


def say(
    caller: Caller, text: str, *, signal_id: str | None = None, task_id: str | None = None, after: str | None = None
) -> tuple[ChatReply, ...]:
    """The options are those of `handle_message`."""
    answer = handle_message(caller, text, interactive=True, signal_id=signal_id, task_id=task_id, after=after)
    if isinstance(answer, Run):  # The model's answer arrives as a signal.
        return (ChatReply(kind="typing"),)
    shown = _shorten(answer.text, _REPLY_CHARACTERS)
    return (ChatReply(text=shown, buttons=_store_choices(caller, answer), task_id=answer.task_id),)


def read_place(caller: Caller, text: str) -> str | None:
    """The sentence that sets the session's zone, if the text is only a place or a zone."""
    if len(text.split()) > _PLACE_WORDS:
        return None
    if text.upper() in AMBIGUOUS:
        find_zone(text)  # Its refusal names each meaning.
    preview = preview_message(caller, sentence := f"I'm in {text}")
    return sentence if preview and [result.action for result in preview.results] == ["timezone"] else None


def _store_choices(caller: Caller, answer: MessageResult) -> tuple[Button, ...]:
    choices = [Choice(_shorten(label, _LABEL_CHARACTERS), text) for label, text in answer.choices]
    if not choices and answer.can_undo:
        choices = [Choice("Undo", "undo")]
    if not choices:
        return ()
    wanted = ChoiceSet(session_ref=caller.session_ref, id=caller.request.id, choices=tuple(choices[:_MOST_CHOICES]))
    stored = caller.services.store.create(wanted)
    return tuple(Button(each.label, f"choice-{stored.id}:{index}") for index, each in enumerate(stored.choices))


def _shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
