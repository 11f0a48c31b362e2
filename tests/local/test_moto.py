"""The local stack on moto."""

import pytest

pytestmark = pytest.mark.moto


def test_sqs_delays_follow_the_stopped_clock(world):
    sqs, queue = world.aws["sqs"], world.resources.delay_queue
    sqs.send_message(QueueUrl=queue, MessageBody="later", DelaySeconds=600)
    world.pass_time("599s")
    assert "Messages" not in sqs.receive_message(QueueUrl=queue)
    world.pass_time("1s")
    assert [each["Body"] for each in sqs.receive_message(QueueUrl=queue)["Messages"]] == ["later"]


def test_a_long_sleep_leaves_no_channel_blocked(world, api, receiver):
    api.put("channels/hook", type="webhook", url=receiver.url).ok
    api.post("channels/hook/test").ok
    world.pass_time("5d")
    api.post("channels/hook/test").ok
    world.settle()
    assert len(receiver.requests) == 2
