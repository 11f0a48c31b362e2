"""The contract of `Table`, on both engines."""

from datetime import datetime, timedelta

import pytest

from tests.harness import MONDAY, at_once
from tickler.engine.errors import Stale
from tickler.engine.table import BEGINNING, WAKE_SHARDS, Item, wake_shard
from tickler.records.record import Key

pytestmark = pytest.mark.both_engines

NOW = datetime.fromisoformat(MONDAY)
SECOND = timedelta(seconds=1)
PK = "session#default#main#0"


@pytest.fixture
def table(world, monkeypatch):
    monkeypatch.setattr("tickler_cli.local.sqlite_engine.table.PAGE", 7)
    return world.services.engine.table


def item(sk="task#1", token="first", pk=PK, body="{}", **parts):
    return Item(Key(pk, sk), 1, 1, token, body, **parts)


def add(table, *items):
    for each in items:
        table.put(each, None, NOW)
    return list(items)


def waking(table, since=BEGINNING, until=NOW + 1000 * SECOND):
    return sorted(entry for shard in range(WAKE_SHARDS) for entry in table.waking(shard, since, until))


@pytest.mark.parametrize(
    "body", ['{"text": "Grüße ✅ \' \\u0000"}', "123", bytes(range(256))], ids=["text", "digits", "bytes"]
)
def test_an_item_comes_back_as_it_was_put(table, body):
    whole = item("task#é'\"%_", body=body, wake_at=NOW, expires_at=NOW + SECOND, listed_in="tasks", position="007")
    bare = item("task#2", body=body)
    add(table, whole, bare)
    assert (table.get(whole.key), table.get(bare.key), table.get(Key(PK, "task#3"))) == (whole, bare, None)
    assert table.get_many([whole.key]) == [whole]


def test_a_write_needs_the_stored_token(table):
    (first,) = add(table, item())
    for wrong in (None, "other"):
        with pytest.raises(Stale):
            table.put(item(token="second"), wrong, NOW)
    assert table.get(first.key) == first
    table.put(item(token="second"), "first", NOW)
    assert table.get(first.key).token == "second"


def test_a_deleted_item_is_not_brought_back_by_an_update(table):
    with pytest.raises(Stale):
        table.put(item(token="second"), "first", NOW)
    assert table.get(item().key) is None


def test_an_expired_key_is_free_from_its_last_second(table):
    add(table, item(expires_at=NOW + SECOND))
    with pytest.raises(Stale):
        table.put(item(token="second"), None, NOW)
    table.put(item(token="second"), None, NOW + SECOND)
    assert table.get(item().key) == item(token="second")


@pytest.mark.parametrize("expected", [None, "first"])
def test_of_racing_writers_one_wins(table, expected):
    add(table, *([item()] if expected else []))

    def write(number):
        try:
            table.put(item(token=f"racer {number}"), expected, NOW)
        except Stale:
            return None
        return f"racer {number}"

    assert list(filter(None, at_once(8, write))) == [table.get(item().key).token]


def test_a_delete_needs_the_token_and_can_be_repeated(table):
    (stored,) = add(table, item())
    with pytest.raises(Stale):
        table.delete(stored.key, "other")
    table.delete(stored.key, "first")
    table.delete(stored.key, "first")
    assert table.get(stored.key) is None


def test_many_are_read_and_discarded_at_once(table):
    stored = add(table, *(item(f"run#{number:02}") for number in range(30)))
    keys = [Key(PK, f"run#{number:02}") for number in reversed(range(120))]
    assert (sorted(table.get_many(keys)), table.get_many([])) == (stored, [])
    table.discard([])
    table.discard(keys[:-1])
    assert table.get_many(keys) == stored[:1]


def test_a_prefix_gives_its_items_in_order_and_has_no_wildcards(table):
    add(table, *map(item, ("a_#2", "a_#10", "a_#é", "ab#1", "A_#1", "a_$")), item("a_#1", pk=f"{PK}1"))
    assert [each.key.sk for each in table.starting_with(Key(PK, "a_#"))] == ["a_#10", "a_#2", "a_#é"]


