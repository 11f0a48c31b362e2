"""One request and its answer, through pydantic-ai's direct interface."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from tickler.errors import Failure
from tickler_runner.model.answers import read_answer
from tickler_runner.model.failures import explain
from tickler_runner.model.messages import to_messages
from tickler_runner.model.providers import Connect
from tickler_runner.model.tool_names import ToolNames
from tickler_runner.model.types import Answer, Provider, TimedOut, Tool, ToolResult, Turn

# The SDKs' own timeouts come after ours, so that running out of time is never taken for a broken connection.
_SDK_MARGIN_SECONDS = 1
# llama.cpp turns schemas into a grammar, and cannot parse one with a large bound. The tool still checks its input.
_LARGEST_BOUND = 1_000


def exchange(
    connect: Connect, provider: Provider, system: str, turns: Sequence[Turn], tools: Sequence[Tool], timeout: float
) -> Answer:
    ends = time.monotonic() + timeout
    names = ToolNames(tool.name for tool in tools)
    messages = to_messages(system, turns, names)
    definitions = [
        # Strict mode would rewrite a skill's schema, or refuse it.
        ToolDefinition(
            name=names.sent(tool.name),
            description=tool.description or None,
            parameters_json_schema={"type": "object", **_without_large_bounds(tool.schema)},
            strict=False,
        )
        for tool in tools
    ]

    async def request() -> ModelResponse:
        secrets: Sequence[str] = [provider.key or ""]
        deadline = asyncio.timeout(timeout)
        try:
            async with deadline, connect(provider, timeout + _SDK_MARGIN_SECONDS) as connection:
                secrets = connection.secrets
                if time.monotonic() >= ends:  # finding credentials took it all, and nobody awaits an answer
                    raise TimedOut
                settings = ModelSettings(max_tokens=provider.max_tokens)
                if tools and connection.model.profile.get("openai_chat_function_tools_require_reasoning_off"):
                    settings["thinking"] = False
                return await model_request(
                    connection.model,
                    messages,
                    model_settings=settings,
                    model_request_parameters=ModelRequestParameters(function_tools=definitions),
                )
        except (Failure, TimedOut):
            raise
        except Exception as error:
            # The cause is left off, since a logged traceback would show whatever the server echoed.
            raise (TimedOut() if deadline.expired() else explain(error, provider, secrets)) from None

    schemas = {names.sent(turn.name): dict[str, Any]() for turn in turns if isinstance(turn, ToolResult)}
    schemas |= {names.sent(tool.name): tool.schema for tool in tools}
    return read_answer(asyncio.run(request()), names, schemas, provider.max_tokens)


def _without_large_bounds(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_without_large_bounds(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        name: _without_large_bounds(value)
        for name, value in schema.items()
        if not (name in ("maxLength", "maxItems") and isinstance(value, int) and value > _LARGEST_BOUND)
    }
