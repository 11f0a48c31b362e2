"""What each event in events/ must do. Both the quick tests and `make deploy-check` play these.

A scene starts ten minutes before its event is sent. It never asks what time it is, since a built function reads the
real clock while the world's stands still.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from tests.harness import World
from tests.model_server import ModelServer
from tests.receiver import Receiver
from tickler.actions.caller import Caller
from tickler.actions.keys import store_key
from tickler_cli.local.stack import TENANT

EVENTS = Path(__file__).parents[2] / "events"
KEY = "sample-key"
TASK = "task-0123abcd"
SCENES = {}


@dataclass
class Stage:
    world: World
    model: ModelServer
    receiver: Receiver
    send: Callable[[], dict]
    """Gives the sample to its function, and returns the answer."""

    @property
    def api(self):
        return self.world.api

    def answer(self, status=200):
        answer = self.send()
        assert answer["statusCode"] == status, answer
        return json.loads(answer["body"])

    def task(self, **fields):
        """Make the task that the samples name."""
        with patch.object(Caller, "new_id", return_value=TASK):
            assert self.api.create(**fields) == TASK

    def overdue(self, **job):
        self.task(**job, when="in 5 minutes")
        self.world.pass_time("10m")

    def fired(self, **job):
        self.overdue(**job)
        self.world.run_only("Timer")


def function_of(name):
    """`api-health` is for the function `Api`."""
    return name.partition("-")[0].title()


def play(name, world, model, receiver, invoke):
    event = json.loads((EVENTS / f"{name}.json").read_text())
    store_key(world.services.store, world.clock.now, KEY, TENANT, ["admin"])
    SCENES[name](Stage(world, model, receiver, lambda: invoke(function_of(name), event)))


def scene(function):
    SCENES[function.__name__.replace("_", "-")] = function
    return function


@scene
def api_health(stage):
    assert stage.answer() == stage.api.get("/v1/health").ok


@scene
def api_console(stage):
    answer = stage.send()
    assert (answer["statusCode"], answer["headers"]["content-type"].partition(";")[0]) == (200, "text/html")
    assert answer["body"] == stage.api.get("/").text


@scene
def api_preview(stage):
    assert stage.answer()["next"] == ["2027-01-18T08:00:00Z", "2027-01-19T08:00:00Z"]


@scene
def api_reply(stage):
    assert stage.answer()["text"] == "I will check each weekday."
    assert [(task["prompt"], task["value"]) for task in stage.api.items("tasks")] == [
        ("Summarise the alerts.", "0 8 * * 1-5")
    ]


@scene
def api_message(stage):
    (result,) = stage.answer()["results"]
    assert "stretch" in stage.api.task(result["task"]["id"])["reminder"].lower()
    assert len(stage.world.entries()) == 1


@scene
def api_context(stage):
    stage.task(reminder="Call the bank.", when="in 2 days")
    assert TASK in stage.answer()["text"]


@scene
def api_create_task(stage):
    assert stage.api.task(stage.answer(201)["id"])["next_run_at"].endswith("T09:00:00Z")
    assert len(stage.world.entries()) == 1


@scene
def api_list_tasks(stage):
    stage.task(reminder="Call the bank.", when="in 2 days")
    assert [task["id"] for task in stage.answer()["items"]] == [TASK]


@scene
def api_cancel_task(stage):
    stage.task(reminder="Call the bank.", when="in 2 days")
    stage.answer()
    assert (stage.api.task(TASK)["status"], stage.world.entries()) == ("cancelled", [])


@scene
def api_list_signals(stage):
    stage.fired(reminder="Call the bank.")
    assert [signal["text"] for signal in stage.answer()["items"]] == ["Call the bank."]


@scene
def api_answer_signal(stage):
    stage.fired(reminder="Call the bank.")
    stage.answer()
    assert [signal["status"] for signal in stage.api.signals()] == ["done"]


@scene
def api_invoke_skill(stage):
    assert stage.answer()["ok"]
    assert [signal["text"] for signal in stage.api.signals("notice")] == ["The build is green."]


@scene
def timer_entry(stage):
    stage.overdue(reminder="Call the bank.")
    stage.send()
    assert [signal["text"] for signal in stage.api.signals("reminder")] == ["Call the bank."]


@scene
def timer_queue(stage):
    stage.overdue(reminder="Call the bank.")
    assert stage.send() == {"batchItemFailures": []}
    assert stage.api.task(TASK)["status"] == "fired"


@scene
def runner_prompt(stage):
    stage.model.default = "All quiet."
    stage.fired(prompt="Summarise the alerts.")
    assert stage.send() == {"batchItemFailures": []}
    assert [(run["status"], run["output"]) for run in stage.api.runs(TASK)] == [("succeeded", "All quiet.")]
    (request,) = stage.model.requests
    assert "Summarise the alerts." in request.text


@scene
def courier_delivery(stage):
    assert stage.api.put("channels/hook", type="webhook", url=stage.receiver.url).ok
    stage.fired(reminder="Call the bank.")
    assert stage.send() == {"batchItemFailures": []}
    assert [request.json["data"]["text"] for request in stage.receiver.requests] == ["Call the bank."]
    assert [each["status"] for each in stage.api.signals()[0]["deliveries"]] == ["delivered"]


@scene
def sweeper_minute(stage):
    stage.overdue(reminder="Call the bank.")
    assert stage.send() == {"woken": 1}
    queue = stage.world.stack.resources.delay_queue
    (message,) = stage.world.aws["sqs"].receive_message(QueueUrl=queue)["Messages"]
    assert json.loads(message["Body"])["sk"] == f"task#{TASK}"
