"""The table, on SQLite. Each conditional write is one statement."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from tickler.engine.errors import Stale
from tickler.engine.table import Item, ListIndex, wake_shard
from tickler.records.record import Key
from tickler_cli.local.sqlite_engine.data_file import COLUMNS, INSERT
from tickler_cli.local.sqlite_engine.database import Database

# Rows in one statement, so that no long read or delete holds up other threads.
PAGE = 500
LAST_ROW = 2**63 - 1
_LAST_CHARACTER = "\U0010ffff"

_SELECT = f"SELECT {COLUMNS} FROM items"
_BY_KEYS = "json_each(?) CROSS JOIN items ON pk = json_extract(value, '$[0]') AND sk = json_extract(value, '$[1]')"
_SELECT_MANY = f"SELECT {COLUMNS} FROM {_BY_KEYS}"
_SET = ", ".join(f"{name} = ?{number}" for number, name in enumerate(COLUMNS.split(", ")[2:], start=3))
_UPSERT = f"{INSERT} ON CONFLICT (pk, sk) DO UPDATE SET {_SET}"
_CREATE = f"{_UPSERT} WHERE expires_at <= ?12"
_UPDATE = f"UPDATE items SET {_SET} WHERE pk = ?1 AND sk = ?2 AND token = ?12"
_LIST_COLUMNS = {"lists": "list", "tenant_lists": "tenant_list"}


class WakeEntry(NamedTuple):
    """An entry of the wake index, which is ordered by time and then by row."""

    at: int
    row: int
    key: Key


class SqliteTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.watchers: list[Callable[[Item], None]] = []
        """Called with each item that was written. They must not block, raise or use the table."""

    def get(self, key: Key) -> Item | None:
        rows = self._database.read(f"{_SELECT} WHERE pk = ? AND sk = ?", key)
        return _to_item(rows[0]) if rows else None

    def get_many(self, keys: Sequence[Key]) -> list[Item]:
        return [_to_item(row) for page in _json_pages(keys) for row in self._database.read(_SELECT_MANY, [page])]

    def put(self, item: Item, expected_token: str | None, now: datetime) -> None:
        statement, condition = (_CREATE, _seconds(now)) if expected_token is None else (_UPDATE, expected_token)
        if not self._database.write(statement, (*_to_row(item), condition), partial(self._notify, item)):
            raise Stale

    def delete(self, key: Key, expected_token: str) -> None:
        statement = "DELETE FROM items WHERE pk = ? AND sk = ? AND token = ?"
        if not self._database.write(statement, (*key, expected_token)) and self.get(key):
            raise Stale

    def discard(self, keys: Sequence[Key]) -> None:
        for page in _json_pages(keys):
            self._database.write(f"DELETE FROM items WHERE id IN (SELECT items.id FROM {_BY_KEYS})", [page])

    def postpone(self, key: Key, until: datetime) -> None:
        statement = "UPDATE items SET wake_at = ? WHERE pk = ? AND sk = ? AND wake_at IS NOT NULL"
        self._database.write(statement, (_seconds(until), *key))

    def starting_with(self, prefix: Key) -> list[Item]:
        query = f"{_SELECT} WHERE pk = ? AND sk >= ? AND sk < ? ORDER BY sk"
        return list(map(_to_item, self._database.read(query, (*prefix, prefix.sk + _LAST_CHARACTER))))

    def keys_in(self, partition: str) -> Iterator[Key]:
        query, after = f"SELECT sk FROM items WHERE pk = ? AND sk > ? ORDER BY sk LIMIT {PAGE}", ""
        while rows := self._database.read(query, (partition, after)):
            yield from (Key(partition, sk) for (sk,) in rows)
            after = rows[-1][0]

    def scan_page(self, after: Key | None, limit: int) -> tuple[list[Item], Key | None]:
        query = f"{_SELECT} WHERE (pk, sk) > (?, ?) ORDER BY pk, sk LIMIT ?"
        items = list(map(_to_item, self._database.read(query, (*(after or ("", "")), limit))))
        return items, items[-1].key if len(items) == limit else None

    def listed(self, name: str, before: str | None, page: int, index: ListIndex = "lists") -> Iterator[tuple[str, Key]]:
        query = (
            f"SELECT position, id, pk, sk FROM items WHERE {_LIST_COLUMNS[index]} = ? AND (position, id) < (?, ?)"
            " ORDER BY position DESC, id DESC LIMIT ?"
        )
        last = (before or _LAST_CHARACTER, 0)
        while True:
            rows = self._database.read(query, (name, *last, page))
            yield from ((position, Key(pk, sk)) for position, _, pk, sk in rows)
            if len(rows) < page:
                return
            last = rows[-1][:2]

    def waking(self, shard: int, since: datetime, until: datetime) -> Iterator[tuple[Key, datetime]]:
        """One index holds all shards, since one file has no partitions to spread a load over."""
        after = (int(since.timestamp()), 0)
        while entries := self.wake_entries(after, until.timestamp(), PAGE):
            yield from ((key, datetime.fromtimestamp(at, UTC)) for at, _, key in entries if wake_shard(key) == shard)
            after = entries[-1][:2]

    # The rest is for the local stack, and is not part of `Table`.

    def wake_entries(self, after: tuple[int, int], until: float | None, most: int) -> list[WakeEntry]:
        """The entries that follow `after`, which is a time and a row. `until` is included."""
        # In two parts, since SQLite would not seek to a row within one time, and thousands may share a time.
        query = (
            "SELECT wake_at, id, pk, sk FROM items WHERE wake_at = ?1 AND id > ?2 AND ?1 <= ?3 UNION ALL"
            " SELECT wake_at, id, pk, sk FROM items WHERE wake_at > ?1 AND wake_at <= ?3 ORDER BY 1, 2 LIMIT ?4"
        )
        rows = self._database.read(query, (*after, LAST_ROW if until is None else until, most))
        return [WakeEntry(at, row, Key(pk, sk)) for at, row, pk, sk in rows]

    def overwrite(self, item: Item) -> None:
        self._database.write(_UPSERT, _to_row(item), partial(self._notify, item))

    def scan(self) -> Iterator[Item]:
        items, after = self.scan_page(None, PAGE)
        while items:
            yield from items
            items, after = self.scan_page(after, PAGE) if after else ([], None)

    def expired_keys(self, now: datetime) -> list[Key]:
        """A page of them."""
        query = f"SELECT pk, sk FROM items WHERE expires_at <= ? LIMIT {PAGE}"
        return [Key(*row) for row in self._database.read(query, (_seconds(now),))]

    def delete_expired(self, now: datetime) -> int:
        """Delete a page of them, and return how many."""
        statement = f"DELETE FROM items WHERE id IN (SELECT id FROM items WHERE expires_at <= ? LIMIT {PAGE})"
        return self._database.write(statement, (_seconds(now),))

    def _notify(self, item: Item) -> None:
        for watcher in self.watchers:
            watcher(item)


def _json_pages(keys: Sequence[Key]) -> Iterator[str]:
    return (json.dumps(keys[start : start + PAGE]) for start in range(0, len(keys), PAGE))


def _to_row(item: Item) -> tuple[object, ...]:
    times = _seconds(item.wake_at), _seconds(item.expires_at)
    lists = item.listed_in, item.position, item.tenant_list
    return *item.key, item.format, item.version, item.token, item.body, *times, *lists


def _to_item(row: Sequence[Any]) -> Item:
    pk, sk, format, version, token, body, wake_at, expires_at, *lists = row
    return Item(Key(pk, sk), format, version, token, body, _instant(wake_at), _instant(expires_at), *lists)


def _seconds(instant: datetime | None) -> int | None:
    return None if instant is None else int(instant.timestamp())


def _instant(seconds: int | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
