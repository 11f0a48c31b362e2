"""A task's name, and its metadata."""

import pytest

from tests.harness import at_once, block, writing


def test_a_name_is_accepted_wherever_an_id_is(world, api):
    task_id = api.create(reminder="Stretch.", when="every day at 9am", name="stretch")
    assert api.task("stretch")["id"] == api.task("Stretch")["id"] == task_id
    assert api.post("tasks/stretch/run").ok["task_id"] == task_id
    assert len(api.runs("stretch")) == 1
    assert api.patch("tasks/stretch", reminder="Stand up.").ok["reminder"] == "Stand up."
    (paused,) = api.post("replies", text=block(action="pause", task_id="stretch")).ok["results"]
    assert paused["task"]["status"] == "paused"
    assert api.delete("tasks/stretch").ok["status"] == "cancelled"


def test_a_reply_can_use_the_name_that_it_has_just_given(api):
    text = (
        block(action="create", reminder="Go.", when="every hour", name="go") + "\n" + block(action="skip", task_id="go")
    )
    assert [each["ok"] for each in api.post("replies", text=text).ok["results"]] == [True, True]


def test_a_name_is_unique_among_a_sessions_live_tasks(api):
    first = api.create(reminder="One.", when="every hour", name="daily")
    other = api.create(reminder="Two.", when="every hour")
    assert api.post("tasks", reminder="Three.", when="every hour", name="daily").refusal == (409, "name_taken")
    assert api.patch(f"tasks/{other}", name="daily").refusal == (409, "name_taken")
    assert api.post("tasks", reminder="One.", when="every hour", name="daily").ok["id"] == first
    assert api.in_session("other").post("tasks", reminder="Three.", when="every hour", name="daily").status == 201

    api.patch("tasks/daily", name="weekly").ok
    assert api.patch(f"tasks/{other}", name="daily").ok["name"] == "daily"
    api.delete("tasks/weekly").ok
    assert api.post("tasks", reminder="Four.", when="every hour", name="weekly").status == 201
    assert api.patch("tasks/daily", name=None).ok["name"] is None
    assert api.get("tasks/daily").status == 404


@pytest.mark.both_engines
def test_of_requests_that_race_for_a_name_one_gets_it(api):
    tasks = [api.create(reminder=f"Old {n}.", when="every hour") for n in range(3)]

    def claim(n):
        if n < len(tasks):
            return api.patch(f"tasks/{tasks[n]}", name="wanted").status
        return api.post("tasks", reminder=f"New {n}.", when="every hour", name="wanted").status

    assert at_once(6, claim).count(409) == 5
    assert [task["name"] for task in api.items("tasks")].count("wanted") == 1


def test_a_rename_that_dies_half_way_keeps_its_name(world, api):
    task_id = api.create(reminder="One.", when="every hour")
    world.fail(writing("task", '"name":"mine"'), after=True)
    assert api.patch(f"tasks/{task_id}", name="mine").status == 503
    assert api.post("tasks", reminder="Two.", when="every hour", name="mine").refusal == (409, "name_taken")
    world.advance("2m")
    assert api.task("mine")["id"] == task_id


@pytest.mark.parametrize("name", ["", "Has Spaces", "UPPER", "x" * 65, "task-1a2b3c4d", "a/b", "a\n"])
def test_a_bad_name_is_refused(api, name):
    answer = api.post("tasks", reminder="Go.", when="1h", name=name)
    assert (answer.refusal, answer.detail.startswith("name ")) == ((422, "invalid_field"), True)


def test_metadata_comes_back_on_the_task_and_its_signals(world, api, receiver):
    api.put("channels/hook", type="webhook", url=receiver.url).ok
    metadata = {"ticket": "OPS-7", "tags": ["é", 1, None]}
    assert api.task(api.create(reminder="Go.", when="1m", metadata=metadata, name="go"))["metadata"] == metadata
    world.advance("1m")
    (signal,) = api.signals()
    assert (signal["metadata"], signal["task_name"]) == (metadata, "go")
    assert receiver.requests[0].json["data"]["metadata"] == metadata
    assert "2,048 bytes" in api.post("tasks", reminder="Go.", when="1m", metadata={"a": "x" * 2048}).detail
