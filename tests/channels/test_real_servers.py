"""Against servers that nobody here wrote. `scripts/install_channel_servers.sh` installs them."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import urllib3

from tests.channels.long_answer import LONG_ANSWER, assert_whole_and_readable
from tickler.actions.channels.bots import load_bots
from tickler_cli.local.chat_listeners import TelegramPoller
from tickler_cli.local.gateway import Gateway
from tickler_cli.local.threads import Threads
from tickler_client.polling import poll

TOOLS = Path(__file__).parents[2] / ".tools"
NTFY = TOOLS / "ntfy/bin/ntfy"
TELEGRAM_TEST_API = TOOLS / "telegram-test-api/node_modules/telegram-test-api"
TOKEN = "1:test"


def require(name, is_installed):
    if not is_installed:
        report = pytest.fail if os.environ.get("REQUIRE_CHANNEL_SERVERS") else pytest.skip
        report(f"{name} is not installed: run scripts/install_channel_servers.sh")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(command, port):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in poll(30):
                assert process.poll() is None, f"{command[0]} exited"
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def ntfy(tmp_path_factory):
    require("ntfy", NTFY.exists())
    port, config = free_port(), tmp_path_factory.mktemp("ntfy") / "server.yml"
    config.touch()
    options = ["--config", config, "--listen-http", f"127.0.0.1:{port}", "--base-url", f"http://127.0.0.1:{port}"]
    with running([NTFY, "serve", *options, "--web-root", "disable"], port) as url:
        yield url


@pytest.fixture
def telegram_test_api():
    require("telegram-test-api", TELEGRAM_TEST_API.exists() and shutil.which("node"))
    port = free_port()
    script = f"new (require({json.dumps(str(TELEGRAM_TEST_API))}))({{host: '127.0.0.1', port: {port}}}).start()"
    with running(["node", "--eval", script], port) as url:
        yield url


def notifications(topic_url):
    return [json.loads(line) for line in urllib3.request("GET", f"{topic_url}/json?poll=1").data.splitlines()]


def test_ntfy_gets_a_reminder_whose_button_answers_it(make_world, ntfy):
    port = free_port()
    world = make_world(variables={"TICKLER_PUBLIC_URL": f"http://127.0.0.1:{port}"})
    world.api.put("channels/phone", type="ntfy", url=f"{ntfy}/reminders")
    world.api.create(reminder="Call Zoë, *now* 🎉", when="in 1 minute")
    world.advance("1m")
    (notification,) = notifications(f"{ntfy}/reminders")
    assert notification["message"] == "Call Zoë, *now* 🎉"
    assert [action["label"] for action in notification["actions"]] == ["Done", "Snooze 10 min", "Snooze 1 hour"]

    gateway, done = Gateway(port, world.stack, world.stack.advance).start(), notification["actions"][0]
    try:
        presses = [urllib3.request(done["method"], done["url"], body=done["body"]).status for _ in range(2)]
    finally:
        gateway.stop()
    assert (presses, world.api.signals()[0]["status"]) == ([200, 409], "done")


def test_ntfy_gets_long_texts_whole_and_as_messages(world, model, ntfy):
    world.api.put("channels/phone", type="ntfy", url=f"{ntfy}/long")
    model.add(LONG_ANSWER)
    world.api.say("What is new in the parser, and why?")
    world.advance("1m")
    answer = notifications(f"{ntfy}/long")
    assert_whole_and_readable("\n".join(each["message"] for each in answer) + "\n")
    for text in ("x" * 9000, '"🎉\\' * 3000):
        before = len(notifications(f"{ntfy}/long"))
        world.api.create(reminder=text, when="in 1 minute")
        world.advance("1m")
        assert "".join(each["message"] for each in notifications(f"{ntfy}/long")[before:]) == text


class TelegramUser:
    """Plays the person through telegram-test-api's client routes."""

    def __init__(self, world, url):
        self.world, self.url = world, url
        world.api.put("/v1/bots/bot", type="telegram", token=TOKEN, api_url=url)
        self.poller = TelegramPoller(world.services, *load_bots(world.services, world.session_ref.tenant), Threads())
        self.who = {"botToken": TOKEN, "from": {"id": 1, "is_bot": False}, "chat": {"id": 1, "type": "private"}}

    def messages(self):
        history = urllib3.request("POST", f"{self.url}/getUpdatesHistory", json={"token": TOKEN}).json()["result"]
        sent = [each for each in history if "chat_id" in each.get("message", {})]
        return [each["message"] | {"message_id": each["messageId"]} for each in sent]

    def say(self, text, **more):
        self._act("sendMessage", {"text": text, **more})

    def press(self, label):
        message = self.messages()[-1]
        key = next(key for row in message["reply_markup"]["inline_keyboard"] for key in row if label in key["text"])
        self._act("sendCallback", {"data": key["callback_data"], "message": message | {"chat": self.who["chat"]}})

    def _act(self, route, fields):
        assert urllib3.request("POST", f"{self.url}/{route}", json=self.who | fields).status == 200
        self.poller.receive()
        self.world.settle()


def test_the_conversation_works_against_telegram_test_api(world, telegram_test_api):
    user = TelegramUser(world, telegram_test_api)
    user.say(world.api.post("pairings", bot="bot").ok["command"])
    user.say("remind me tomorrow at 5 to call the bank")
    user.press("5pm")
    world.advance_to("2027-01-12T17:00:00Z")
    user.press("Snooze 10 min")
    world.advance("1d")
    *_, snoozed, again = user.messages()
    assert (snoozed["text"], snoozed["reply_markup"]) == (
        "call the bank\n\nSnoozed until 17:10",
        {"inline_keyboard": []},
    )
    user.say("done", reply_to_message={"message_id": again["message_id"]})
    assert [signal["status"] for signal in world.api.signals()] == ["dismissed", "done"]
