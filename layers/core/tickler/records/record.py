"""Keys, and the base class of every stored record."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec


class Key(NamedTuple):
    """A partition key and a sort key."""

    pk: str
    sk: str

    @property
    def kind(self) -> str:
        return self.sk.partition("#")[0]

    @property
    def tenant(self) -> str:
        return self.pk.split("#")[1]


def tenant_key(tenant: str, sk: str) -> Key:
    return Key(f"tenant#{tenant}", sk)


def tenant_list(tenant: str, kind: str, status: str) -> str:
    """The name of the list of a tenant's tasks, runs or signals that have one status."""
    return f"tenant#{tenant}#{kind}#{status}"


def session_key(tenant: str, session: str, sk: str = "session") -> Key:
    return Key(f"session#{tenant}#{session}", sk)


class SessionRef(msgspec.Struct, frozen=True):
    """The session that a record belongs to."""

    tenant: str
    session: str
    generation: int = msgspec.field(default=0, name="life")
    """Goes up when the session is deleted, so that its id can be used again while the old data is being erased."""

    @property
    def partition(self) -> str:
        return f"session#{self.tenant}#{self.session}#{self.generation}"

    @property
    def session_key(self) -> Key:
        return session_key(self.tenant, self.session)

    def key(self, kind: str, *names: object) -> Key:
        return Key(self.partition, "#".join(map(str, (kind, *names))))

    def in_generation(self, generation: int) -> "SessionRef":
        return SessionRef(self.tenant, self.session, generation)

    def list_name(self, *names: str) -> str:
        return "#".join((self.partition, *names))

    @classmethod
    def of(cls, key: Key) -> "SessionRef":
        _, tenant, session, generation = key.pk.split("#")
        return cls(tenant, session, int(generation))


@dataclass(frozen=True, kw_only=True)
class Record:
    """The store fills in the four fields here."""

    version: int = field(default=0, compare=False)
    """0 until it is stored."""
    token: str = field(default="", compare=False, repr=False)
    """Random, and new with each write."""
    written_at: datetime = field(default=datetime.min.replace(tzinfo=UTC), compare=False)
    position: str = field(default="", compare=False)
    """Sorts records in the order in which they were made."""

    @property
    def key(self) -> Key:
        raise NotImplementedError

    @property
    def wake_at(self) -> datetime | None:
        """When the timer must look at it. `written_at` means that it has pending work now."""
        return None

    @property
    def expires_at(self) -> datetime | None:
        """When the engine may delete it."""
        return None

    @property
    def listed_in(self) -> str | None:
        """The name of the list that it appears in, ordered by `position`."""
        return None

    @property
    def facets(self) -> tuple[str, ...]:
        """What a list can filter by without reading it, status first. With any, it is in a tenant list too."""
        return ()
