"""When tasks run: zones, clock changes, bounds, missed times, pauses and overlap."""

from datetime import datetime

import pytest

from tests.model_server import Error


def due_times(api, task):
    return [run["due_at"] for run in api.runs(task)]


def test_weekdays_are_monday_to_friday(world, api):
    task = api.create(reminder="Stand-up.", type="cron", value="0 9 * * 1-5")
    world.advance("7d")
    assert [f"{datetime.fromisoformat(due):%a %H:%M}" for due in due_times(api, task)] == [
        f"{day} 09:00" for day in ("Mon", "Tue", "Wed", "Thu", "Fri")
    ]


def test_a_weekday_is_the_local_one(make_world):
    world = make_world("2027-01-09T00:00:00Z")
    task = world.api.create(reminder="Early.", type="cron", value="10 4 * * 1-5", timezone="Asia/Singapore")
    world.advance("2d")
    assert due_times(world.api, task) == ["2027-01-10T20:10:00Z"]  # Sunday in UTC


@pytest.mark.parametrize(
    ("now", "cron", "expected"),
    [
        ("2027-11-06T12:00:00Z", "30 1 * * *", ["2027-11-07T05:30:00Z", "2027-11-08T06:30:00Z"]),
        ("2027-03-13T12:00:00Z", "30 2 * * *", ["2027-03-14T07:00:00Z", "2027-03-15T06:30:00Z"]),
    ],
    ids=["once in a repeated hour", "at the end of a skipped hour"],
)
def test_clock_changes_in_new_york(make_world, now, cron, expected):
    world = make_world(now)
    task = world.api.create(reminder="Night job.", type="cron", value=cron, timezone="America/New_York")
    world.advance("2d")
    assert due_times(world.api, task) == expected


def test_a_sessions_new_zone_moves_no_task_unless_asked(world, api):
    follower = api.create(reminder="Lunch.", when="every day at noon")
    named = api.create(reminder="Market.", when="every day at noon Europe/London")
    by_field = api.create(reminder="Call.", when="every day at noon", timezone="UTC")

    api.patch(timezone="Asia/Tokyo").ok
    assert api.task(follower)["next_run_at"] == "2027-01-11T12:00:00Z"

    api.patch(timezone="America/New_York", move_tasks=True).ok
    world.advance("1d")
    assert due_times(api, follower) == ["2027-01-11T17:00:00Z"]
    assert "America/New_York" in api.task(follower)["description"]
    assert due_times(api, named) == due_times(api, by_field) == ["2027-01-11T12:00:00Z"]
    assert api.post("tasks", reminder="Lunch.", when="every day at noon").ok["id"] == follower


@pytest.mark.parametrize(
    ("when", "zone", "due"),
    [
        ("in 2 hours", "Asia/Tokyo", "2027-01-11T09:00:00Z"),
        ("10m", "America/New_York", "2027-01-11T07:10:00Z"),
        ("today at noon", "America/New_York", "2027-01-11T17:00:00Z"),
        ("today at noon", "Asia/Tokyo", "2027-01-11T12:00:00Z"),  # where noon is over
        ("in 2 days", "Asia/Tokyo", "2027-01-12T22:00:00Z"),
    ],
)
def test_a_one_shot_follows_the_user_only_if_it_is_a_time_of_day_still_ahead(world, api, when, zone, due):
    task = api.create(reminder="Go.", when=when, catch_up="skip")
    api.patch(timezone=zone, move_tasks=True).ok
    world.advance("3d")
    assert ([each["fired_at"] for each in api.signals()], api.task(task)["timezone"]) == ([due], zone)


@pytest.mark.parametrize("when", ["in 2 hours", "2027-01-11T09:00:00Z"])
def test_an_instant_stays_when_its_tasks_zone_is_edited(api, when):
    task = api.create(reminder="Go.", when=when)
    for zone in ("America/New_York", "Asia/Tokyo"):
        assert api.patch(f"tasks/{task}", timezone=zone).ok["next_run_at"] == "2027-01-11T09:00:00Z"


