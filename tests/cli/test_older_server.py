"""The commands of the first release, against a server that has only that release's routes and fields."""

import json

import pytest

from tests.cli.test_client import ROOT

# Copied from the first release's openapi.json.
RELEASED_FIELDS = {
    "Task": """id status kind prompt command reminder type value description next_run_at fired_at last_run
        timezone follows_session context start_at counts_from until max_runs counted_runs catch_up
        overlap timeout model_timeout working_time retries model tools summarize daily_token_limit
        on_fire created_at duplicate note""",
    "RunDetail": """id task_id kind due_at status missed attempts output summary error usage ended_at skill input
        approved_by tool_calls signals""",
    "Run": """id task_id kind due_at status missed attempts output summary error usage ended_at skill input
        approved_by""",
    "Signal": """id session kind text title task_id run_id due_at fired_at status choices skill input data
        context previous_error snoozed_until skill_run_id deliveries""",
    "Session": """id timezone model daily_token_limit open closes_at live_tasks created_at""",
}
NEW_REQUESTS = ("/v1/bots", "/preview", "/skip", "scheduled=", '"interactive"')


def as_released(value):
    if isinstance(value, list):
        return list(map(as_released, value))
    if not isinstance(value, dict):
        return value
    kept = next((names for names in map(str.split, RELEASED_FIELDS.values()) if set(names) <= set(value)), value)
    return {name: as_released(value[name]) for name in kept}


@pytest.fixture(autouse=True)
def released_server(gateway):
    answer_now = gateway.answer

    def answer(method, target, headers, body):
        if new := next((each for each in NEW_REQUESTS if each in f"{target} {body}"), None):
            status, code = (404, "not_found") if new.startswith("/") else (422, "unknown_field")
            return status, {}, json.dumps({"code": code, "detail": f"There is no route or field {new}."}).encode()
        status, headers, body = answer_now(method, target, headers, body)
        return status, headers, json.dumps(as_released(json.loads(body))).encode() if body else body

    gateway.answer = answer


def test_the_released_commands_work_and_every_object_has_all_its_fields(tickler):
    task = tickler("add", "daily at 9am", "--reminder", "Tea.", "--json").json
    run = tickler("run", task["id"], "--wait", "--json").json
    objects = {
        "Task": task,
        "RunDetail": run,
        "Signal": run["signals"][0],
        "Session": tickler("session", "--json").json,
    }
    schemas = json.loads((ROOT / "openapi.json").read_text())["components"]["schemas"]
    for name, found in objects.items():
        assert set(schemas[name]["properties"]) <= set(found), name

    for command in ("show", "runs", "pause", "resume"):
        assert "Tea." in tickler(command, task["id"]).ok
    for command in ("list", "inbox", "export"):
        assert "Tea." in tickler(command).ok
    assert "1 created" in tickler("import", "-", "-s", "copy", input=tickler("export").ok).ok
    assert "name it: tickler runs TASK" in tickler("runs").ok
    assert "Nothing is broken" in tickler("doctor").ok


def test_a_sentence_typed_on_a_terminal_is_carried_out(tickler, default, monkeypatch):
    monkeypatch.setattr("tickler_cli.commands.messages.is_interactive", lambda: True)
    tickler("say", "Remind me in 10 minutes to stretch").ok
    assert [task["reminder"] for task in default.items("tasks")] == ["stretch"]


def test_a_newer_command_says_to_upgrade_the_server(tickler, default):
    task_id = default.create(reminder="Tea.", when="daily")
    for ran in tickler("skip", task_id), tickler("apply", "-", input="tasks: {a: {reminder: x, when: daily}}"):
        assert (ran.code, "upgrade it" in ran.err, "line" in ran.err) == (1, True, False)
