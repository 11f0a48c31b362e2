"""`tickler import --from nclaw`."""

import sqlite3
from contextlib import closing

import pytest

from tests.cli.test_transfer import coming

COLUMNS = (
    "id text PRIMARY KEY, chat_id integer, thread_id integer, prompt text, schedule_type text, schedule_value text, "
    "context_mode text, status text, next_run datetime, last_run datetime, last_result text, created_at datetime"
)


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "my nclaw?.db"

    def add(prompt, type, value, status="active", next_run=None, chat=7, thread=0):
        row = (f"task-1-{prompt}", chat, thread, prompt, type, value, "isolated", status, next_run)
        connection.execute("INSERT INTO scheduled_tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)", row)
        return path

    # It stays open, as it does while nclaw runs, so the rows are only in the write-ahead log.
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(f"PRAGMA journal_mode=WAL; CREATE TABLE scheduled_tasks ({COLUMNS})")
        yield add


def test_its_live_tasks_become_prompts_with_the_same_times(tickler, default, database):
    database("a", "cron", "0 9 * * 1-5", next_run="2027-01-11 09:00:00+01:00")
    database("b", "interval", "5h30m", next_run="2027-01-11 10:15:00.123456789+01:00")
    database("c", "once", "2027-01-20T15:00:00", next_run="2027-01-20 15:00:00+01:00")
    database("d", "cron", "0 9 */20 * 2")
    database("e", "cron", "@daily", "paused")
    database("f", "once", "2027-01-01T15:00:00", "completed")
    path = database("g", "once", "2027-01-02T15:00:00")
    for result in ("created", "present"):
        assert [it["result"] for it in tickler("import", "--from", "nclaw", path, "--json").json] == [result] * 5 + [
            "past"
        ]
    assert {prompt: times[:3] for prompt, times in coming(default).items()} == {
        "a": ["2027-01-11T08:00:00Z", "2027-01-12T08:00:00Z", "2027-01-13T08:00:00Z"],
        "b": ["2027-01-11T09:15:00Z", "2027-01-11T14:45:00Z", "2027-01-11T20:15:00Z"],
        "c": ["2027-01-20T14:00:00Z"],
        "d": ["2027-01-12T08:00:00Z", "2027-01-19T08:00:00Z", "2027-01-21T08:00:00Z"],
    }
    assert {task["context"] for task in default.items("tasks")} == {"isolated"}


def test_a_task_that_cannot_be_taken_is_reported(tickler, default, database):
    database("a", "interval", "1s")
    ran = tickler("import", "--from", "nclaw", database("b", "interval", "1h"))
    assert (ran.code, "repeats too often" in ran.out, len(default.items("tasks"))) == (1, True, 1)


def test_another_zone_is_noticed(tickler, default, database):
    path = database("a", "cron", "0 9 * * *", next_run="2027-01-12 09:00:00+09:00")
    assert "--timezone" in tickler("import", "--from", "nclaw", path).err
    tickler("import", "--from", "nclaw", path, "--timezone", "Asia/Tokyo").ok
    assert [task["next_run_at"] for task in default.items("tasks")] == ["2027-01-12T00:00:00Z"]


def test_chats_are_not_mixed_unasked(tickler, default, database):
    database("a", "cron", "@daily")
    database("b", "cron", "@daily", chat=-100)
    path = database("c", "cron", "@daily", chat=-100, thread=4)
    assert "chats 7 (1), -100 (2). Choose one with --chat" in tickler("import", "--from", "nclaw", path).err
    tickler("import", "--from", "nclaw", path, "--chat", "-100:4").ok
    assert [task["prompt"] for task in default.items("tasks")] == ["c"]


def test_another_file_is_refused_and_none_is_created(tickler, tmp_path):
    (tmp_path / "text").write_text("0 3 * * * true\n" * 20)
    for name in ("text", "missing"):
        assert "cannot be read as nclaw's database" in tickler("import", "--from", "nclaw", tmp_path / name).err
    assert not (tmp_path / "missing").exists()
