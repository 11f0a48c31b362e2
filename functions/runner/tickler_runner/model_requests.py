"""A run's requests to its model: within its time, within its tokens, and counted."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from tickler.actions.chat_turns import message_entry_id
from tickler.actions.history import recent_history
from tickler.errors import Failure
from tickler.records.history import Role
from tickler.records.run import Usage
from tickler.records.step import ModelAnswer, Opening, ToolCall, ToolOutput
from tickler.text.truncation import cut
from tickler_runner import model, token_limits
from tickler_runner.worker import Deadline, Suspend, Worker

# What a 15-minute invocation can wait for.
LONGEST_REQUEST = timedelta(minutes=13)
# "Recent" history: enough to follow a conversation, at a cost that does not grow with it.
HISTORY_ENTRIES = 20
HISTORY_ENTRY_BYTES = 4_000


def open_conversation(worker: Worker, system: str, text: str) -> None:
    run = worker.run
    entries = recent_history(worker.services, run.session_ref, HISTORY_ENTRIES) if run.job.context == "group" else []
    said: list[tuple[Role, str]] = [
        (entry.role, cut(entry.text, HISTORY_ENTRY_BYTES)) for entry in entries if entry.id != message_entry_id(run.id)
    ]
    worker.checkpoint(Opening(system, (*said, ("user", text))))


def continue_conversation(worker: Worker, tools: Sequence[model.Tool] = ()) -> None:
    system, turns = "", list[model.Turn]()
    for content in (step.content for step in worker.steps):
        if isinstance(content, Opening):
            system = content.system
            turns += [model.Said(role, text) for role, text in content.said]
        elif isinstance(content, ModelAnswer):
            turns.append(model.Answered(content.raw))
        elif isinstance(content, ToolOutput):
            turns.append(model.ToolResult(content.call.id, content.call.tool, content.text))
        else:
            turns.append(model.Said("user", content.text))
    answer = ask_model(worker, system, turns, tools, worker.limit("model"))
    calls = tuple(ToolCall(call.id, call.name, call.input) for call in answer.calls)
    worker.checkpoint(ModelAnswer(cut(answer.text), calls, answer.raw))


def ask_model(
    worker: Worker, system: str, turns: Sequence[model.Turn], tools: Sequence[model.Tool], limit: Deadline
) -> model.Answer:
    allowed, began = worker.time_for(LONGEST_REQUEST, limit), worker.services.now()
    provider = _provider(worker)
    token_limits.require_tokens(worker)
    try:
        answer = model.ask(provider, system, turns, tools, allowed.total_seconds())
    except model.TimedOut:
        if began + allowed < limit.at:  # only the invocation ran out, so the rest of the limit goes to a new request
            raise Suspend(began + allowed) from None
        raise Failure(limit.error) from None
    except model.NoAnswer as nothing:
        _count(worker, Usage(nothing.input_tokens, nothing.output_tokens, nothing.cost_usd))
        raise
    _count(worker, Usage(answer.input_tokens, answer.output_tokens, answer.cost_usd))
    return answer


def _count(worker: Worker, usage: Usage) -> None:
    token_limits.spend(worker, usage.input_tokens + usage.output_tokens)
    total = worker.run.usage + usage
    worker.write(lambda run: replace(run, usage=total))


def _provider(worker: Worker) -> model.Provider:
    name, settings = worker.model, worker.services.settings
    if name is None:
        raise Failure("there is no longer a model to ask. Set one again", permanent=True)
    key = settings.model_key
    if settings.model_key_parameter:
        key = worker.services.engine.read_secret(settings.model_key_parameter)
    return model.Provider(name, settings.model_url, key)
