"""Bedrock's Converse, with the environment's own AWS credentials, or a Bedrock API key."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any

import botocore.session
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import NoRegionError, PartialCredentialsError, ProfileNotFound
from botocore.loaders import create_loader
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider

from tickler.errors import Failure
from tickler_runner.model.providers import Connection, find_key, find_url, model_id
from tickler_runner.model.types import Provider

# Shared, since each session would otherwise read megabytes of JSON again.
_SERVICE_MODELS = create_loader()


@asynccontextmanager
async def connect(provider: Provider, timeout: float) -> AsyncIterator[Connection]:
    key = find_key(provider, "AWS_BEARER_TOKEN_BEDROCK")
    config = Config(
        connect_timeout=timeout,
        read_timeout=timeout,
        retries={"total_max_attempts": 1},
        signature_version=UNSIGNED if key else None,
        tcp_keepalive=True,  # nothing is sent while the model thinks, and gateways drop idle connections
    )
    try:
        # One for each request, since a session is not thread-safe.
        session = _new_session()
        secrets = [key] if key else _credentials(session)
        url = find_url(provider, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME")
        client = session.create_client("bedrock-runtime", endpoint_url=url, config=config)
    except NoRegionError:
        raise Failure("Bedrock needs a Region. Set AWS_REGION.", permanent=True) from None
    except (ProfileNotFound, PartialCredentialsError) as error:
        raise Failure(f"Bedrock needs AWS credentials. {error}", permanent=True) from None

    def authorize(request: Any, **_: Any) -> None:
        request.headers["Authorization"] = f"Bearer {key}"

    if key:
        client.meta.events.register("before-send", authorize)
    with closing(client):
        yield Connection(
            BedrockConverseModel(model_id(provider), provider=BedrockProvider(bedrock_client=client)), secrets
        )


def _new_session() -> Any:
    core = botocore.session.Session()
    core.register_component("data_loader", _SERVICE_MODELS)
    if region := os.environ.get("AWS_REGION"):
        core.set_config_variable("region", region)
    return core


def _credentials(session: Any) -> list[str]:
    found = session.get_credentials()
    if found is None:
        raise Failure("Bedrock needs AWS credentials. Set AWS_PROFILE, or run `aws configure`.", permanent=True)
    frozen = found.get_frozen_credentials()
    return [frozen.access_key, frozen.secret_key, frozen.token or ""]
