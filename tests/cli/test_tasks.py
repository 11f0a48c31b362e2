import json

import pytest

from tests.model_server import Error
from tickler_cli.client.errors import CliError
from tickler_cli.client.session import resolve_id
from tickler_cli.terminal.times import format_distance


def test_a_sentence_is_scheduled_in_the_users_zone_and_listed_in_local_time(tickler, default):
    said = tickler("say", "Remind me at 11am today to stretch").ok
    (task,) = default.items("tasks")
    assert task["id"] in said
    assert task["next_run_at"] == "2027-01-11T10:00:00Z"
    assert tickler("list").ok.splitlines() == [
        "TASK           NEXT RUN                  SCHEDULE  JOB",
        f"{task['id']}  Mon 11 Jan 11:00, in 3 h  Once      reminder: stretch",
        "Times are in Europe/Berlin.",
    ]
    assert tickler("list", "--json").json == [task]


def test_a_session_keeps_its_zone_when_the_user_travels_until_told(tickler):
    tickler("add", "daily at 9am", "-r", "a")
    assert tickler("add", "daily at 9am", "-r", "b", "--json", TZ="Asia/Tokyo").json["timezone"] == "Europe/Berlin"
    tickler("session", "--timezone", "Asia/Tokyo", "--move-tasks")
    assert [task["timezone"] for task in tickler("list", "--json").json] == ["Asia/Tokyo"] * 2


@pytest.mark.parametrize("odd", ["Mars/Olympus", "CET-1CEST,M3.5.0,M10.5.0/3", "UTC+2"])
def test_an_odd_machine_zone_leaves_the_choice_to_the_server(tickler, odd):
    assert tickler("add", "daily at 9am", "-r", "a", "--json", TZ=odd).json["timezone"] == "UTC"


def test_a_task_is_managed_by_the_start_of_its_id(tickler, default):
    options = ["--prompt", "Look", "--max-runs", "3", "--tools", "", "--no-summarize", "--json"]
    task = tickler("add", "--type", "cron", "--value", "0 9 * * 1-5", *options).json
    assert (task["max_runs"], task["tools"], task["summarize"]) == (3, [], False)
    start = task["id"][5:8].upper()
    assert "Every Friday at 12:00" in tickler("edit", start, "fridays at noon", "--reset", "max-runs").ok
    assert default.task(task["id"])["max_runs"] is None
    assert "Fri 15 Jan 12:00, in 4 days" in tickler("show", start).ok
    for verb, status in [("pause", "paused"), ("resume", "active"), ("cancel", "cancelled")]:
        assert task["id"] in tickler(verb, start).ok
        assert default.task(task["id"])["status"] == status
    assert "Nothing is scheduled" in tickler("list").ok
    assert "cancelled" in tickler("list", "--all").ok
    assert tickler("show", start, "--json").json["id"] == task["id"]


def test_a_prefix_must_name_one_record():
    keys = [{"id": "key-1a00000000000000"}, {"id": "key-1b00000000000000"}]
    assert resolve_id("key", "key-1a", keys) == resolve_id("key", "1A", keys) == keys[0]["id"]
    with pytest.raises(CliError, match="2 keys") as raised:
        resolve_id("key", "1", keys)
    assert raised.value.extra["candidates"] == [key["id"] for key in keys]
    for nothing in ("", "key-", "../x"):
        with pytest.raises(CliError, match="No key"):
            resolve_id("key", nothing, keys)


def test_sessions_are_chosen_by_option_or_variable(tickler, api):
    tickler("say", "Remind me in 1 hour to a", TICKLER_SESSION="work")
    tickler("say", "Remind me in 1 hour to b", "--session", "me@home", TICKLER_SESSION="work")
    assert [task["reminder"] for task in api.in_session("work").items("tasks")] == ["a"]
    assert [task["reminder"] for task in tickler("--json", "-s", "me@home", "list").json] == ["b"]


