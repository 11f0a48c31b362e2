"""Creating, editing and listing tasks."""

import pytest

from tests.harness import at_once


def test_a_task_shows_its_job_schedule_and_options(api):
    answer = api.post("tasks", prompt="Look.", when="weekdays at 9am", timezone="europe/berlin", timeout="20m")
    assert answer.status == 201
    assert answer.json.items() >= {
        "status": "active",
        "kind": "prompt",
        "prompt": "Look.",
        "type": "cron",
        "value": "0 9 * * 1-5",
        "timezone": "Europe/Berlin",
        "next_run_at": "2027-01-11T08:00:00Z",
        "context": "group",
        "timeout": "20m",
        "model_timeout": "10m",
        "retries": 3,
        "created_at": "2027-01-11T07:00:00Z",
    }.items()  # fmt: skip
    assert "TICKLER_MODEL" in answer.json["note"]


def test_a_duplicate_is_the_task_that_is_there(world, api):
    first = api.create(reminder="Water.", type="interval", value="90m")
    world.advance("7s")

    again = api.post("tasks", reminder="Water.", when="every 90 minutes", retries=3, timezone="UTC")
    assert (again.status, again.json["id"], again.json["duplicate"]) == (200, first, True)
    assert api.create(reminder="Water.", type="interval", value="90m", max_runs=3) != first
    assert api.in_session("other").create(reminder="Water.", type="interval", value="90m") != first

    api.patch(f"tasks/{first}", reminder="Tea.").ok
    assert api.create(reminder="Tea.", type="interval", value="90m") == first
    api.delete(f"tasks/{first}").ok
    assert api.create(reminder="Tea.", type="interval", value="90m") != first


def test_racing_creates_of_one_task_make_one(world, api):
    answers = at_once(8, lambda _: api.post("tasks", reminder="Once.", when="every day at 9am"))
    assert sorted(answer.status for answer in answers) == [200] * 7 + [201]
    assert len({answer.json["id"] for answer in answers}) == len(world.alarms()) == 1
    assert sum(item.key.sk.startswith("task#") for item in world.table()) == 1


def test_a_session_holds_a_hundred_live_tasks_even_when_creates_race(api):
    tasks = [api.create(reminder=f"Number {n}.", when="in 2 minutes") for n in range(97)]
    answers = at_once(8, lambda n: api.post("tasks", reminder=f"Racer {n}.", when="in 2 minutes"))

    assert sorted(answer.status for answer in answers) == [201] * 3 + [409] * 5
    assert {answer.json["code"] for answer in answers if answer.status == 409} == {"limit_reached"}
    assert len(api.items("tasks?status=all")) == 100
    assert api.post("tasks", reminder="Number 5.", when="in 2 minutes").json["duplicate"]
    api.delete(f"tasks/{tasks[0]}").ok
    assert api.post("tasks", reminder="Room again.", when="in 2 minutes").status == 201


def test_an_edit_of_the_schedule_replaces_the_entry(world, api):
    task = api.create(reminder="Go.", when="every day at 9am", max_runs=5)
    edited = api.patch(f"tasks/{task}", when="weekdays at 8am").ok
    assert (edited["id"], edited["next_run_at"], edited["max_runs"]) == (task, "2027-01-11T08:00:00Z", 5)
    assert world.alarms() == [("task", "2027-01-11T08:00:00Z")]
    world.advance("1d")
    assert [run["due_at"] for run in api.runs(task)] == ["2027-01-11T08:00:00Z"]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"value": "0 10 * * *"}, {"value": "0 10 * * *", "until": "2027-02-01T23:59:59Z"}),
        ({"timezone": "Asia/Tokyo"}, {"next_run_at": "2027-01-12T00:00:00Z", "follows_session": False}),
        ({"until": None}, {"until": None, "next_run_at": "2027-01-11T09:00:00Z"}),
        ({"start_at": "2027-01-20"}, {"next_run_at": "2027-01-20T09:00:00Z"}),
        ({"when": "tomorrow at noon"}, {"type": "once", "until": None}),
        ({"when": "daily at 10am until March 3"}, {"until": "2027-03-03T23:59:59Z"}),
        ({"retries": None, "timeout": None}, {"retries": 3, "timeout": "30m", "model_timeout": "15m"}),
        ({"tools": [], "summarize": False}, {"tools": [], "summarize": False, "retries": 0}),
    ],
)
def test_an_edit_changes_only_what_it_names(api, edit, expected):
    task = api.create(prompt="Go.", type="cron", value="0 9 * * *", until="2027-02-01", retries=0, timeout="10m")
    assert api.patch(f"tasks/{task}", **edit).ok.items() >= expected.items()


def test_an_edit_cannot_change_the_kind_of_job(api):
    task = api.create(reminder="Go.", when="in 1 hour")
    assert api.patch(f"tasks/{task}", prompt="Think.").refusal == (422, "kind_change")


def test_lowering_max_runs_to_what_has_run_ends_the_task(world, api):
    task = api.create(reminder="Go.", when="every hour")
    world.advance("2h")
    assert api.patch(f"tasks/{task}", max_runs=2).ok["status"] == "ended"


@pytest.mark.parametrize("status", ["live", "all"])
def test_lists_page_backwards(api, status):
    made = [api.create(reminder=f"Number {n}.", when="in 1 hour") for n in range(5)]
    seen, cursor = [], ""
    while cursor is not None:
        page = api.get(f"tasks?status={status}&limit=2{cursor}").ok
        seen.append([task["id"] for task in page["items"]])
        cursor = page["next"] and f"&cursor={page['next']}"
    assert seen == [[made[4], made[3]], [made[2], made[1]], [made[0]]]


def test_a_corrupt_task_does_not_stop_its_neighbours(world, api):
    bad, good = (api.create(reminder=text, when="every 10 minutes") for text in ("Bad.", "Good."))
    world.corrupt("task", bad)
    calls = world.record_calls()

    world.advance("30m")

    assert len(api.runs(good)) == 3
    assert (
        [task["id"] for task in api.items("tasks")] == [task["id"] for task in api.items("tasks?status=all")] == [good]
    )
    assert [bad in notice["text"] for notice in api.signals("notice")] == [True]
    assert not [call for call in calls if call.function == "Sweeper"], "it should be pushed back, not swept each minute"
    assert api.delete(f"tasks/{bad}").refusal == (409, "corrupt_record")
    assert (api.get(f"tasks/{bad}").status, api.get().ok["live_tasks"]) == (404, 1)
