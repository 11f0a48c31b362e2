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
from tickler.actions.access.keys import store_key
from tickler.actions.caller import Caller
from tickler_cli.local.stack import TENANT

EVENTS = Path(__file__).parents[2] / "events"
KEY = "sample-key"
TASK = "task-0123abcd"
SCENES = {}


@dataclass
class Sample:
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
    SCENES[name](Sample(world, model, receiver, lambda: invoke(function_of(name), event)))


def scene(function):
    SCENES[function.__name__.replace("_", "-")] = function
    return function


@scene
def api_health(sample):
    assert sample.answer() == sample.api.get("/v1/health").ok


@scene
def api_console(sample):
    answer = sample.send()
    assert (answer["statusCode"], answer["headers"]["content-type"].partition(";")[0]) == (200, "text/html")
    assert answer["body"] == sample.api.get("/").text


@scene
def api_preview(sample):
    assert sample.answer()["next"] == ["2027-01-18T08:00:00Z", "2027-01-19T08:00:00Z"]


@scene
def api_reply(sample):
    assert sample.answer()["text"] == "I will check each weekday."
    assert [(task["prompt"], task["value"]) for task in sample.api.items("tasks")] == [
        ("Summarise the alerts.", "0 8 * * 1-5")
    ]


@scene
def api_message(sample):
    (result,) = sample.answer()["results"]
    assert "stretch" in sample.api.task(result["task"]["id"])["reminder"].lower()
    assert len(sample.world.entries()) == 1


@scene
def api_context(sample):
    sample.task(reminder="Call the bank.", when="in 2 days")
    assert TASK in sample.answer()["text"]


@scene
def api_create_task(sample):
    assert sample.api.task(sample.answer(201)["id"])["next_run_at"].endswith("T09:00:00Z")
    assert len(sample.world.entries()) == 1


@scene
def api_list_tasks(sample):
    sample.task(reminder="Call the bank.", when="in 2 days")
    assert [task["id"] for task in sample.answer()["items"]] == [TASK]


@scene
def api_cancel_task(sample):
    sample.task(reminder="Call the bank.", when="in 2 days")
    sample.answer()
    assert (sample.api.task(TASK)["status"], sample.world.entries()) == ("cancelled", [])


@scene
def api_list_signals(sample):
    sample.fired(reminder="Call the bank.")
    assert [signal["text"] for signal in sample.answer()["items"]] == ["Call the bank."]


@scene
def api_answer_signal(sample):
    sample.fired(reminder="Call the bank.")
    sample.answer()
    assert [signal["status"] for signal in sample.api.signals()] == ["done"]


@scene
def api_invoke_skill(sample):
    assert sample.answer()["ok"]
    assert [signal["text"] for signal in sample.api.signals("notice")] == ["The build is green."]


@scene
def timer_entry(sample):
    sample.overdue(reminder="Call the bank.")
    sample.send()
    assert [signal["text"] for signal in sample.api.signals("reminder")] == ["Call the bank."]


@scene
def timer_queue(sample):
    sample.overdue(reminder="Call the bank.")
    assert sample.send() == {"batchItemFailures": []}
    assert sample.api.task(TASK)["status"] == "fired"


@scene
def runner_prompt(sample):
    sample.model.default = "All quiet."
    sample.fired(prompt="Summarise the alerts.")
    assert sample.send() == {"batchItemFailures": []}
    assert [(run["status"], run["output"]) for run in sample.api.runs(TASK)] == [("succeeded", "All quiet.")]
    (request,) = sample.model.requests
    assert "Summarise the alerts." in request.text


@scene
def courier_delivery(sample):
    assert sample.api.put("channels/hook", type="webhook", url=sample.receiver.url).ok
    sample.fired(reminder="Call the bank.")
    assert sample.send() == {"batchItemFailures": []}
    assert [request.json["data"]["text"] for request in sample.receiver.requests] == ["Call the bank."]
    assert [each["status"] for each in sample.api.signals()[0]["deliveries"]] == ["delivered"]


@scene
def sweeper_minute(sample):
    sample.overdue(reminder="Call the bank.")
    assert sample.send() == {"woken": 1}
    queue = sample.world.resources.delay_queue
    (message,) = sample.world.aws["sqs"].receive_message(QueueUrl=queue)["Messages"]
    assert json.loads(message["Body"])["sk"] == f"task#{TASK}"
