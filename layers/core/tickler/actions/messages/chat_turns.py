"""Handing a message that the grammar does not understand to the model. The runner answers with a `reply` signal."""

from tickler.actions.caller import Caller
from tickler.actions.messages.history import add_history_entry
from tickler.actions.runs.start import start_run
from tickler.records.ids import derived_id
from tickler.records.job import Job
from tickler.records.run import Run


def can_chat(caller: Caller) -> bool:
    """Whether the session has a model that Tickler can ask."""
    return caller.services.settings.model_for(caller.session.model) is not None


def start_chat_turn(caller: Caller, text: str, channel: str | None) -> Run:
    """Add the message to the history, and queue the run that answers it. The answer goes to `channel`, or to all."""
    run_id = caller.new_id("run")
    add_history_entry(caller, "user", text, message_entry_id(run_id))
    run = Run(
        session_ref=caller.session_ref,
        id=run_id,
        grant=caller.grant,
        job=Job(kind="chat", text=text, summarize=False, channels=(channel,) if channel else None),
        executor="chat",
        timezone=caller.session.timezone,
        due_at=caller.services.now(),
    )
    return start_run(caller.services, run)


def message_entry_id(chat_run_id: str) -> str:
    """The id of the history entry that holds the message which that run answers."""
    return derived_id("entry", chat_run_id, "question")
