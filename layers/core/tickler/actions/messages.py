"""A person's message: a sentence is carried out at once, and anything else goes to the model."""

from tickler.actions.caller import Caller
from tickler.actions.chat_turns import can_chat, start_chat_turn
from tickler.actions.history import add_history_entry
from tickler.actions.task_requests import MessageResult, Result, execute_request
from tickler.errors import Invalid, Refusal
from tickler.language.confirmations import NOT_UNDERSTOOD
from tickler.records.run import Run


def handle_message(caller: Caller, text: str) -> MessageResult | Run:
    """The answer to a sentence, or the run of the chat turn that will answer."""
    from tickler.language.sentences import read_sentence  # the grammar is slow to load, and most requests need none

    action = None
    try:
        request = read_sentence(text, timezone=caller.session.timezone, now=caller.request.received_at)
        if request is None:
            if not can_chat(caller):
                raise Invalid("not_understood", NOT_UNDERSTOOD)
            return start_chat_turn(caller, text)
        action = request.action
        result = execute_request(caller, request)
    except Refusal as refusal:
        result = Result.refused(action, refusal)
    add_history_entry(caller, "user", text)
    add_history_entry(caller, "assistant", result.text)
    return MessageResult(result.text, [result])
