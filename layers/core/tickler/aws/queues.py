"""The three queues, on SQS."""

import json
from collections.abc import Sequence
from datetime import datetime

from tickler.aws.clients import Clients
from tickler.aws.resources import Resources
from tickler.engine.queues import WakeUp
from tickler.records.ids import digest, random_token
from tickler.records.record import Key

LONGEST_DELAY = 900
BATCH = 10


class SqsQueues:
    """On the two standard queues, a message's group gives fairness between tenants. The send queue is FIFO."""

    def __init__(self, clients: Clients, resources: Resources) -> None:
        self._clients = clients
        self._resources = resources

    def send_wake_up(self, wake_up: WakeUp, now: datetime) -> None:
        seconds = min(max(0, int((wake_up.at - now).total_seconds())), LONGEST_DELAY)
        self._send(self._resources.delay_queue, wake_up.to_json(), wake_up.key.tenant, DelaySeconds=seconds)

    def send_overdue(self, wake_ups: Sequence[WakeUp]) -> None:
        for start in range(0, len(wake_ups), BATCH):
            entries = [
                {"Id": str(index), "MessageBody": wake_up.to_json(), "MessageGroupId": wake_up.key.tenant}
                for index, wake_up in enumerate(wake_ups[start : start + BATCH])
            ]
            self._clients.call("sqs", "send_message_batch", QueueUrl=self._resources.delay_queue, Entries=entries)

    def send_run(self, key: Key) -> None:
        self._send(self._resources.run_queue, json.dumps(key._asdict()), key.tenant)

    def send_delivery(self, key: Key, group: str) -> None:
        body = json.dumps(key._asdict())
        self._send(self._resources.send_queue, body, digest(group), MessageDeduplicationId=random_token())

    def _send(self, queue: str, body: str, group: str, **options: object) -> None:
        self._clients.call("sqs", "send_message", QueueUrl=queue, MessageBody=body, MessageGroupId=group, **options)
