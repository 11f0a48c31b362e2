"""One module a provider. Each has a `connect`, whose client neither retries nor follows a redirect."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from pydantic_ai.models import Model

from tickler.errors import Failure
from tickler_runner.model.types import Provider


@dataclass(frozen=True)
class Connection:
    model: Model
    secrets: Sequence[str] = field(repr=False)
    """What the server is sent, and may echo."""


Connect = Callable[[Provider, float], AbstractAsyncContextManager[Connection]]


def model_id(provider: Provider) -> str:
    return provider.model.partition(":")[2]


def find_url(provider: Provider, variable: str) -> str | None:
    url = (provider.url or os.environ.get(variable, "")).strip()
    if url and not url.lower().startswith(("http://", "https://")):
        raise Failure("The model's URL must start with http:// or https://.", permanent=True)
    return url or None


def find_key(provider: Provider, variable: str) -> str | None:
    key = (provider.key or os.environ.get(variable, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise Failure("The model's key holds a line break or a stray character. Set it again.", permanent=True)
    return key or None


def require_key(provider: Provider, variable: str, *, own_server: bool) -> str:
    """The SDKs insist on a key, though a server of the user's own may want none."""
    key = find_key(provider, variable)
    if not key and not own_server:
        raise Failure(
            f"The model has no key. Set TICKLER_MODEL_KEY or {variable}; in a stack, name the key's SSM parameter.",
            permanent=True,
        )
    return key or "no-key-set"
