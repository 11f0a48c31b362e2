"""The tokens that a task, a session or a tenant used in one day."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tickler.records.record import Key, Record

# Outlasts that day in any zone.
KEEP = timedelta(days=3)


@dataclass(frozen=True, kw_only=True)
class Spend(Record):
    at: Key
    """Its key, which says whose tokens these are and on which day."""
    tokens: int = 0

    @property
    def key(self) -> Key:
        return self.at

    @property
    def expires_at(self) -> datetime:
        return self.written_at + KEEP
