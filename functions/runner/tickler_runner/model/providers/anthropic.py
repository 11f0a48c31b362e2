"""Anthropic's Messages API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anthropic.resources.beta  # the SDK would import this on first use, from several threads at once
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.profiles.anthropic import AnthropicModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider

from tickler_runner.model.providers import Connection, find_url, model_id, require_key
from tickler_runner.model.providers.tls import tls_context
from tickler_runner.model.types import Provider


@asynccontextmanager
async def connect(provider: Provider, timeout: float) -> AsyncIterator[Connection]:
    url = find_url(provider, "ANTHROPIC_BASE_URL")
    key = require_key(provider, "ANTHROPIC_API_KEY", own_server=url is not None)
    http = anthropic.DefaultAsyncHttpxClient(follow_redirects=False, verify=tls_context())
    async with anthropic.AsyncAnthropic(
        api_key=key, base_url=url, timeout=timeout, max_retries=0, http_client=http
    ) as client:
        # Otherwise the library sends a second request when the first one's reasoning is refused.
        profile = AnthropicModelProfile(anthropic_binds_thinking_blocks=False)
        yield Connection(
            AnthropicModel(model_id(provider), provider=AnthropicProvider(anthropic_client=client), profile=profile),
            [key],
        )
