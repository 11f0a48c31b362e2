from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.receiver import Answer
from tickler.errors import Failure
from tickler.outbound import webhooks

SECRET = webhooks.new_secret()
LONG_AGO = datetime(2020, 1, 1, 9, tzinfo=ZoneInfo("Asia/Tokyo"))


def post(outbound, data):
    return webhooks.post(
        outbound, "http://a.test/", SECRET, id="msg-1", type="reminder", timestamp=LONG_AGO, data=data, timeout=5
    )


@pytest.mark.parametrize("text", ["Tea ☕ 👩‍👩‍👧", "half a pair \ud83d", '"\\\n\0'], ids=ascii)
def test_the_reference_library_verifies_a_request(receiver, outbound, text):
    receiver.script(Answer(body="thanks"))
    assert post(outbound, {"text": text}).body == b"thanks"
    (request,) = receiver.requests
    event = Webhook(SECRET).verify(request.body, dict(request.headers))
    assert event == {"type": "reminder", "timestamp": "2020-01-01T00:00:00Z", "data": {"text": text}}
    with pytest.raises(WebhookVerificationError):
        Webhook(webhooks.new_secret()).verify(request.body, dict(request.headers))


def test_a_retry_has_the_same_id_and_body(receiver, outbound):
    receiver.script(500)
    with pytest.raises(Failure, match="HTTP 500"):
        post(outbound, {"a": 1, "b": 2})
    post(outbound, {"b": 2, "a": 1})
    first, second = receiver.requests
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)


def test_a_redirect_is_not_followed(receiver, outbound):
    receiver.script(Answer(307, headers={"Location": "/elsewhere"}))
    with pytest.raises(Failure, match="redirects are not followed"):
        post(outbound, {})
    assert len(receiver.requests) == 1
