"""Inbound messages are neither lost nor repeated. tests/simulation/chat_scenarios.py fails each call in turn."""

from dataclasses import replace
from itertools import product

import pytest

from tests.channels.conftest import DEPLOYED, SERVERS
from tests.harness import calling, writing
from tickler.actions.channels.bots import load_bots
from tickler_cli.local import chat_listeners
from tickler_cli.local.threads import Threads
from tickler_courier.chats.wording import INTERNAL_ERROR


def reminders(api):
    return [task["reminder"].lower().rstrip(".") for task in api.items("tasks")]


def test_the_webhook_only_stores_and_queues(phone):
    calls, requests = phone.world.record_calls(), len(phone.server.calls)
    phone.deliver(phone.message("remind me at 6pm to buy milk"))
    assert [call.operation for call in calls] == ["get", "get", "put", "send_delivery"]
    assert len(phone.server.calls) == requests


@pytest.mark.parametrize("service", SERVERS)
@pytest.mark.parametrize("by_webhook", [True, False])
def test_a_redelivered_update_acts_once(open_chat, service, by_webhook):
    phone = open_chat(service, by_webhook)
    phone.pair()
    message = phone.message("remind me in 2 hours to buy milk")
    for wait in ("1s", "1m", "5m"):
        phone.deliver(message)
        phone.world.advance(wait)
    assert (reminders(phone.world.api), len(phone.messages)) == (["buy milk"], 2)


@pytest.mark.parametrize(("couriers", "share"), [(3, 2), (9, 3)])
def test_a_bots_chats_hold_only_its_share_of_the_couriers(open_chat, couriers, share):
    phone = open_chat("telegram", parameters={"CourierConcurrency": str(couriers)})
    for user in range(5000, 5020):
        stranger = replace(phone, user=str(user), chat=str(user))
        stranger.deliver(stranger.message("hello"))
    stack = phone.world.stack
    assert sum(bool(stack.take(stack.functions["Courier"])) for _ in range(couriers)) == share


def test_messages_that_overtake_each_other_are_handled_in_order(phone):
    words = ["one", "two", "three", "four", "five"]
    first, *rest = (phone.message(f"remind me at 6pm to count {word}") for word in words)
    for message in (first, *reversed(rest)):
        phone.deliver(message)
    phone.world.advance("1m")
    assert reminders(phone.world.api) == [f"count {word}" for word in words]
    assert all(f"count {word}" in each.text.lower() for word, each in zip(words, phone.messages[1:], strict=True))


@pytest.mark.parametrize("failing", [writing("chat"), calling("send_delivery")])
def test_an_update_that_is_not_stored_and_queued_is_not_acknowledged(phone, failing):
    request = phone.server.webhook_request(phone.message("remind me at 6pm to buy milk"))
    phone.world.fail(failing)
    assert [phone.post(*request).status for _ in range(2)] == [503, 200]
    phone.world.settle()
    assert reminders(phone.world.api) == ["buy milk"]


def test_an_hour_s_outage_loses_and_repeats_nothing(phone):
    api = phone.world.api
    messages = [phone.message(f"remind me in {minutes} minutes to check oven {minutes}") for minutes in (10, 20)]
    phone.server.is_down = True
    for message in messages:
        phone.deliver(message)
    phone.world.advance("1h")
    assert (len(api.signals()), len(phone.messages), api.items("channels")[0]["failing"]) == (2, 1, True)
    assert len(phone.server.calls) < 45
    phone.server.is_down = False
    phone.world.advance("2h")
    texts = [each.text.lower() for each in phone.messages[1:]]
    assert sorted(("oven 10" in text, "remind" in text) for text in texts) == list(product([False, True], repeat=2))
    assert not api.items("channels")[0]["failing"]


def test_replies_are_given_up_after_a_day(phone):
    phone.server.is_down = True
    phone.say("/help")
    phone.world.pass_time("24h")
    phone.world.advance("5m")
    assert [item.key for item in phone.world.table() if item.wake_at] == []


def test_a_flood_is_pushed_back_and_the_record_stays_small(phone):
    requests = [phone.server.webhook_request(phone.message("🎉" * 17_001)) for _ in range(3)]
    assert [phone.post(*request).status for request in requests] == [200, 200, 503]
    phone.world.advance("1s")
    assert phone.post(*requests[2]).status == 200


def test_a_stranger_s_flood_does_not_pile_up_replies(phone):
    stranger = phone.other_person()
    for _ in range(40):
        stranger.deliver(stranger.message("spam"))
    phone.world.advance("1m")
    assert 0 < len(stranger.messages) < 15


def test_an_update_that_breaks_the_handler_does_not_block_the_next(phone, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tickler_courier.chats.sentences.handle_message", lambda *_, **__: 1 / 0)
        assert phone.say("remind me at 6pm to buy milk") == INTERNAL_ERROR
    assert "milk" in phone.say("remind me at 6pm to buy milk")


@pytest.mark.sqlite
@pytest.mark.parametrize("service", SERVERS)
def test_a_restart_in_mid_conversation_loses_and_repeats_nothing(open_chat, make_world, tmp_path, service):
    phone = open_chat(service, data_file=tmp_path / "table.sqlite")
    phone.pair()
    phone.say("remind me tomorrow at 5 to call the bank")
    press = phone.server.press(phone.last, phone.last.buttons["tomorrow at 5pm"], phone.user)
    phone.deliver(press)
    phone.world.stack.close()

    world = make_world(phone.world.now, variables=DEPLOYED, data_file=tmp_path / "table.sqlite")
    phone, phone.server.now = replace(phone, world=world), world.clock.seconds
    world.settle()
    assert reminders(world.api) == ["call the bank"]
    phone.deliver(press)
    world.advance("10m")
    assert (reminders(world.api), len(phone.messages)) == (["call the bank"], 3)


def test_a_poller_says_why_it_cannot_receive_and_recovers(open_chat, monkeypatch):
    monkeypatch.setattr(chat_listeners, "RETRY_SECONDS", (0,))
    phone = open_chat("telegram")  # Its webhook is set, which Telegram does not allow beside polling.
    world, server = phone.world, phone.server
    poller = chat_listeners.TelegramPoller(
        world.services, *load_bots(world.services, world.session_ref.tenant), Threads()
    )
    poller.step()
    assert "webhook is active" in world.api.items("/v1/bots")[0]["error"]
    server.webhook = None
    server.unconfirmed.append(phone.message("hello"))
    world.fail(writing("chat"))
    world.as_function("Api", poller.step)  # It cannot store the update, so the next poll must not confirm it.
    poller.step()
    world.settle()
    assert (world.api.items("/v1/bots")[0]["error"], len(phone.messages)) == (None, 1)


@pytest.mark.parametrize(
    "end", [lambda it: it.close_socket(), lambda it: it.send('{"type": "disconnect"}')], ids=["dropped", "asked"]
)
def test_slack_s_socket_is_opened_again(open_chat, monkeypatch, end):
    monkeypatch.setattr(chat_listeners, "RETRY_SECONDS", (0,))
    phone = open_chat("slack", by_webhook=False)
    phone.pair()
    old, phone.server.socket = phone.server.socket, None
    end(old)
    assert "milk" in phone.say("remind me at 6pm to buy milk")
