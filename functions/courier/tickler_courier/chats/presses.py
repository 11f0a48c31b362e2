"""A press of a button. Its data names a signal or a set of choices, looked for only in the person's session."""

import re

from tickler.actions.caller import Caller
from tickler.actions.signal_buttons import describe_answer, press_button
from tickler.actions.signal_repeats import newest_nag
from tickler.errors import Conflict, NotFound
from tickler.records.chat import ChatReply
from tickler.records.chat_message import ChoiceSet
from tickler.records.signal import Signal
from tickler_courier.chats.sentences import say
from tickler_courier.chats.wording import OUT_OF_DATE

_ACKNOWLEDGE = ChatReply(kind="acknowledgement")


def handle_press(caller: Caller, data: str) -> tuple[ChatReply, ...]:
    """The replies, or a refusal that leaves the buttons as they are."""
    if found := re.fullmatch(r"(signal-[0-9a-f]{1,32}):(\w+)", data):
        return _answer_signal(caller, found[1], found[2])
    if found := re.fullmatch(r"choice-([0-9a-f]{1,32}):([0-9])", data):
        return _choose(caller, found[1], int(found[2]))
    raise NotFound("not_found", OUT_OF_DATE)


def _answer_signal(caller: Caller, signal_id: str, button: str) -> tuple[ChatReply, ...]:
    signal = caller.services.store.get(Signal, caller.session_ref.key("signal", signal_id))
    if signal is None:
        raise NotFound("not_found", OUT_OF_DATE)
    try:
        signal = press_button(caller, signal, button)
    except Conflict:
        signal = newest_nag(caller.services, caller.services.store.reload(signal))
        if signal.status == "open":
            raise
    # The message shows the answer that stands, whoever gave it.
    return _ACKNOWLEDGE, ChatReply(kind="outcome", text=describe_answer(signal, caller.session.timezone))


def _choose(caller: Caller, choice_set_id: str, index: int) -> tuple[ChatReply, ...]:
    store, request_id = caller.services.store, caller.request.id
    offered = store.get(ChoiceSet, caller.session_ref.key("choices", choice_set_id))
    if offered is None or index >= len(offered.choices):
        raise NotFound("not_found", OUT_OF_DATE)
    offered = store.update(offered, lambda it: it.choose(it.choices[index], request_id))
    assert offered.chosen
    replies = say(caller, offered.chosen.text, after=offered.id) if offered.chosen_by == request_id else ()
    return _ACKNOWLEDGE, ChatReply(kind="outcome", text=f"→ {offered.chosen.label}"), *replies
