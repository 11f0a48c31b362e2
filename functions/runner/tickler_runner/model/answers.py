"""A model's response as an `Answer`, or the reason why it is none."""

import json
from dataclasses import replace
from typing import Any
from uuid import uuid4

from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
)

from tickler.text.truncation import well_formed
from tickler_runner.model.tool_names import ToolNames
from tickler_runner.model.types import MAX_TOKENS, Answer, NoAnswer, ToolCall

_CUT_OFF = "\n\n[… cut off here: the model reached its length limit]"


def read_answer(response: ModelResponse, names: ToolNames) -> Answer:
    cut_off = response.finish_reason == "length"
    parts: list[ModelResponsePart] = []
    calls: dict[str, ToolCall] = {}
    for part in response.parts:
        if isinstance(part, ToolCallPart):
            # Half a shell command may still be valid JSON.
            arguments = None if cut_off and part is response.tool_calls[-1] else _arguments(part)
            # Small servers give every call the same id.
            call_id = f"call_{uuid4().hex}" if part.tool_call_id in calls else part.tool_call_id
            calls[call_id] = ToolCall(call_id, names.real(well_formed(part.tool_name)), arguments)
            parts.append(_as_read(part, calls[call_id]))
        elif isinstance(part, ThinkingPart) or (isinstance(part, TextPart) and part.content.strip()):
            parts.append(replace(part, content=well_formed(part.content)))

    kept = replace(response, parts=parts)
    text = (kept.text or "").strip()
    answer = Answer(
        text=text + _CUT_OFF if cut_off and text else text,
        calls=tuple(calls.values()),
        raw=ModelMessagesTypeAdapter.dump_json([kept]).decode(),
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
        cost_usd=_cost(response),
    )
    if response.finish_reason == "content_filter":
        raise NoAnswer("The model or its content filter refused to answer. Reword the prompt.", answer, permanent=True)
    if response.finish_reason == "error":
        raise NoAnswer("The model broke off its answer with an error.", answer)
    if text or calls:
        return answer
    if cut_off:
        raise NoAnswer(f"The model filled its context or its {MAX_TOKENS:,} tokens before it began to answer.", answer)
    raise NoAnswer("The model gave an empty answer.", answer)


def _as_read(part: ToolCallPart, call: ToolCall) -> ToolCallPart:
    """Broken arguments are not kept: a server that is sent them back refuses the whole request."""
    return replace(part, tool_call_id=call.id, tool_name=call.name, args=call.input or {})


def _arguments(call: ToolCallPart) -> dict[str, Any] | None:
    try:
        value = json.loads(call.args) if isinstance(call.args, str) and call.args.strip() else call.args or {}
        value = json.loads(well_formed(json.dumps(value, ensure_ascii=False, allow_nan=False)))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _cost(response: ModelResponse) -> float | None:
    try:
        return float(response.cost().total_price) if response.model_name else None
    except (LookupError, ValueError):  # a model with no known price, or usage that does not add up
        return None
