from urllib.parse import parse_qs

import boto3
import pytest
from botocore.config import Config

from tests.receiver import Answer
from tickler.aws.topic import SnsTopic
from tickler.errors import Failure

ARN = "arn:aws:sns:us-east-1:123456789012:tickler"


@pytest.fixture(scope="module")
def session():
    return boto3.Session("testing", "testing", region_name="us-east-1")


@pytest.fixture
def topic(session, receiver):
    config = Config(retries={"total_max_attempts": 1}, proxies={})
    return SnsTopic(session.client("sns", endpoint_url=receiver.url, config=config), ARN)


@pytest.mark.parametrize(
    ("subject", "sent"), [("a\r\nBcc:\0b", "a Bcc: b"), ("é" * 200, "é" * 48 + "..."), ("\n", "Tickler")], ids=len
)
def test_the_subject_is_one_short_line(receiver, topic, subject, sent):
    receiver.script(Answer(body="<PublishResponse><PublishResult/></PublishResponse>"))
    topic.publish(subject, "Tea\n☕")
    form = parse_qs(receiver.requests[0].body.decode())
    assert (form["TopicArn"], form["Subject"], form["Message"]) == ([ARN], [sent], ["Tea\n☕"])


@pytest.mark.parametrize(("code", "permanent"), [("NotFound", True), ("Throttled", False)])
def test_a_refusal_is_a_failure(receiver, topic, code, permanent):
    error = f"<ErrorResponse><Error><Code>{code}</Code><Message>{ARN}</Message></Error></ErrorResponse>"
    receiver.script(Answer(400, error))
    with pytest.raises(Failure) as failure:
        topic.publish("Subject", "Text")
    assert (failure.value.detail, failure.value.permanent) == (f"SNS refused the message: {code}", permanent)


def test_a_dropped_connection_may_pass(receiver, topic):
    receiver.script(Answer(raw=b""))
    with pytest.raises(Failure, match="could not be reached") as failure:
        topic.publish("Subject", "Text")
    assert not failure.value.permanent
