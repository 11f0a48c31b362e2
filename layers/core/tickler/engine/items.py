"""Records as stored items. docs/architecture.md describes the format."""

import dataclasses
import zlib
from functools import cache
from typing import TypeVar, cast

import msgspec

from tickler.engine.errors import Corrupt
from tickler.engine.migrations import upgrade
from tickler.engine.table import Item
from tickler.records.record import Record, tenant_list

R = TypeVar("R", bound=Record)

FORMAT = 1
# Small bodies stay readable in a database browser. Large ones are deflated, since JSON's escapes can make 100,000
# bytes of output six times as long, and a DynamoDB item holds 400 KB.
DEFLATE_OVER = 4_000

# The fields of records whose stored name differs from the code's. A stored name never changes.
STORED_NAMES = {
    "session_ref": "home",
    "request_id": "cause",
    "queue_entry": "turn",
    # Task
    "last_run_number": "claimed",
    "counted_runs": "counted",
    "pending_claims": "owed",
    "unfinished_runs": "unfinished",
    "stop_pending": "stopping",
    "last_sync": "rewrite",
    "slot_update_pending": "slot_owed",
    # Run
    "task_action": "then",
    "silent": "quiet",
    "reconciled": "settled",
    # Signal
    "deliveries_pending": "owes_deliveries",
    "run_pending": "owes_run",
    "repeat_pending": "owes_return",
    # Session
    "parked_keys": "held",
    "syncs_requested": "rewrites_asked",
    "syncs_done": "rewrites_done",
    "deleted_generations": "remains",
}


def to_item(record: Record) -> Item:
    fields = vars(record).copy()
    del fields["version"], fields["token"]
    for name, stored_name in _renamed_fields(cast(type, type(record))):
        fields[stored_name] = fields.pop(name)
    body, listed_in = msgspec.json.encode(fields), record.listed_in
    key, facets = record.key, record.facets
    return Item(
        key=key,
        format=FORMAT,
        version=record.version,
        token=record.token,
        body=zlib.compress(body) if len(body) > DEFLATE_OVER else body.decode(),
        wake_at=record.wake_at,
        expires_at=record.expires_at,
        listed_in=listed_in,
        position="#".join((record.position, *facets)) if listed_in else None,
        tenant_list=tenant_list(key.tenant, key.kind, facets[0]) if listed_in and facets else None,
    )


def from_item(kind: type[R], item: Item) -> R:
    """Raises `Corrupt` for a damaged item, and for one that a later version wrote."""
    if not (0 < item.format <= FORMAT and item.version and item.token):
        raise Corrupt(item.key)
    try:
        body = item.body if isinstance(item.body, str) else zlib.decompress(item.body)
        fields = upgrade(item.key.kind, msgspec.json.decode(body, type=dict))
        for name, stored_name in _renamed_fields(cast(type, kind)):
            if stored_name in fields:
                fields[name] = fields.pop(stored_name)
        fields["version"], fields["token"] = item.version, item.token
        return msgspec.convert(fields, kind)
    except (KeyError, TypeError, ValueError, msgspec.DecodeError, zlib.error):
        raise Corrupt(item.key) from None


@cache
def _renamed_fields(kind: type) -> list[tuple[str, str]]:
    """Each as its name in the code, and its stored name."""
    return [(field.name, STORED_NAMES[field.name]) for field in dataclasses.fields(kind) if field.name in STORED_NAMES]