def test_a_one_shot_said_again_is_read_anew(api):
    first, second = (api.create(reminder=text, when="in 2 hours") for text in ("One.", "Two."))
    api.patch(f"tasks/{first}", type="once", value="2027-01-11T09:00:00", timezone="America/New_York").ok
    api.patch(f"tasks/{second}", when="today at 9am").ok
    api.patch(timezone="America/New_York", move_tasks=True).ok
    assert [task["next_run_at"] for task in api.items("tasks")] == ["2027-01-11T14:00:00Z"] * 2


def test_an_interval_whose_start_is_cleared_begins_now(api):
    task = api.create(reminder="Go.", type="interval", value="1h", start_at="2027-03-01T00:00:00Z")
    assert api.patch(f"tasks/{task}", start_at=None).ok["next_run_at"] == "2027-01-11T08:00:00Z"


@pytest.mark.parametrize("schedule", [("interval", "1h"), ("rrule", "FREQ=HOURLY")])
def test_a_new_until_is_judged_by_the_cadence_that_the_task_has(world, api, schedule):
    task = api.create(reminder="Go.", type=schedule[0], value=schedule[1])
    world.advance("30m")
    assert api.patch(f"tasks/{task}", until="2027-01-11T07:45:00Z").refusal == (422, "never_fires")
    api.patch(f"tasks/{task}", until="2027-01-11T08:15:00Z").ok
    world.advance("3h")
    assert due_times(api, task) == ["2027-01-11T08:00:00Z"]


def test_an_interval_that_starts_now_runs_now_and_an_edit_does_not_repeat_that(world, api):
    task = api.create(reminder="Go.", type="interval", value="1h", start_at=world.now)
    world.settle()
    api.patch(f"tasks/{task}", max_runs=2).ok
    world.advance("3h")
    assert due_times(api, task) == ["2027-01-11T07:00:00Z", "2027-01-11T08:00:00Z"]


def test_a_resumed_overdue_one_shot_runs_even_if_it_skips_what_is_late(world, api):
    task = api.create(reminder="Go.", when="in 1 minute", catch_up="skip")
    api.post(f"tasks/{task}/pause").ok
    world.advance("1h")
    api.post(f"tasks/{task}/resume").ok
    world.settle()
    assert [each["text"] for each in api.signals()] == ["Go."]


def test_nothing_shifts_an_interval(world, api):
    task = api.create(reminder="Tick.", type="interval", value="10m")
    world.advance("13m")
    api.post(f"tasks/{task}/run").ok
    api.patch(f"tasks/{task}", reminder="Tock.", type="interval", value="600s", max_runs=50).ok
    api.post(f"tasks/{task}/pause").ok
    world.advance("14m")
    api.post(f"tasks/{task}/resume").ok
    world.advance("15m")
    assert [due[11:16] for due in due_times(api, task)] == ["07:10", "07:13", "07:30", "07:40"]


def test_bounds(world, api):
    counted = api.create(reminder="Two.", type="interval", value="1h", start_at="2027-01-11T12:00", max_runs=2)
    dated = api.create(reminder="Until.", type="cron", value="0 9 * * *", until="2027-01-12")
    api.post(f"tasks/{counted}/run").ok
    world.advance("5d")
    assert [due[11:16] for due in due_times(api, counted)] == ["07:00", "12:00", "13:00"]
    assert due_times(api, dated) == ["2027-01-11T09:00:00Z", "2027-01-12T09:00:00Z"]
    assert [(task["status"], task["next_run_at"]) for task in api.items("tasks?status=all")] == [("ended", None)] * 2
    assert api.items("tasks") == world.alarms() == []


def test_an_rrule_runs_every_other_tuesday(world, api):
    task = api.create(reminder="Bins.", type="rrule", value="FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=17;BYMINUTE=0")
    world.advance("3w")
    assert due_times(api, task) == ["2027-01-12T17:00:00Z", "2027-01-26T17:00:00Z"]


def test_a_one_shot_just_past_runs_and_an_older_one_is_refused(world, api):
    task = api.create(reminder="Now.", type="once", value="2027-01-11T06:58:00")
    world.settle()
    assert api.task(task)["status"] == "fired"

    late = api.post("tasks", reminder="Then.", type="once", value="2027-01-11T06:57:59")
    assert late.refusal == (422, "in_the_past")
    assert "07:00" in late.detail


