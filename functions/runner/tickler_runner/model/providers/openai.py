"""Chat Completions: OpenAI itself, Ollama, llama.cpp, OpenRouter and their like."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import openai.resources.chat  # the SDK would import this on first use, from several threads at once
from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from tickler_runner.model.providers import Connection, find_url, model_id, require_key
from tickler_runner.model.providers.tls import tls_context
from tickler_runner.model.types import Provider

# OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores `max_completion_tokens`.
_OPENAIS_HOSTS = (".openai.com", ".azure.com")
# The library's handling of <think> loses an answer that only mentions the tag, and keeps reasoning that has no opening
# tag. It cannot be turned off, so it is given tags that no model writes, and text/reasoning.py does the work.
_UNUSED_THINKING_TAGS = ("<earlier-reasoning>", "</earlier-reasoning>")


class _ChatModel(OpenAIChatModel):
    """Small servers leave out or misshape what an answer has no need of, and the answer has been paid for."""

    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        given = _given(response.model_dump(warnings=False))
        completion = {"id": "", "model": self.model_name, **given, "object": "chat.completion", "created": 0}
        if usage := given.get("usage"):
            completion["usage"] = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0, **_given(usage)}
        for index, choice in enumerate(given.get("choices", ())):
            choice["index"] = index
            if message := choice.get("message"):
                message["role"] = "assistant"
                message["tool_calls"] = [_whole(call) for call in message.get("tool_calls") or ()]
        return LenientChatCompletion.model_validate(completion)


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _whole(call: dict[str, Any]) -> dict[str, Any]:
    function = {"arguments": "", **_given(call.get("function") or {})}
    if not isinstance(function["arguments"], str):
        function["arguments"] = json.dumps(function["arguments"])
    return {"id": "", "type": "function", **_given(call), "function": function}


@asynccontextmanager
async def connect(provider: Provider, timeout: float) -> AsyncIterator[Connection]:
    url = find_url(provider, "OPENAI_BASE_URL")
    key = require_key(provider, "OPENAI_API_KEY", own_server=url is not None)
    http = openai.DefaultAsyncHttpxClient(follow_redirects=False, verify=tls_context())
    async with openai.AsyncOpenAI(
        api_key=key, base_url=url, timeout=timeout, max_retries=0, http_client=http
    ) as client:
        profile = OpenAIModelProfile(
            openai_chat_supports_max_completion_tokens=client.base_url.host.endswith(_OPENAIS_HOSTS),
            thinking_tags=_UNUSED_THINKING_TAGS,
        )
        yield Connection(
            _ChatModel(model_id(provider), provider=OpenAIProvider(openai_client=client), profile=profile), [key]
        )
