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

from tickler import limits
from tickler.text.escapes import strip_escapes
from tickler.text.reasoning import strip_reasoning
from tickler.text.truncation import cut, well_formed
from tickler_runner.model.tool_names import ToolNames
from tickler_runner.model.types import Answer, NoAnswer, ToolCall
from tickler_runner.model.written_calls import Schemas, find_markup

_CUT_OFF = "\n\n[… cut off here: the model reached its length limit]"

# An answer is stored as one item of at most 400 KB, which holds its text and its calls twice: as read, and in `raw`.
_TEXT_BESIDE_CALLS_BYTES = 10_000
_ARGUMENTS_BYTES = 100_000
_RAW_BYTES = 220_000
_NAME_CHARACTERS = 200


def read_answer(response: ModelResponse, names: ToolNames, schemas: Schemas, max_tokens: int) -> Answer:
    """`names` has the tools of this request. `schemas` also has those that the conversation used before."""
    cut_off = response.finish_reason == "length"
    text, written = strip_escapes(strip_reasoning(well_formed(response.text or ""))), response.tool_calls
    if markup := find_markup(text, schemas):
        text = markup.text
        if not written and names and not cut_off:
            written = [ToolCallPart(name, arguments, _new_call_id()) for name, arguments in markup.calls]
    calls = _read_calls(written, names, cut_off)
    if cut_off and text:
        text += _CUT_OFF
    text = cut(text, _TEXT_BESIDE_CALLS_BYTES if calls else limits.OUTPUT_BYTES)
    answer = Answer(
        text=text,
        calls=tuple(calls),
        raw=_to_raw(response, text, list(map(_as_read, written, calls))),
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
        cost_usd=_cost(response),
        cut_off=cut_off,
    )
    if response.finish_reason == "content_filter":
        raise NoAnswer("The model or its content filter refused to answer. Reword the prompt.", answer, permanent=True)
    if response.finish_reason == "error":
        raise NoAnswer("The model broke off its answer with an error.", answer)
    if not calls and (markup or _ended_for_call(response)):
        raise NoAnswer("The model tried to call a tool, but the call was missing, unreadable or not on offer.", answer)
    if text or calls:
        return answer
    if cut_off:
        raise NoAnswer(f"The model filled its context or its {max_tokens:,} tokens before it began to answer.", answer)
    raise NoAnswer("The model gave an empty answer.", answer)


def _ended_for_call(response: ModelResponse) -> bool:
    """Gateways pass on reasons that the library does not know, such as Gemini's `MALFORMED_FUNCTION_CALL`."""
    reason = str((response.provider_details or {}).get("finish_reason", "")).lower()
    return response.finish_reason == "tool_call" or "tool" in reason or "function" in reason


def _read_calls(parts: list[ToolCallPart], names: ToolNames, cut_off: bool) -> list[ToolCall]:
    calls: dict[str, ToolCall] = {}
    room = _ARGUMENTS_BYTES
    for part in parts[: limits.TOOL_CALLS]:
        # Half a shell command may still be valid JSON.
        arguments = None if cut_off and part is parts[-1] else _arguments(part)
        size = len(json.dumps(arguments, ensure_ascii=False).encode())
        if size > room:
            arguments, size = None, 0
        room -= size
        # Small servers give every call the same id.
        call_id = _new_call_id() if part.tool_call_id in calls else part.tool_call_id
        # gpt-oss can leave its next token on the name.
        name = well_formed(part.tool_name[:_NAME_CHARACTERS]).partition("<|")[0].removeprefix("functions.")
        calls[call_id] = ToolCall(call_id, names.real(name), arguments)
    return list(calls.values())


def _new_call_id() -> str:
    """Mistral's chat template takes only nine letters and digits."""
    return uuid4().hex[:9]


def _as_read(part: ToolCallPart, call: ToolCall) -> ToolCallPart:
    """Broken arguments are not kept: a server that is sent them back refuses the whole request."""
    return replace(part, tool_call_id=call.id, tool_name=call.name, args=call.input or {})


def _to_raw(response: ModelResponse, text: str, calls: list[ToolCallPart]) -> str:
    """The response as later requests repeat it."""
    parts: list[ModelResponsePart] = [*([TextPart(text)] if text else []), *calls]
    thinking = [
        replace(part, content=well_formed(part.content)) for part in response.parts if isinstance(part, ThinkingPart)
    ]
    raw = ModelMessagesTypeAdapter.dump_json([replace(response, parts=[*thinking, *parts])])
    if len(raw) > _RAW_BYTES:
        raw = ModelMessagesTypeAdapter.dump_json([ModelResponse(parts)])
    return raw.decode()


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
