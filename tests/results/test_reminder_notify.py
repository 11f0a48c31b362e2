"""`notify` on a reminder, whose text is its output."""

import pytest


@pytest.mark.parametrize(("notify", "told"), [("output", "AAB"), ("changes", "AB"), ("failures", "")])
def test_a_reminder_notifies_as_asked(world, api, notify, told):
    task = api.create(reminder="A", when="every hour", notify=notify)
    world.advance("2h")
    api.patch(f"tasks/{task}", reminder="B").ok
    world.advance("1h")
    assert ("".join(each["text"] for each in api.signals()), len(api.runs(task))) == (told, 3)
