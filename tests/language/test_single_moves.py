"""Moving one time of a series, from 10:00 on Wednesday 13 January 2027."""

import pytest

from tests.language.test_dialogues import code, say

NOW = "2027-01-13T10:00:00Z"


@pytest.fixture
def world(make_world):
    return make_world(NOW)


def fired(world):
    return [signal["fired_at"][5:16] for signal in world.api.signals()]


@pytest.mark.parametrize(
    ("sentence", "times"),
    [
        ("move tomorrow's pills reminder to 7am", ["01-14T07:00", "01-15T09:00"]),
        ("just for tomorrow, send the pills reminder at 10:30", ["01-14T10:30", "01-15T09:00"]),
        ("push the next pills reminder back 2 hours", ["01-14T11:00", "01-15T09:00"]),
        ("move the pills reminder to 8, just this once", ["01-14T08:00", "01-15T09:00"]),
        ("move this Friday's pills reminder to 6pm", ["01-14T09:00", "01-15T18:00"]),
    ],
)
def test_only_that_time_moves(world, sentence, times):
    world.api.create(reminder="Take the pills", when="every day at 9am")
    assert [result["action"] for result in say(world.api, sentence)["results"]] == ["create", "skip"]
    world.advance_to("2027-01-16T09:00:00Z")
    assert fired(world) == [*times, "01-16T09:00"]


def test_undo_puts_the_time_back(world):
    world.api.create(reminder="Take the pills", when="every day at 9am")
    say(world.api, "move tomorrow's pills reminder to 7am")
    say(world.api, "undo")
    world.advance("24h")
    assert fired(world) == ["01-14T09:00"]


def test_nothing_is_skipped_if_the_new_time_is_refused(world):
    task_id = world.api.create(reminder="Take the pills", when="every day at 5pm")
    assert code(world.api, "move today's pills reminder to today at 8am") == "in_the_past"
    assert [(task["id"], task["skips"]) for task in world.api.items("tasks")] == [(task_id, [])]


@pytest.mark.parametrize("messages", [["move tomorrow's backup to 4am"], ["run the backup on Friday at 4am", "yes"]])
def test_a_copy_keeps_the_options_and_needs_the_permission(world, commands, workspace, messages):
    (workspace / "site").mkdir()
    options = {"command": "./backup.sh", "cwd": "site", "timeout": "50m", "notify": "failures"}
    world.api.create(name="backup", when="every day at 3am", **options)
    limited = world.api.with_key()
    assert [code(limited, message) for message in messages][-1] == "forbidden"
    copy = [say(world.api, message) for message in messages][-1]["results"][0]["task"]
    assert {name: copy[name] for name in (*options, "name", "type")} == options | {"name": None, "type": "once"}


@pytest.mark.parametrize(
    ("messages", "times"),
    [
        (["move the pills reminder to 7am tomorrow", "just this once"], ["01-14T07:00", "01-15T09:00"]),
        (["move the pills reminder to 7am tomorrow", "the second one"], ["01-14T07:00", "01-15T09:00"]),
        (["move the pills reminder to 7am on the 15th", "once"], ["01-14T09:00", "01-15T07:00"]),
        (["move the pills reminder to Friday at 7am, just this once"], ["01-14T09:00", "01-15T07:00"]),
        (["reschedule the next pills reminder", "7am"], ["01-14T07:00", "01-15T09:00"]),
        (["move tomorrow's pills reminder", "7am"], ["01-14T07:00", "01-15T09:00"]),
    ],
)
def test_the_series_outlives_a_question(world, messages, times):
    world.api.create(reminder="Take the pills", when="every day at 9am")
    for message in messages:
        say(world.api, message)
    world.advance_to("2027-01-16T09:00:00Z")
    assert fired(world) == [*times, "01-16T09:00"]


def test_the_answer_says_which_time_is_replaced(world):
    world.api.create(reminder="Take the pills", when="every day at 9am")
    text = say(world.api, "move tomorrow's pills reminder to 7am")["text"]
    assert "That is instead of the one tomorrow at 09:00." in text
    assert "skip" not in text


@pytest.mark.parametrize(
    "messages", [["move tomorrow's pills reminder to 7am"], ["move the pills reminder to 7am tomorrow", "once"]]
)
def test_a_counted_series_gains_no_run(world, messages):
    world.api.create(reminder="Take the pills", when="every day at 9am", max_runs=2)
    assert [code(world.api, message) for message in messages][-1] == "not_understood"
    world.advance("5d")
    assert fired(world) == ["01-14T09:00", "01-15T09:00"]


def test_undo_does_not_repeat_a_time_that_has_come(world):
    world.api.create(reminder="Take the pills", when="every day at 9am")
    say(world.api, "move tomorrow's pills reminder to 7am")
    world.advance_to("2027-01-14T08:00:00Z")
    assert code(world.api, "undo") == "task_ended"
    world.advance("2h")
    assert fired(world) == ["01-14T07:00"]


@pytest.mark.parametrize(
    ("messages", "times"),
    [
        (["move the pills reminder to 7am tomorrow", "starting"], ["01-14T07:00", "01-15T07:00"]),
        (["reschedule the pills reminder", "once a week"], ["01-14T09:00"]),
    ],
)
def test_other_answers_move_the_series(world, messages, times):
    world.api.create(reminder="Take the pills", when="every day at 9am")
    for message in messages:
        say(world.api, message)
    world.advance_to("2027-01-15T12:00:00Z")
    assert fired(world) == times
