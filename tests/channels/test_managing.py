"""Editing a channel, its health, and resending what it missed."""

import pytest
from standardwebhooks import Webhook

from tests.channels.long_answer import LONG_ANSWER, SECTIONS
from tests.receiver import Answer


def fire(api, *texts):
    for text in texts:
        api.create(reminder=text, when="in 1 minute")
        api.world.advance("1m")


def received(receiver, path):
    return [request.json["data"]["text"] for request in receiver.requests if request.path == path]


def test_an_edit_keeps_secrets_and_all_that_it_does_not_name(api, receiver):
    api.put(
        "channels/tg", type="telegram", token="1:s3cret", chat_id=5, thread_id=7, api_url=receiver.url, kinds=["result"]
    )
    edited = api.patch("channels/tg", type="telegram", chat_id=6, thread_id=None)
    assert (edited.ok["kinds"], edited.ok["settings"]) == (
        ["result"],
        {"chat_id": "6", "host": f"127.0.0.1:{receiver.port}"},
    )
    assert api.patch("channels/tg", kinds=None).ok["kinds"] is None
    fire(api, "Tea")
    assert [(request.path, request.json["chat_id"]) for request in receiver.requests] == [
        ("/bot1:s3cret/sendMessage", "6")
    ]


def test_an_edited_webhook_keeps_its_signing_secret(api, receiver):
    secret = api.put("channels/hook", type="webhook", url=f"{receiver.url}/old").ok["secret"]
    assert "secret" not in api.patch("channels/hook", url=f"{receiver.url}/new").ok
    fire(api, "Tea")
    (request,) = receiver.requests
    assert (request.path, Webhook(secret).verify(request.body, dict(request.headers))["type"]) == ("/new", "reminder")


@pytest.mark.parametrize(
    ("changes", "code", "named"),
    [
        ({"url": "http://b.test/topic"}, "missing_field", "token must be given again"),
        ({"url": "http://a.test/topic"}, "missing_field", "token must be given again"),
        ({"url": None}, "missing_field", "url"),
        ({"type": "slack"}, "invalid_field", "type"),
        ({"colour": None}, "unknown_field", "colour"),
    ],
)
def test_a_bad_edit_changes_nothing(api, changes, code, named):
    before = api.put("channels/phone", type="ntfy", url="https://a.test/topic", token="tk_s3cret").ok
    refused = api.patch("channels/phone", **changes)
    assert (refused.refusal, named in refused.detail, api.items("channels")) == ((422, code), True, [before])


def test_a_paired_chat_can_change_only_its_kinds(phone):
    api = phone.world.api
    assert api.patch("channels/bot", chat_id="7").status == 422
    assert api.patch("channels/bot", kinds=["reply", "failure"]).ok["paired_people"] == 1
    fire(api, "Tea")
    assert "Tea" not in phone.last.text


def test_the_channels_permission_reaches_only_its_own_session(api, receiver):
    own, fields = api.with_key("channels", session="main"), {"type": "slack", "url": receiver.url}
    assert own.put("channels/team", **fields).ok
    actions = [("PATCH", ""), ("POST", "/test"), ("POST", "/resend"), ("DELETE", "")]
    for key, statuses in [(api.with_key("approve", "commands"), [403] * 4), (own, [200, 202, 200, 204])]:
        assert [key.send(method, f"channels/team{path}").status for method, path in actions] == statuses
    assert own.in_session("other").put("channels/team", **fields).status == 404
    assert api.with_key("channels").put("/v1/channels/team", **fields).status == 403