def test_preview_schedules_nothing(tickler, default):
    lines = tickler("preview", "weekdays", "at", "9am", "-n", "2").ok.splitlines()
    assert lines[2:] == ["  Mon 11 Jan 09:00, in 60 min", "  Tue 12 Jan 09:00, in 25 h"]
    assert default.items("tasks") == []


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["say", "Remind me tomorrow at 4 to call"], 1, "4pm"),
        (["add", "2020-01-01 09:00", "-r", "x"], 1, "in the past"),
        (["add", "daily"], 2, "--reminder"),
        (["add", "-r", "x"], 2, "Say when"),
        (["add", "daily", "-r", "x", "--on-fire", "signal.raise", "--input", "{"], 2, "--input is not JSON"),
        (["edit", "task-12345678"], 2, "what to change"),
        (["cancel", "abc"], 1, "No task's id"),
        (["list", "-s", "a b"], 1, "letters, digits"),
        (["channels", "remove", ".."], 2, "cannot be used"),
    ],
)
def test_a_refusal_names_its_cause_on_standard_error(tickler, default, arguments, code, cause):
    ran = tickler(*arguments)
    assert (ran.code, ran.out) == (code, "")
    assert cause in ran.err
    assert default.items("tasks") == []


def test_a_refusal_is_json_when_asked(tickler):
    ran = tickler("preview", "tomorrow at 4", "--json")
    problem = json.loads(ran.out)
    assert (ran.code, problem["code"], len(problem["candidates"])) == (1, "ambiguous", 2)


def test_run_wait_prints_the_output_and_fails_with_the_run(model, tickler):
    model.add("All green.", Error(401))
    task_id = tickler("add", "daily", "-p", "Look", "--json").json["id"]
    assert tickler("run", task_id, "--wait").ok == "All green.\n"
    failed = tickler("run", task_id, "--wait")
    assert failed.code == 1
    assert "401" in failed.err
    assert [run["status"] for run in tickler("runs", task_id, "--json").json] == ["failed", "succeeded"]
    assert "All green." in tickler("runs", task_id).ok
    assert "10 in, 5 out" in tickler("show", f"run-{task_id[5:8]}-1").ok


def test_stored_text_cannot_drive_the_terminal(tickler, default):
    text = "a\x1b]0;title\x07 \x1b[2J\x9b1m\r\u202e[red]b[/red] :smile: \x1b[31mc"
    task_id = default.create(reminder=text, when="daily")
    default.post(f"tasks/{task_id}/run")
    for arguments in (["list"], ["show", task_id], ["inbox"], ["pause", task_id], ["say", "/schedule-list"]):
        shown = tickler(*arguments).ok
        assert "[red]b[/red] :smile:" in shown
        assert shown.replace("\n", "").isprintable()
    exact = tickler("show", task_id, "--json").ok
    assert exact.isascii()
    assert json.loads(exact)["reminder"] == text


@pytest.mark.parametrize(("columns", "first_word"), [(80, "TASK"), (40, "Task")])
def test_a_table_fits_the_terminal_and_loses_no_word(tickler, default, columns, first_word):
    default.create(reminder="water 日本語 the plants on the balcony and in the stairwell", when="weekdays at 9am")
    shown = tickler("list", TTY_COMPATIBLE="1", TERM="unknown", COLUMNS=str(columns), LINES="24").ok
    assert shown.split()[0] == first_word
    assert max(map(len, shown.splitlines())) <= columns
    assert {"balcony", "stairwell", "weekday"} <= set(shown.split())


def test_task_ids_are_completed(tickler, default):
    task_id = default.create(reminder="$(boom)", when="daily")
    offered = tickler(_TICKLER_COMPLETE="complete_bash", COMP_WORDS="tickler pause ta", COMP_CWORD="2")
    assert offered.ok.split() == [task_id]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0, "now"), (45, "in 45 s"), (-300, "5 min ago"), (3 * 3600 - 5, "in 3 h"), (3 * 86400, "in 3 days")],
)
def test_distances(seconds, words):
    assert format_distance(seconds) == words
