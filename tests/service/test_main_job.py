"""An assistant's reply becomes tasks that fire once, on time."""

import pytest

from tests.harness import block


@pytest.mark.both_engines
def test_a_reply_with_three_blocks_runs_each_as_asked(world, api, model):
    model.default = "All quiet."
    text = "\n\n".join(
        [
            "Done, all three are set.",
            block(action="create", prompt="Summarise the alerts.", type="cron", value="0 8 * * 1-5"),
            block(action="create", reminder="Blink.", type="interval", value="30s"),
            block(action="create", prompt="Is it deployed?", type="once", value="2027-01-11T07:01:00"),
        ]
    )

    answer = api.post("replies", text=text).ok

    assert answer["text"] == "Done, all three are set."
    cron, interval, once = (result["task"]["id"] for result in answer["results"])
    assert world.alarms() == [("task", "2027-01-11T08:00:00Z")]
    if world.engine == "moto":
        (entry,) = world.entries()
        assert (entry["ScheduleExpression"], entry["ActionAfterCompletion"]) == ("at(2027-01-11T07:58:30)", "DELETE")
        assert cron in entry["Target"]["Input"]

    world.advance("2m")

    assert [run["due_at"][11:19] for run in api.runs(interval)] == ["07:00:30", "07:01:00", "07:01:30", "07:02:00"]
    assert [(run["status"], run["output"]) for run in api.runs(once)] == [("succeeded", "All quiet.")]
    assert (api.task(once)["status"], api.task(once)["fired_at"]) == ("fired", "2027-01-11T07:01:00Z")
    assert [(each["text"], each["fired_at"]) for each in api.signals("result")] == [
        ("All quiet.", "2027-01-11T07:01:00Z")
    ]
    assert api.runs(cron) == []


def test_nothing_is_visible_a_second_before_it_is_due(world, api):
    api.create(reminder="Call the bank.", when="tomorrow 9am")

    world.advance_to("2027-01-12T08:59:59Z")
    assert api.signals() == []

    world.advance("1s")
    assert [(each["kind"], each["text"], each["fired_at"]) for each in api.signals()] == [
        ("reminder", "Call the bank.", "2027-01-12T09:00:00Z")
    ]
    assert world.alarms() == []
