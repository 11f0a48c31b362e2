"""Signals reach channels, and say honestly when they did not."""

import io
import json

import pytest
from standardwebhooks import Webhook

from tests.receiver import Answer, Receiver
from tickler.runtime import telemetry
from tickler_cli.local.workers import Workers

LONG = " ".join(f"{number:04}👩‍👩‍👧" for number in range(900))


def states(signal):
    return [(each["channel"], each["status"], each["attempts"]) for each in signal["deliveries"]]


def chat_channel(kind, receiver):
    if kind == "telegram":
        receiver.default = Answer(body={"ok": True})
        return {"type": kind, "token": "123:hush-hush", "chat_id": 42, "api_url": receiver.url}
    return {"type": kind, "url": f"{receiver.url}/hush-hush"}


def test_a_receiver_that_fails_twice_gets_one_body_thrice_for_one_model_call(world, api, model, receiver):
    secret = api.put("channels/hook", type="webhook", url=receiver.url).ok["secret"]
    receiver.script(500, 503)
    api.create(prompt="Check.", when="1m")
    world.advance("1m")
    (signal,) = api.signals()
    assert (states(signal), "500" in signal["deliveries"][0]["error"]) == ([("hook", "pending", 1)], True)
    api.post(f"signals/{signal['id']}/answer", answer="done").ok
    world.advance("1h")

    assert {(each.headers["webhook-id"], each.body) for each in receiver.requests} == {
        (signal["id"], receiver.requests[0].body)
    }
    events = [Webhook(secret).verify(each.body, dict(each.headers)) for each in receiver.requests]
    assert [(event["type"], event["data"]["text"]) for event in events] == [("result", "Done.")] * 3
    assert (len(model.requests), states(api.signals()[0])) == (1, [("hook", "delivered", 3)])


def test_three_runs_with_the_same_text_make_three_deliveries(world, api, receiver):
    api.put("channels/hook", type="webhook", url=receiver.url).ok
    api.create(reminder="Same.", when="every minute")
    world.advance("3m")
    assert len({each.headers["webhook-id"] for each in receiver.requests}) == len(receiver.requests) == 3


def test_a_channel_gets_the_kinds_it_wants_from_the_sessions_it_serves(world, api, receiver):
    api.put("/v1/channels/all", type="webhook", url=f"{receiver.url}/tenant").ok
    api.put("channels/all", type="webhook", url=f"{receiver.url}/session").ok
    api.put("channels/bad", type="webhook", url=f"{receiver.url}/failures", kinds=["failure"]).ok
    for session in ("main", "other"):
        api.in_session(session).create(reminder="Go.", when="1m")
    world.advance("1m")
    assert sorted((each.path, each.json["data"]["session"]) for each in receiver.requests) == [
        ("/session", "main"),
        ("/tenant", "main"),
        ("/tenant", "other"),
    ]


def test_retry_after_is_obeyed(world, api, receiver):
    api.put("channels/hook", type="webhook", url=receiver.url).ok
    receiver.script(Answer(429, headers={"Retry-After": "600"}))
    api.create(reminder="Go.", when="1m")
    world.advance("10m59s")
    assert len(receiver.requests) == 1
    world.advance("1s")
    assert states(api.signals()[0]) == [("hook", "delivered", 2)]


@pytest.mark.parametrize("path", ["channels/hook", "/v1/channels/hook"])
def test_retry_after_holds_the_whole_channel_and_keeps_the_order(world, api, receiver, path):
    api.put(path, type="webhook", url=receiver.url).ok
    receiver.script(Answer(429, headers={"Retry-After": "600"}))
    api.create(reminder="First.", when="1m")
    api.create(reminder="Second.", when="2m")
    world.advance("10m59s")
    assert len(receiver.requests) == 1
    world.advance("2s")
    assert [each.json["data"]["text"] for each in receiver.requests] == ["First.", "First.", "Second."]


def test_one_deliverys_long_retry_after_holds_the_others_for_fifteen_minutes(world, api, receiver):
    api.put("channels/hook", type="webhook", url=receiver.url).ok
    receiver.script(Answer(503, headers={"Retry-After": "14400"}))
    api.create(reminder="First.", when="1m")
    api.create(reminder="Second.", when="2m")
    world.advance("15m")
    assert api.signals()[1]["deliveries"][0]["error"] == "the receiver asked for a pause"
    world.advance("2m")
    assert [states(each) for each in api.signals()] == [[("hook", "pending", 1)], [("hook", "delivered", 1)]]


def test_a_receiver_that_is_gone_is_tried_for_a_day_and_the_text_can_be_resent(world, api, receiver):
    with Receiver() as gone:
        api.put("channels/dead", type="webhook", url=gone.url).ok
    api.put("channels/live", type="webhook", url=receiver.url, kinds=["reminder"]).ok
    api.create(reminder="Keep me.", when="1m")
    world.advance("1d")
    assert [state[:2] for state in states(api.signals()[0])] == [("dead", "pending"), ("live", "delivered")]
    world.advance("1m")
    signal, notice = api.signals()
    assert (states(signal)[0][1], signal["text"], "dead" in notice["text"]) == ("failed", "Keep me.", True)

    api.put("channels/dead", type="webhook", url=f"{receiver.url}/mended").ok
    api.post(f"signals/{signal['id']}/resend").ok
    world.settle()
    assert [each.path for each in receiver.requests] == ["/", "/mended"]
    api.post(f"signals/{signal['id']}/resend").ok
    world.settle()
    assert len(receiver.requests) == 4


