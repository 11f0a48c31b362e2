"""What it takes to fire a reminder. The task and its session are read together, in no known order."""

import pytest

from tests.harness import calling


@pytest.mark.moto
def test_a_recurring_reminder_fires_in_eight_aws_calls(world, api):
    api.create(reminder="Stand up.", when="every day at 9am")
    world.advance("1d")
    calls = world.record_aws_calls()
    world.advance("1d")
    assert [call.operation for call in calls if call.function == "Timer"] == [
        "SendMessage",
        "BatchGetItem",
        *["PutItem"] * 5,
        "CreateSchedule",
    ]


def test_a_session_that_opens_just_after_it_was_read_as_closed_parks_nothing(world, api):
    api.create(reminder="Stand up.", when="in 5 minutes")
    assert api.post("close").ok
    pending = world.once(calling("get_many", by="Timer"), lambda: api.post("open").ok, after=True)
    world.advance("5m")
    assert not pending
    assert [signal["text"] for signal in api.signals("reminder")] == ["Stand up."]
