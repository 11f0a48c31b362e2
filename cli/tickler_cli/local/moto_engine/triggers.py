"""The parts of AWS that moto leaves out: firing Scheduler entries, polling queues, and expiring items.

It watches the calls that go by, and so knows when next to look without polling. All of it runs under the cloud's lock.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tickler.aws.table import key_attributes
from tickler.records.record import Key
from tickler_cli.local.clocks import RealClock
from tickler_cli.local.due_times import DueTimes
from tickler_cli.local.moto_engine.mock_aws import AwsCall, MockAws
from tickler_cli.local.moto_engine.writes import WireItem, writes_in
from tickler_cli.local.template import REGION, Function, QueueTrigger
from tickler_sweeper.handler import OVERDUE


@dataclass(frozen=True)
class Invocation:
    function: Function
    event: dict[str, Any]


@dataclass(frozen=True)
class Entry:
    group: str
    name: str
    target: str
    input: str


class Triggers:
    def __init__(self, cloud: MockAws, clock: RealClock, table: str) -> None:
        self._cloud = cloud
        self._clock = clock
        self._table = table
        self._entries: dict[str, Entry] = {}
        self._firings: dict[str, DueTimes[str]] = defaultdict(DueTimes)
        """Entries' names, by the function that they invoke."""
        self._arrivals: dict[str, DueTimes[object]] = defaultdict(DueTimes)
        """By queue: a mark for each time at which a message may become visible."""
        self._wakes: DueTimes[Key] = DueTimes()
        self._expiries: DueTimes[Key] = DueTimes()
        self._swept = 0.0
        self.on_change: Callable[[], None] = lambda: None
        """Called when a function may have something new to do."""

    def watch(self, call: AwsCall) -> None:
        for key, item in writes_in(call):
            self.note_item(key, item)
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

    def note_item(self, key: Key, item: WireItem | None) -> None:
        for agenda, attribute in ((self._wakes, "wake_at"), (self._expiries, "expires_at")):
            agenda.set(key, int(item[attribute]["N"]) if item and attribute in item else None)

    def next_time(self, function: Function) -> float | None:
        """When the function may next have something to do."""
        times = [
            self._firings[function.arn].earliest(),
            self._arrivals[function.queue.url].earliest() if function.queue else None,
            self._next_sweep() if function.each_minute else None,
        ]
        return min((time for time in times if time is not None), default=None)

    def take(self, function: Function) -> Invocation | None:
        """What the function has to do now, if anything. Report how it went to `finish`."""
        now = self._clock.seconds()
        for name in self._firings[function.arn].take(now, 1):
            entry = self._entries[name]
            self._cloud.clients["scheduler"].delete_schedule(GroupName=entry.group, Name=name)
            return Invocation(function, json.loads(entry.input))
        if function.each_minute:
            self._expire(now)
            if (sweep := self._next_sweep()) is not None and sweep <= now:
                self._swept = now
                return Invocation(function, {})
        if function.queue and self._arrivals[function.queue.url].is_due(now):
            return self._receive(function, function.queue, now)
        return None

    def finish(self, invocation: Invocation, answer: dict[str, Any] | None) -> None:
        """`answer` is None if the function raised."""
        queue, records = invocation.function.queue, invocation.event.get("Records")
        if queue is None or not records:
            return
        failed = {each["itemIdentifier"] for each in answer["batchItemFailures"]} if answer else None
        for record in records:
            if failed is None or record["messageId"] in failed:
                self._expect(queue.url, queue.visibility + 1)
            else:
                self._cloud.clients["sqs"].delete_message(QueueUrl=queue.url, ReceiptHandle=record["receiptHandle"])
        if queue.fifo:  # the next message of its group can be received now
            self._expect(queue.url, 0)

    def _receive(self, function: Function, queue: QueueTrigger, now: float) -> Invocation | None:
        answer = self._cloud.clients["sqs"].receive_message(QueueUrl=queue.url, MaxNumberOfMessages=queue.batch_size)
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
        self.on_change()

    def _next_sweep(self) -> float | None:
        """The first minute at which a sweep would find something. Skipping the rest lets a week pass in seconds."""
        wake_at = self._wakes.earliest()
        if wake_at is None:
            return None
        return -(-max(wake_at + OVERDUE.total_seconds(), self._swept + 1) // 60) * 60

    def _expire(self, now: float) -> None:
        for key in self._expiries.take(now):
            self._cloud.clients["dynamodb"].delete_item(TableName=self._table, Key=key_attributes(key))
