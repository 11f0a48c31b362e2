"""The parts of AWS that moto leaves out: firing Scheduler entries and polling queues.

It watches the calls to moto, so it knows when a message is due without polling. All of it runs under the stack's lock.
"""

import json
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from datetime import UTC, datetime

from tickler_cli.local.backend import Host, Invocation
from tickler_cli.local.due_times import DueTimes
from tickler_cli.local.moto_engine.mock_aws import AwsCall, MockAws
from tickler_cli.local.template import REGION, Function, QueueTrigger


@dataclass(frozen=True)
class Entry:
    group: str
    name: str
    target: str
    input: str


class Triggers:
    def __init__(self, aws: MockAws, host: Host) -> None:
        self._aws = aws
        self._clock = host.clock
        self._notify = host.notify
        self._readers = {function.queue.url: function.name for function in host.functions if function.queue}
        self._entries: dict[str, Entry] = {}
        self._firings: dict[str, DueTimes[str]] = defaultdict(DueTimes)
        """Entries' names, by the function that they invoke."""
        self._arrivals: dict[str, DueTimes[object]] = defaultdict(DueTimes)
        """By queue: a mark for each time at which a message may become visible."""

    def watch(self, call: AwsCall) -> None:
        match call.operation:
            case "SendMessage" | "SendMessageBatch":
                for message in call.params.get("Entries", [call.params]):
                    self._expect(call.params["QueueUrl"], message.get("DelaySeconds", 0))
            case "CreateSchedule":
                params, target = call.params, call.params["Target"]
                entry = Entry(params["GroupName"], params["Name"], target["Arn"], target["Input"])
                at = datetime.strptime(params["ScheduleExpression"], "at(%Y-%m-%dT%H:%M:%S)").replace(tzinfo=UTC)
                self._entries[entry.name] = entry
                self._firings[entry.target].set(entry.name, at.timestamp())
            case "DeleteSchedule":
                entry = self._entries.pop(call.params["Name"])
                self._firings[entry.target].set(entry.name, None)

    def next_time(self, function: Function) -> float | None:
        """When the function may next have something to do."""
        times = [
            self._firings[function.arn].earliest(),
            self._arrivals[function.queue.url].earliest() if function.queue else None,
        ]
        return min((time for time in times if time is not None), default=None)

    def take(self, function: Function) -> Invocation | None:
        """What the function has to do now, if anything. Report how it went to `finish`."""
        now = self._clock.seconds()
        for name in self._firings[function.arn].take(now, 1):
            entry = self._entries[name]
            self._aws.clients["scheduler"].delete_schedule(GroupName=entry.group, Name=name)
            return Invocation(function, json.loads(entry.input))
        if function.queue and self._arrivals[function.queue.url].is_due(now):
            return self._receive(function, function.queue, now)
        return None

    def finish(self, invocation: Invocation, failed: Set[str]) -> None:
        queue = invocation.function.queue
        if queue is None or not invocation.records:
            return
        for record in invocation.records:
            if record["messageId"] in failed:
                self._expect(queue.url, queue.visibility + 1)
            else:
                self._aws.clients["sqs"].delete_message(QueueUrl=queue.url, ReceiptHandle=record["receiptHandle"])
        if queue.fifo:  # the next message of its group can be received now
            self._expect(queue.url, 0)

    def _receive(self, function: Function, queue: QueueTrigger, now: float) -> Invocation | None:
        answer = self._aws.clients["sqs"].receive_message(QueueUrl=queue.url, MaxNumberOfMessages=queue.batch_size)
        messages = answer.get("Messages", [])
        if not messages:
            self._arrivals[queue.url].take(now)
            return None
        if not queue.fifo:
            self._arrivals[queue.url].take(now, len(messages))
        records = [
            {
                "messageId": message["MessageId"],
                "receiptHandle": message["ReceiptHandle"],
                "body": message["Body"],
                "md5OfBody": message["MD5OfBody"],
                "attributes": {},
                "messageAttributes": {},
                "eventSource": "aws:sqs",
                "eventSourceARN": queue.arn,
                "awsRegion": REGION,
            }
            for message in messages
        ]
        return Invocation(function, {"Records": records})

    def _expect(self, queue: str, delay: int) -> None:
        self._arrivals[queue].set(object(), self._clock.seconds() + delay)
        self._notify(self._readers[queue])
