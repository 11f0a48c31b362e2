"""PUT makes a named task match its body, and repeating it changes nothing."""

import pytest

from tests.harness import at_once, writing


def test_it_creates_and_then_replaces_keeping_the_id(api):
    created = api.put("tasks/digest", prompt="Look.", when="daily", retries=0, tools=[], catch_up="skip", urgent=True)
    assert (created.status, created.json["name"]) == (201, "digest")
    replaced = api.put("tasks/digest", prompt="Look again.", when="daily")
    fresh = api.in_session("other").put("tasks/digest", prompt="Look again.", when="daily").ok
    assert replaced.status == 200
    assert replaced.json == fresh | {"id": created.json["id"], "session": "main"}


@pytest.mark.parametrize(
    "when", ["every 7 hours", "in 20 days", "every other Tuesday at 5pm", "every week", "every day for 30 days"]
)
def test_the_same_wording_keeps_its_first_meaning(world, api, when):
    api.put("tasks/a", reminder="One.", when=when).ok
    world.advance("9d5h")
    before, stored = api.task("a"), world.table()
    assert api.put("tasks/a", reminder="One.", when=f" {when.upper()}").ok == before
    assert world.table() == stored
    assert api.put("tasks/a", reminder="Two.", when=when).ok == before | {"reminder": "Two."}


def test_other_wording_is_read_now_even_if_it_once_meant_the_same(world, api):
    api.put("tasks/a", reminder="Go.", when="Tuesday at 9am").ok
    world.advance("1d")
    assert api.put("tasks/a", reminder="Go.", when="tomorrow at 9am").ok["value"] == "2027-01-13T09:00:00"


def test_the_same_times_keep_the_cadence_and_the_count_and_new_ones_do_not(world, api):
    api.create(reminder="Go.", when="every 2 hours", name="a", max_runs=5)
    world.advance("4h30m")
    task = api.put("tasks/a", reminder="Go.", type="interval", value="120m", max_runs=4).ok
    assert (task["next_run_at"], task["counted_runs"], task["max_runs"]) == ("2027-01-11T13:00:00Z", 2, 4)
    task = api.put("tasks/a", reminder="Go.", when="every 3 hours", max_runs=2).ok
    assert (task["next_run_at"], task["counted_runs"]) == ("2027-01-11T14:30:00Z", 0)


def test_it_undoes_an_edit_and_returns_to_the_first_cadence(world, api):
    api.put("tasks/a", reminder="Go.", when="every other Tuesday at 5pm").ok
    world.advance("3d")
    before = api.task("a")
    api.patch("tasks/a", when="every hour", nag="5m").ok
    assert api.put("tasks/a", reminder="Go.", when="every other Tuesday at 5pm").ok == before | {"counted_runs": 0}


@pytest.mark.parametrize("when", ["in 2 hours", "2027-01-11T09:00", "every hour, 2 times"])
def test_finished_work_is_not_started_again(world, api, when):
    task_id = api.put("tasks/a", reminder="Go.", when=when).ok["id"]
    world.advance("3d")
    again = api.put("tasks/a", reminder="Go.", when=when)
    assert (again.status, again.json["id"], again.json["next_run_at"]) == (200, task_id, None)
    assert "already run" in again.json["note"]
    world.advance("60d")
    assert api.put("tasks/a", reminder="Go.", when=when).refusal == (409, "task_ended")
    assert api.put("tasks/a", reminder="Other.", when="in 2 hours").status == 201


def test_a_cancelled_task_is_created_anew(world, api):
    api.put("tasks/a", reminder="Go.", when="in 1 minute").ok
    world.advance("1m")
    api.put("tasks/a", reminder="Other.", when="in 1 minute").ok
    api.delete("tasks/a").ok
    assert api.put("tasks/a", reminder="Go.", when="in 1 minute").status == 201


def test_a_pause_stays_even_on_an_overdue_one_shot(world, api):
    task_id = api.create(reminder="Go.", when="in 1 hour")
    value = api.post(f"tasks/{task_id}/pause").ok["value"]
    world.advance("2d")
    task = api.put(f"tasks/{task_id}", reminder="Went.", type="once", value=value).ok
    assert (task["status"], task["reminder"], task["name"]) == ("paused", "Went.", None)
    assert api.put(f"tasks/{task_id}", reminder="Go.", when="2027-01-12T09:00").refusal == (422, "in_the_past")


def test_the_kind_may_change(world, api, commands):
    task_id = api.put("tasks/a", reminder="Go.", when="every hour", nag="5m").ok["id"]
    assert api.put("tasks/a", command="echo hello", when="every hour").ok["id"] == task_id
    world.advance("1h1m")
    assert [run["output"] for run in api.runs("a")] == ["hello\n"]


def test_a_key_without_commands_can_neither_make_nor_replace_a_command(world, api, commands):
    api.put("tasks/a", command="true", when="daily").ok
    api.put("tasks/b", reminder="Go.", when="daily").ok
    limited = type(api)(world, api.post("/v1/keys", permissions=[]).ok["key"])
    assert limited.put("tasks/a", reminder="Go.", when="daily").status == 403
    assert limited.put("tasks/b", command="true", when="daily").status == 403


def test_a_preview_stores_nothing(world, api):
    api.put("tasks/preview", reminder="Go.", when="daily").ok
    stored = world.table()
    for name in ("preview", "new"):
        shown = api.put(f"tasks/{name}/preview", reminder="Stop.", when="daily at 5pm").ok
        assert (shown["task"]["name"], shown["next"][0]) == (name, "2027-01-11T17:00:00Z")
    assert world.table() == stored


@pytest.mark.parametrize(
    ("path", "fields", "refusal"),
    [
        ("Not A Name", {}, (422, "invalid_field")),
        ("a", {"name": "b"}, (422, "invalid_field")),
        ("a", {"move": "8am"}, (422, "invalid_schedule")),
        ("a", {"reminder": None}, (422, "invalid_job")),
        ("a", {"when": None}, (422, "invalid_schedule")),
        ("a", {"when": "daily at 5pm", "expect": "2027-01-11T09:00"}, (409, "reading_changed")),
        ("task-00000000", {}, (404, "not_found")),
    ],
)
def test_a_bad_request_changes_nothing(api, path, fields, refusal):
    before = api.put("tasks/a", reminder="Go.", when="daily").ok
    assert api.put(f"tasks/{path}", **{"reminder": "Other.", "when": "daily"} | fields).refusal == refusal
    assert api.items("tasks") == [before]


@pytest.mark.both_engines
def test_requests_that_race_make_one_task(api):
    answers = at_once(6, lambda n: api.put("tasks/a", reminder=f"Text {n % 3}.", when="every hour"))
    assert sorted(answer.status for answer in answers) == [200] * 5 + [201]
    (task,) = api.items("tasks?status=all")
    assert {answer.json["id"] for answer in answers} == {task["id"]}


def test_a_create_that_died_after_taking_the_name_is_finished_by_the_next_put(world, api):
    world.fail(writing("session", '"name":"a"'), after=True)
    assert api.put("tasks/a", reminder="One.", when="every hour").status == 503
    assert api.put("tasks/a", reminder="Two.", when="every hour").status == 200
    world.advance("1h")
    assert [signal["text"] for signal in api.signals()] == ["Two."]
