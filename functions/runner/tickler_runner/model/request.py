"""Loads the chosen provider, and holds a request to its time."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from importlib import import_module

from tickler.errors import Failure, quoted
from tickler_runner.model.types import Answer, Provider, TimedOut, Tool, Turn

_PROVIDERS = ("bedrock", "anthropic", "openai")
# Threads that enter a package with circular imports at different modules can see it half made.
_importing = threading.Lock()


def ask(provider: Provider, system: str, turns: Sequence[Turn], tools: Sequence[Tool], timeout: float) -> Answer:
    """Make one request, of at most `timeout` real seconds. Raises `Failure` or `TimedOut`."""
    kind, _, model_id = provider.model.partition(":")
    if kind not in _PROVIDERS or not model_id:
        raise Failure(
            f"{quoted(provider.model)} is not a model. Write bedrock:ID, anthropic:ID or openai:ID.", permanent=True
        )
    if timeout <= 0:
        raise TimedOut
    with _importing:
        from tickler_runner.model.exchange import exchange

        connect = import_module(f"tickler_runner.model.providers.{kind}").connect

    outcome: Future[Answer] = Future()

    def work() -> None:
        try:
            outcome.set_result(exchange(connect, provider, system, turns, tools, timeout))
        except Exception as error:
            outcome.set_exception(error)

    # The exchange hangs up by itself, but a name look-up or a search for credentials cannot be interrupted.
    threading.Thread(target=work, name="model", daemon=True).start()
    if not wait([outcome], timeout).done:
        raise TimedOut
    return outcome.result()
