"""An edit changes only what it names, and a preview shows what is then saved."""

from random import Random

import pytest

WHENS = [
    "tomorrow at 9am", "every day at 7:30am", "every other Tuesday at 5pm", "every 90 minutes", "every weekday at 6pm",
    "every month on the 25th at 9am", "every day at 8pm for 5 times", "Friday at noon Tokyo time", "in 3 days",
]  # fmt: skip
OPTIONS = [
    {}, {"timezone": "Asia/Tokyo"}, {"start_at": "2027-02-01"}, {"until": "2027-06-01"}, {"max_runs": 4},
    {"name": "mine"}, {"nag": "10m"}, {"timezone": None}, {"until": None},
]  # fmt: skip
MOVES = ["8am", "Monday", "an hour later", "forever", "until March 3", "every day at 11am", "for 3 more times", "at 5"]


def outcome(answer, *, of_preview):
    if answer.status >= 300:
        return answer.json
    return (answer.json["task"] if of_preview else answer.json) | {"id": None}


def test_a_preview_equals_what_is_then_saved_and_stores_nothing(world, api):
    random, saved = Random(11), 0

    def check(method, path, body):
        before = world.table()
        preview = api.post(f"{path}/preview", **body)
        assert world.table() == before
        answer = api.send(method, path, body)
        assert outcome(preview, of_preview=True) == outcome(answer, of_preview=False), body
        return answer.json.get("id")

    for _ in range(60):
        if task_id := check(
            "POST", "tasks", {"reminder": "Go.", "when": random.choice(WHENS)} | random.choice(OPTIONS)
        ):
            for _ in range(3):
                edit = random.choice([{"move": random.choice(MOVES)}, {"when": random.choice(WHENS)}, {}])
                saved += bool(check("PATCH", f"tasks/{task_id}", edit | random.choice(OPTIONS)))
            api.delete(f"tasks/{task_id}")
    assert saved > 60


def test_a_preview_checks_permissions_and_limits(api, commands):
    assert api.with_key().post("tasks/preview", command="ls", when="1h").status == 403
    api.create(reminder="One.", when="every hour", name="mine")
    assert api.post("tasks/preview", reminder="Two.", when="1h", name="mine").refusal == (409, "name_taken")
    assert api.post("tasks/preview", reminder="One.", when="every hour", name="mine").ok["task"]["duplicate"]


def test_a_reading_that_no_longer_holds_is_not_saved(world, api):
    shown = api.post("tasks/preview", reminder="Go.", when="at 7:01am").ok["next"][0]
    task_id = api.create(reminder="Old.", when="every day at 9am")
    world.advance("2m")
    assert api.post("tasks", reminder="Go.", when="at 7:01am", expect=shown).refusal == (409, "reading_changed")
    assert api.patch(f"tasks/{task_id}", move="7:01am", expect=shown).refusal == (409, "reading_changed")
    assert [task["next_run_at"] for task in api.items("tasks")] == ["2027-01-11T09:00:00Z"]


@pytest.mark.parametrize(("reading_takes", "status"), [("20s", 201), ("5m", 409)])
def test_a_time_that_counts_from_now_may_drift_while_it_is_read(world, api, reading_takes, status):
    shown = api.post("tasks/preview", reminder="Go.", when="in 10 minutes").ok["next"][0]
    world.advance(reading_takes)
    assert api.post("tasks", reminder="Go.", when="in 10 minutes", expect=shown).status == status


@pytest.mark.parametrize(
    "edit",
    [
        {"when": "every day at 8pm for 3 times"},
        {"move": "for 3 more times"},
        {"type": "cron", "value": "0 20 * * *", "max_runs": 3},
        {"type": "rrule", "value": "FREQ=DAILY;BYHOUR=20;BYMINUTE=0;COUNT=3"},
    ],
)
def test_a_count_in_a_new_schedule_counts_from_the_edit(world, api, edit):
    task_id = api.create(reminder="Go.", when="every day at 9am")
    world.advance("5d")
    assert api.patch(f"tasks/{task_id}", **edit).ok["status"] == "active"
    world.advance("10d")
    assert (len(api.runs(task_id)), api.task(task_id)["status"]) == (8, "ended")


def test_an_edit_that_ends_a_task_says_so(world, api):
    task_id = api.create(reminder="Go.", when="every day at 9am")
    world.advance("5d")
    task = api.patch(f"tasks/{task_id}", max_runs=3).ok
    assert (task["status"], "has ended" in task["note"]) == ("ended", True)


def test_an_interval_told_to_start_this_second_runs(world, api):
    task_id = api.create(reminder="Go.", when="every 2 hours")
    world.advance("10m")
    api.patch(f"tasks/{task_id}", start_at=world.now).ok
    world.settle()
    assert [run["due_at"] for run in api.runs(task_id)] == ["2027-01-11T07:10:00Z"]