def test_a_channel_shows_its_last_success_and_failure(api, receiver):
    def health():
        return [
            api.items("channels")[0][name] for name in ("last_success_at", "last_failure_at", "last_error", "failing")
        ]

    api.put("channels/hook", type="webhook", url=receiver.url)
    assert health() == [None, None, None, False]
    receiver.script(Answer(200), Answer(503))
    fire(api, "Tea", "Cake")
    assert health() == ["2027-01-11T07:01:00Z", "2027-01-11T07:02:00Z", "HTTP 503 Service Unavailable", True]
    api.world.advance("5s")
    assert health() == ["2027-01-11T07:02:05Z", "2027-01-11T07:02:00Z", "HTTP 503 Service Unavailable", False]
    api.delete("channels/hook")
    api.put("channels/hook", type="webhook", url=receiver.url)
    assert health() == [None, None, None, False]


@pytest.mark.parametrize("by_notice", [False, True])
def test_resending_sends_what_was_lost_where_it_was_lost_and_once(api, receiver, by_notice):
    receiver.default = lambda request: {"/gone": 410, "/down": 503}.get(request.path, 200)
    for name, path in [("healthy", "healthy"), ("hook", "gone")]:
        api.put(f"channels/{name}", type="webhook", url=f"{receiver.url}/{path}", kinds=["reminder"])
    fire(api, "Tea", "Cake")
    api.post("channels/hook/test")
    api.world.settle()
    notice = api.signals("notice")[0]
    assert notice["text"].startswith('The channel hook did not take the reminder "Tea": HTTP 410 Gone.')
    assert notice["failed_channel"] == {"name": "hook", "scope": "session"}
    api.patch("channels/hook", url=f"{receiver.url}/down")
    fire(api, "Scones")

    api.patch("channels/hook", url=f"{receiver.url}/fixed")
    for count in (3, 0):
        answer = api.post(f"signals/{notice['id']}/resend" if by_notice else "channels/hook/resend").ok
        assert by_notice or answer == {"resent": count, "more": False}
        api.world.settle()
    api.world.advance("1h")
    assert received(receiver, "/fixed") == received(receiver, "/healthy") == ["Tea", "Cake", "Scones"]


def test_a_tenant_s_channel_is_resent_for_every_session_only_by_an_admin(api, receiver):
    receiver.default = 410
    api.put("/v1/channels/all", type="webhook", url=f"{receiver.url}/all")
    for session in ("main", "second", "third"):
        fire(api.in_session(session), session)
    receiver.default, receiver.requests[:] = 200, []
    second = api.with_key(session="second")
    second.post(f"signals/{second.signals('notice')[0]['id']}/resend")
    api.world.settle()
    assert received(receiver, "/all") == ["second"]
    assert api.post("/v1/channels/all/resend").ok["resent"] == 2
    api.world.settle()
    assert received(receiver, "/all") == ["second", "main", "third"]


def test_a_model_s_answer_is_rendered_and_a_reminder_stays_literal(api, model, receiver):
    for type in ("discord", "webhook"):
        api.put(f"channels/{type}", type=type, url=f"{receiver.url}/{type}")
    model.add(LONG_ANSWER)
    api.say("What is new in the parser, and why?")
    api.world.settle()
    fire(api, "**Tea**")
    *parts, reminder = (request.json["content"] for request in receiver.requests if request.path != "/webhook")
    assert all(part.count("```") % 2 == 0 for part in parts)
    assert "".join(parts).count("a List<String>. See [the notes](<https://a.test/") == SECTIONS
    reply, literal = received(receiver, "/webhook")
    assert (reminder, reply.startswith(LONG_ANSWER), literal) == (r"\*\*Tea\*\*", True, "**Tea**")


def test_a_push_is_titled_by_its_kind_and_its_task_s_name(api, model, receiver):
    api.put("channels/phone", type="ntfy", url=f"{receiver.url}/topic")
    model.add("All green.")
    api.create(prompt="Check the build.", name="nightly-build", when="in 1 minute")
    api.create(reminder="Tea", name="tea", when="in 2 minutes")
    api.create(reminder="Cake", when="in 3 minutes")
    api.world.advance("3m")
    assert [request.json["title"] for request in receiver.requests] == ["nightly-build", "Reminder (tea)", "Reminder"]