def test_a_partitions_keys_can_be_discarded_while_they_are_read(table):
    stored = add(table, *(item(f"run#{number:02}") for number in range(20)), item(pk=f"{PK}1"))
    seen = [key for key in table.keys_in(PK) if table.discard([key]) is None]
    assert (seen, list(table.keys_in(PK))) == ([each.key for each in stored[:20]], [])
    assert table.get(stored[20].key)


@pytest.mark.parametrize("page", [1, 4, 5, 100])
def test_a_list_is_newest_first_from_before_a_position(table, page):
    add(table, *(item(f"run#{n * 3 % 10}", listed_in="runs", position=f"{n:03}") for n in range(10)))
    add(table, item("other#1", listed_in="runs#2", position="005"))
    expected = [(f"{n:03}", Key(PK, f"run#{n * 3 % 10}")) for n in reversed(range(10))]
    assert list(table.listed("runs", None, page)) == expected
    assert list(table.listed("runs", "006", page)) == expected[4:]


def test_a_tenant_list_is_a_second_index_on_the_same_position(table):
    both = item("run#1", listed_in="runs", position="1", tenant_list="runs")
    only = item("run#2", pk=f"{PK}1", position="2#failed", tenant_list="runs")
    add(table, both, only, item("run#3", listed_in="runs", position="3"))
    assert list(table.listed("runs", None, 1, "tenant_lists")) == [("2#failed", only.key), ("1", both.key)]
    assert list(table.listed("runs", "2", 10, "tenant_lists")) == [("1", both.key)]
    assert [position for position, _ in table.listed("runs", None, 10)] == ["3", "1"]
    assert (table.get(both.key), table.get(only.key)) == (both, only)


@pytest.mark.parametrize("limit", [1, 4, 5, 100])
def test_a_scan_gives_each_item_once_even_while_they_are_rewritten(table, limit):
    stored, seen = add(table, *(item(f"run#{n}", pk=f"{PK}{n % 3}") for n in range(9))), []
    items, after = table.scan_page(None, limit)
    while True:
        assert len(items) <= limit
        seen += [each for each in items if each.key.kind == "run"]
        for each in items:
            table.put(each._replace(token="second"), each.token, NOW)
        if after is None:
            break
        items, after = table.scan_page(after, limit)
    assert sorted(seen) == sorted(stored)


def test_a_write_moves_an_item_in_and_out_of_both_indexes(table):
    (stored,) = add(table, item(wake_at=NOW, listed_in="open", position="1"))
    table.put(item(token="second", wake_at=NOW + SECOND, listed_in="done", position="1"), "first", NOW)
    assert waking(table) == [(stored.key, NOW + SECOND)]
    assert [len(list(table.listed(name, None, 10))) for name in ("open", "done")] == [0, 1]
    table.put(item(token="third"), "second", NOW)
    assert waking(table) == list(table.listed("done", None, 10)) == []


def test_a_wake_shard_gives_its_own_items_earliest_first_with_both_ends_included(table):
    stored = add(table, *(item(f"task#{n}", wake_at=NOW + n * 7 % 5 * SECOND) for n in range(50)))
    since, until = NOW + SECOND, NOW + 3 * SECOND
    for shard in range(WAKE_SHARDS):
        found = list(table.waking(shard, since, until))
        wanted = [(it.key, it.wake_at) for it in stored if wake_shard(it.key) == shard and since <= it.wake_at <= until]
        assert sorted(found) == sorted(wanted)
        assert [at for _, at in found] == sorted(at for _, at in wanted)


def test_postponing_changes_only_the_time_of_an_item_that_has_one(table):
    waiting, idle = add(table, item(body="{damaged", wake_at=NOW), item("task#2"))
    for key in (waiting.key, idle.key, Key(PK, "task#3")):
        table.postpone(key, NOW + SECOND)
    assert table.starting_with(Key(PK, "task#")) == [waiting._replace(wake_at=NOW + SECOND), idle]


def test_expired_items_are_deleted_in_time(world, table):
    add(table, *(item(f"run#{n:02}", expires_at=NOW + 60 * SECOND) for n in range(20)))
    kept = add(table, item("run#a", expires_at=NOW + 61 * SECOND), item("run#b"))
    world.advance("1m")
    assert table.starting_with(Key(PK, "run#")) == kept
