"""The interface of the table. It knows items and their keys, and nothing of records."""

import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple, Protocol

from tickler.records.record import Key

# Part of the stored format: the sweeper reads exactly these shards.
WAKE_SHARDS = 8
BEGINNING = datetime.fromtimestamp(0, UTC)

ListIndex = Literal["lists", "tenant_lists"]


class Item(NamedTuple):
    """A record as it is stored. A table gives 0 or "" for a part that a damaged item lacks."""

    key: Key
    format: int
    version: int
    token: str
    body: str | bytes
    """JSON, or deflated JSON."""
    wake_at: datetime | None = None
    expires_at: datetime | None = None
    listed_in: str | None = None
    position: str | None = None
    """Its place in both of its lists."""
    tenant_list: str | None = None
    """A second list, which spans a tenant's sessions."""

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now


def wake_shard(key: Key) -> int:
    return zlib.crc32(f"{key.pk} {key.sk}".encode()) % WAKE_SHARDS


class Table(Protocol):
    """A write is one item, and is durable when it returns. Any method may raise `Unavailable`.

    An expired item may be returned until the engine deletes it. The indexes may lag; all other reads are current.
    """

    def get(self, key: Key) -> Item | None: ...

    def get_many(self, keys: Sequence[Key]) -> list[Item]:
        """Those that exist, in any order. `keys` holds no key twice."""

    def put(self, item: Item, expected_token: str | None, now: datetime) -> None:
        """Replace the item that has `expected_token`, or raise `Stale`. With None, the key must be free or expired."""

    def delete(self, key: Key, expected_token: str) -> None:
        """Delete the item, or raise `Stale` if it has another token. A missing item is no error."""

    def discard(self, keys: Sequence[Key]) -> None:
        """Delete without a condition."""

    def postpone(self, key: Key, until: datetime) -> None:
        """Move an item in the wake index without reading its body. Does nothing if it is not in the index."""

    def starting_with(self, prefix: Key) -> list[Item]:
        """The items in `prefix.pk` whose sort key starts with `prefix.sk`, in the order of their keys."""

    def keys_in(self, partition: str) -> Iterator[Key]: ...

    def scan_page(self, after: Key | None, limit: int) -> tuple[list[Item], Key | None]:
        """Some of all the items, in a fixed order, and the key to go on after. That is None at the end."""

    def listed(self, name: str, before: str | None, page: int, index: ListIndex = "lists") -> Iterator[tuple[str, Key]]:
        """From a list index: a list's positions and keys, newest first, fetched `page` at a time."""

    def waking(self, shard: int, since: datetime, until: datetime) -> Iterator[tuple[Key, datetime]]:
        """From the wake index: what a shard holds from `since` to `until` inclusive, earliest first."""
