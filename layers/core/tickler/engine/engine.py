"""One implementation of each interface: AWS in a stack, and SQLite under `tickler serve`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from tickler.engine.queues import Alarms, Queues
from tickler.engine.table import Table


class Topic(Protocol):
    def publish(self, subject: str, text: str) -> None:
        """Send to the subscribers of `sns` channels, or raise `Failure`."""


@dataclass(frozen=True, kw_only=True)
class Engine:
    table: Table
    queues: Queues
    alarms: Alarms
    topic: Topic
    read_secret: Callable[[str], str]
    """The value of a named secret, or a `Failure`."""
    check_health: Callable[[], None] = lambda: None
    """Raises `Unavailable` if the engine knows that it cannot do its work."""
