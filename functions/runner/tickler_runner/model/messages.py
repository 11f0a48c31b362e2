"""Turns into messages that every provider takes: none blank, alternating, the user's first and last."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from tickler.text.truncation import well_formed
from tickler_runner.model.tool_names import ToolNames
from tickler_runner.model.types import Answered, Said, ToolResult, Turn

_OPENING = Said("user", "(The conversation begins.)")
_CLOSING = Said("user", "(Go on.)")


def to_messages(system: str, turns: Sequence[Turn], names: ToolNames) -> list[ModelMessage]:
    if not names:
        turns = [_in_words(turn) for turn in turns]
    kept = [turn for turn in turns if not isinstance(turn, Said) or turn.text.strip()]
    if not kept or _is_models(kept[0]):
        kept.insert(0, _OPENING)
    if _is_models(kept[-1]):
        kept.append(_CLOSING)

    messages: list[ModelMessage] = []
    for is_models, run in groupby(kept, _is_models):
        if is_models:
            messages.append(_response(list(run), names))
        else:
            messages.append(_request("" if messages else system, list(run), names))
    return messages


def _is_models(turn: Turn) -> bool:
    return isinstance(turn, Answered) or (isinstance(turn, Said) and turn.role == "assistant")


def _request(system: str, turns: Sequence[Turn], names: ToolNames) -> ModelRequest:
    parts: list[ModelRequestPart] = [SystemPromptPart(well_formed(system))] if system.strip() else []
    parts += [
        ToolReturnPart(names.sent(turn.name), well_formed(turn.text) if turn.text.strip() else "(empty)", turn.call_id)
        for turn in turns
        if isinstance(turn, ToolResult)
    ]
    if text := _said(turns):
        parts.append(UserPromptPart(text))
    return ModelRequest(parts)


def _response(turns: Sequence[Turn], names: ToolNames) -> ModelResponse:
    stored = [_stored(turn) for turn in turns if isinstance(turn, Answered)]
    parts: list[ModelResponsePart] = [
        _renamed(part, names) if isinstance(part, ToolCallPart) else part
        for response in stored
        for part in response.parts
    ]
    if text := _said(turns):
        # Reasoning must come first, and calls last.
        first_call = next((at for at, part in enumerate(parts) if isinstance(part, ToolCallPart)), len(parts))
        parts.insert(first_call, TextPart(text))
    return replace(stored[-1], parts=parts) if stored else ModelResponse(parts)


def _renamed(call: ToolCallPart, names: ToolNames) -> ToolCallPart:
    return replace(call, tool_name=names.sent(call.tool_name))


def _said(turns: Iterable[Turn]) -> str:
    return well_formed("\n\n".join(turn.text for turn in turns if isinstance(turn, Said)))


def _stored(turn: Answered) -> ModelResponse:
    [response] = ModelMessagesTypeAdapter.validate_json(turn.raw)
    assert isinstance(response, ModelResponse)
    return response


def _in_words(turn: Turn) -> Said:
    """Bedrock refuses calls and results in a request that offers no tools."""
    if isinstance(turn, ToolResult):
        return Said("user", f"Result of {turn.name}:\n{turn.text}")
    if isinstance(turn, Answered):
        response = _stored(turn)
        calls = [f"(Called {call.tool_name} with {call.args_as_json_str()})" for call in response.tool_calls]
        return Said("assistant", "\n".join([response.text or "", *calls]).strip())
    return turn
