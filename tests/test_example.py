"""examples/assistant.py, run as a user runs it."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from queue import Queue
from threading import Thread

import pytest
import urllib3

from tests.harness import ADMIN_KEY, block, writing
from tests.model_server import Error
from tickler.actions.signals.raising import load_channels
from tickler.records.record import SessionRef
from tickler_cli.local.gateway import Gateway

EXAMPLE = Path(__file__).parents[1] / "examples" / "assistant.py"
# Only a broken example waits this long.
PATIENCE = 60


class Terminal:
    def __init__(self, process):
        self._process, self._lines = process, Queue()
        Thread(target=lambda: [self._lines.put(line) for line in process.stdout], daemon=True).start()

    def say(self, line):
        print(line, file=self._process.stdin, flush=True)
        return self.hear()

    def hear(self):
        return self._lines.get(timeout=PATIENCE).rstrip("\n")


@pytest.fixture
def world(make_world):
    return make_world(parameters={"Model": "none"})


@pytest.fixture
def api(world):
    return world.api.in_session("assistant")


@pytest.fixture
def assistant(world, model):
    gateway = Gateway(0, world.stack, world.stack.advance).start()
    variables = {
        "TICKLER_URL": gateway.url,
        "TICKLER_KEY": ADMIN_KEY,
        "OPENAI_BASE_URL": model.url,
        "OPENAI_API_KEY": "unused",
        "OPENAI_MODEL": "test",
        "NO_PROXY": "*",
    }

    @contextmanager
    def started():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, EXAMPLE], env=os.environ | variables, text=True, **pipes) as process:
            try:
                yield Terminal(process)
                process.stdin.close()
                assert process.wait(PATIENCE) == 0
            finally:
                process.kill()

    yield started
    gateway.stop()


def test_it_schedules_hears_its_reminders_and_runs_its_own_prompts(world, api, model, assistant):
    reminder = block(action="create", reminder="Take the tea out.", when="in 5 minutes")
    prompt = block(action="create", prompt="Tell a joke.", when="in 10 minutes")
    model.add(f"Both are set.\n{reminder}\n{prompt}", "A pun.")

    with assistant() as terminal:
        assert terminal.say("Tea in five minutes, and a joke in ten.") == "Both are set."
        assert "nclaw:schedule" in model.requests[0].system

        world.advance("5m")
        assert terminal.hear() == "[reminder] Take the tea out."

        world.advance("5m")
        assert terminal.hear() == "[prompt.due] A pun."

    assert [role for role, _ in model.requests[1].turns] == ["user", "assistant", "user"]
    assert model.requests[1].turns[-1] == ("user", "Tell a joke.")
    (due,) = api.signals("prompt.due")
    assert [(run["status"], run["output"]) for run in api.runs(due["task_id"])] == [("succeeded", "A pun.")]
    assert api.signals("result") == []


def test_started_again_it_takes_only_signed_signals_and_has_a_failed_prompt_retried(
    world, api, model, receiver, assistant
):
    assert api.put("channels/assistant", type="webhook", url=receiver.url).ok
    prompt = block(action="create", prompt="Tell a joke.", when="in 10 minutes", context="isolated")
    model.add(f"Set.\n{prompt}", Error(400, "out of jokes"), "A pun.")
    answered = Queue()

    with assistant() as terminal:
        assert terminal.say("A joke in ten minutes.") == "Set."
        (channel,) = load_channels(world.services, SessionRef(world.session_ref.tenant, "assistant")).values()
        assert urllib3.request("POST", channel.settings["url"], json={"data": {}}).status == 401

        world.once(writing("run", '"retrying"'), lambda: answered.put(True), after=True)
        world.advance("10m")
        answered.get(timeout=PATIENCE)
        world.advance("3m")
        assert terminal.hear() == "[prompt.due] A pun."

    assert model.requests[-1].turns == [("user", "Tell a joke.")]
    first, second = api.runs(api.signals()[0]["task_id"])[0]["attempts"]
    assert ("out of jokes" in first["error"], second["error"]) == (True, None)