def test_a_restart_three_days_later_runs_what_was_missed_once(make_world, tmp_path):
    before = make_world(data_file=tmp_path / "table")
    daily = before.api.create(reminder="Daily.", when="every day at 9am")
    skipping = before.api.create(reminder="Only on time.", when="every day at 9am", catch_up="skip")
    once = before.api.create(reminder="Once.", when="tomorrow at noon")
    later = before.api.create(reminder="Later.", when="in 2 weeks")

    after = make_world("2027-01-14T07:00:00Z", data_file=tmp_path / "table")
    after.settle()

    api = after.api
    assert [(run["due_at"], run["missed"], run["status"]) for run in api.runs(daily)] == [
        ("2027-01-13T09:00:00Z", 2, "succeeded")
    ]
    assert [run["status"] for run in api.runs(skipping)] == ["skipped"]
    assert (api.task(once)["status"], api.task(later)["status"]) == ("fired", "active")
    assert sorted(signal["text"] for signal in api.signals()) == ["Daily.", "Once."]
    assert len(after.alarms()) == 3


def test_a_resumed_one_shot_that_is_overdue_runs(world, api):
    task = api.create(reminder="Once.", when="in 1 hour")
    api.post(f"tasks/{task}/pause").ok
    assert world.alarms() == []
    world.advance("2h")
    assert api.signals() == []

    api.post(f"tasks/{task}/resume").ok
    world.settle()
    assert [(each["due_at"], each["fired_at"]) for each in api.signals()] == [("2027-01-11T08:00:00Z", world.now)]


def test_a_one_shot_that_has_come_due_cannot_be_paused_or_moved(world, api, model):
    model.add(Error(503))
    task = api.create(prompt="Check.", when="in 1 minute")
    world.advance("1m")

    assert api.post(f"tasks/{task}/pause").refusal == (409, "already_due")
    assert api.patch(f"tasks/{task}", when="in 1 hour").refusal == (409, "already_due")
    assert api.task(task)["status"] == "active"
    world.advance("1m")
    assert (api.task(task)["status"], api.task(task)["fired_at"]) == ("fired", "2027-01-11T07:01:00Z")
    assert api.post(f"tasks/{task}/resume").refusal == api.delete(f"tasks/{task}").refusal == (409, "task_ended")


@pytest.mark.parametrize(("overlap", "second"), [("skip", "skipped"), ("allow", "running")])
def test_a_time_that_comes_during_an_earlier_run(world, api, overlap, second):
    task = api.create(prompt="Slow.", model="external", when="every 10 minutes", overlap=overlap, max_runs=2)
    world.advance("20m")
    assert [run["status"] for run in api.runs(task)] == ["running", second]
    assert api.task(task)["counted_runs"] == (1 if overlap == "skip" else 2)


def test_a_one_shot_waits_for_an_earlier_run(world, api):
    task = api.create(prompt="Slow.", model="external", when="in 10 minutes")
    manual = api.post(f"tasks/{task}/run").ok["id"]
    world.advance("15m")
    assert (len(api.runs(task)), api.task(task)["fired_at"]) == (1, "2027-01-11T07:10:00Z")

    api.post("replies", run_id=manual, text="Done.").ok
    world.settle()
    assert [(run["due_at"][11:16], run["status"]) for run in api.runs(task)] == [
        ("07:00", "succeeded"),
        ("07:10", "running"),
    ]


def test_the_timeline_lists_the_coming_times(api):
    weekly = api.create(reminder="Twice.", when="every day at noon", max_runs=2)
    dense = api.create(reminder="Often.", when="every minute")
    lanes = {lane["task_id"]: lane for lane in api.get("timeline").ok["items"]}
    assert lanes[weekly]["times"] == ["2027-01-11T12:00:00Z", "2027-01-12T12:00:00Z"]
    assert (len(lanes[dense]["times"]), lanes[dense]["more"]) == (100, True)


def test_finished_things_are_kept_thirty_days(world, api):
    task = api.create(reminder="Once.", when="in 1 minute")
    world.advance("30d")
    assert len(api.runs(task)) == len(api.signals()) == 1
    world.pass_time("1m")
    assert (api.get(f"tasks/{task}").status, api.signals()) == (404, [])
