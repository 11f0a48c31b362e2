"""A record of everything that was ever written to the table, on either engine."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import msgspec


class Moment(NamedTuple):
    """A second of the clock, and a place among the things that happened in it."""

    second: float
    step: int = 0


@dataclass(frozen=True)
class Write:
    at: Moment
    kind: str
    key: tuple[str, str]
    body: dict
    """Plain JSON, so that reading it takes none of the code under test."""
    before: dict | None


class Ledger:
    def __init__(self, moment):
        self._moment = moment
        self.ledger = []
        self.watchers = []
        self.bodies = {}
        self.wakes = {}
        """What the wake index holds."""

    def stored(self, kind):
        """The bodies of that kind which are there now, by key."""
        return {key: body for key, body in self.bodies.items() if key.kind == kind}

    def note_write(self, item):
        key = item.key
        self.wakes.pop(key, None)
        if item.wake_at:
            self.wakes[key] = int(item.wake_at.timestamp())
        body = msgspec.json.decode(item.body if isinstance(item.body, str) else zlib.decompress(item.body))
        write = Write(self._moment(), key.kind, key, body, self.bodies.get(key))
        self.bodies[key] = body
        self.ledger.append(write)
        for watcher in self.watchers:
            watcher(write)

    def note_delete(self, key):
        self.bodies.pop(key, None)
        self.wakes.pop(key, None)