def test_a_permanent_refusal_stops_at_once_with_one_notice_a_day(world, api, receiver):
    receiver.default = 410
    for name in ("one", "two"):
        api.put(f"channels/{name}", type="webhook", url=f"{receiver.url}/{name}").ok
    api.create(reminder="Go.", when="every hour", max_runs=3)
    world.advance("12h")
    assert [states(each) for each in api.signals("reminder")] == [[("one", "failed", 1), ("two", "failed", 1)]] * 3
    assert [each["deliveries"][0]["channel"] for each in api.signals("notice")] == ["two", "one"]


def test_a_hanging_receiver_has_one_send_in_flight_and_delays_nothing_else(world, api, receiver):
    workers = Workers(world.stack)
    with Receiver(default=Answer(hang=True)) as hanging:
        api.put("channels/slow", type="webhook", url=hanging.url).ok
        api.put("channels/quick", type="webhook", url=receiver.url).ok
        for number in range(5):
            api.create(reminder=f"Number {number}.", when="1m")
        world.pass_time("1m")
        workers.start()
        try:
            receiver.wait_for(5)
            hanging.wait_for(1)
            assert len(hanging.requests) == 1
            assert [states(each)[0][:2] for each in api.signals()] == [("slow", "pending")] * 5
        finally:
            hanging.default = 200
            hanging.release()
            workers.advance(0)
            workers.stop()
    assert len(hanging.requests) == 5


@pytest.mark.parametrize(("kind", "field", "size"), [("telegram", "text", 4096), ("discord", "content", 2000)])
def test_long_text_arrives_whole_and_a_failed_part_repeats_no_other(world, api, receiver, kind, field, size):
    api.put("channels/chat", **chat_channel(kind, receiver)).ok
    receiver.script(receiver.default, 500)
    api.create(reminder=LONG, when="1m")
    world.advance("1h")

    first, failed, *rest = [each.json[field] for each in receiver.requests]
    assert (len(LONG) > 8_990, failed) == (True, rest[0])
    assert "".join([first, *rest]).split() == LONG.split()
    assert max(len(part.encode("utf-16-le")) // 2 for part in [first, *rest]) <= size


def test_markup_arrives_as_text(world, api, receiver):
    for kind in ("slack", "discord", "telegram"):
        api.put(f"channels/{kind}", **chat_channel(kind, receiver)).ok
    api.create(reminder="@everyone <!channel> <b>hi</b>", when="1m")
    world.advance("1m")
    slack, discord, telegram = (each.json for each in receiver.requests)
    assert "&lt;!channel&gt; &lt;b&gt;" in slack["text"]
    assert discord["allowed_mentions"] == {"parse": []}
    assert (telegram["text"], "parse_mode" in telegram) == ("@everyone <!channel> <b>hi</b>", False)


@pytest.mark.moto
def test_an_sns_channel_publishes_only_to_the_stacks_topic(world, api):
    assert api.put("channels/mail", type="sns", topic="arn:aws:sns:us-east-1:1:other").refusal == (422, "unknown_field")
    api.put("channels/mail", type="sns").ok
    calls = world.record_aws_calls()
    signal = api.post("channels/mail/test").ok
    world.settle()
    assert [call.params["TopicArn"] for call in calls if call.operation == "Publish"] == [world.resources.topic]
    assert states(api.get(f"signals/{signal['id']}").ok) == [("mail", "delivered", 1)]


def test_a_private_address_is_refused_unless_allowed(make_world, receiver):
    api = make_world(variables={"TICKLER_ALLOW_PRIVATE_HOSTS": "false"}).api
    assert api.put("channels/hook", type="webhook", url=receiver.url).refusal == (422, "private_address")
    assert api.items("/v1/sessions") == []


def test_no_secret_or_users_text_appears_in_an_answer_or_a_log(world, api, model, receiver, monkeypatch):
    log = io.StringIO()
    monkeypatch.setattr(telemetry.logger.registered_handler, "stream", log)
    shown = [
        api.put(f"channels/{kind}", **chat_channel(kind, receiver)).text for kind in ("slack", "discord", "telegram")
    ]
    receiver.default = lambda request: Answer(404, body=f"No such path: {request.path}")
    model.default = "A private answer."
    task = api.create(prompt="A private question.", when="1m")
    world.advance("1h")

    shown += [api.get("channels").text, api.get("signals").text]
    assert {state[1] for state in states(api.signals("result")[0])} == {"failed"}
    assert "hush" not in "".join(shown) + log.getvalue()
    assert "private" not in log.getvalue()
    ended = next(line for line in map(json.loads, log.getvalue().splitlines()) if line["message"] == "run ended")
    assert (ended["tenant"], ended["task_id"], ended["run_id"]) == ("default", task, api.runs(task)[0]["id"])
