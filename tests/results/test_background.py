"""A command that leaves a process in the background."""

import pytest


@pytest.mark.parametrize(
    ("command", "killed"),
    [
        ("nohup sleep 600 &", True),
        ("sleep 600 >/dev/null 2>&1 &", True),
        ("sleep 0.1 & wait", False),
        ("exec > >(cat)", False),
    ],
)
def test_the_user_is_told_that_it_was_killed(world, api, commands, command, killed):
    task = api.create(command=f"echo started; {command}", when="in 1 minute")
    world.advance("1m")
    commands.wait(10)
    world.advance("1m")
    (signal,), (run,) = api.signals(), api.runs(task)
    assert (signal["text"].strip(), run["status"]) == ("started", "succeeded")
    assert ("killed" in (signal["note"] or ""), "killed" in run["output"]) == (killed, killed)
