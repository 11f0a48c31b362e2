"""SQS and Scheduler. moto can neither fire an entry nor lose a message, so the simulation carries them itself."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from tests.harness import aws_error

# The template's maxReceiveCount.
MOST_RECEIVES = 5


@dataclass(eq=False)
class Message:
    function: str
    body: str
    visible_at: float
    group: str | None = None
    """Its group, on a FIFO queue."""
    entry: str | None = None
    """Its name, if it is a Scheduler entry."""
    receives: int = 0
    in_flight: bool = False


class Broker:
    def __init__(self, functions, clock, faults):
        self._functions, self._clock, self._faults = functions, clock, faults
        self._readers = {each.queue.url: each for each in functions.values() if each.queue}
        self.messages = []
        self.dead_letters = []

    def call(self, operation, params):
        getattr(self, f"_{operation}")(**params)
        return {}

    def waiting(self):
        """Those that can be received once they are visible. A FIFO group offers only its first."""
        groups = set()
        for message in self.messages:
            if not message.in_flight and message.group not in groups:
                yield message
            if message.group:
                groups.add(message.group)

    def receive(self, first, visible):
        """A batch that starts with `first`, and its event."""
        if first.entry:
            self.messages.remove(first)
            return [], json.loads(first.body)
        queue = self._functions[first.function].queue
        others = [each for each in visible if each.function == first.function and each is not first and not each.entry]
        batch = [first, *others][: queue.batch_size]
        for message in batch:
            message.in_flight, message.receives = True, message.receives + 1
            message.visible_at = self._clock.seconds() + queue.visibility
        return batch, {"Records": [{"messageId": str(at), "body": each.body} for at, each in enumerate(batch)]}

    def finish(self, batch, answer):
        """`answer` is None if the invocation died."""
        for at, message in enumerate(batch):
            message.in_flight = False
            if answer and {"itemIdentifier": str(at)} not in answer["batchItemFailures"]:
                self.messages.remove(message)
            elif message.receives == MOST_RECEIVES:
                self.messages.remove(message)
                self.dead_letters.append(message)

    def _send_message(self, **params):
        function = self._readers[params["QueueUrl"]]
        group = params["MessageGroupId"] if function.queue.fifo else None
        visible_at = self._clock.seconds() + params.get("DelaySeconds", 0)
        self._enqueue(Message(function.name, params["MessageBody"], visible_at, group))

    def _send_message_batch(self, **params):
        for entry in params["Entries"]:
            self._send_message(QueueUrl=params["QueueUrl"], **entry)

    def _create_schedule(self, **params):
        if any(each.entry == params["Name"] for each in self.messages):
            raise aws_error("ConflictException")
        at = datetime.strptime(params["ScheduleExpression"], "at(%Y-%m-%dT%H:%M:%S)").replace(tzinfo=UTC)
        self._enqueue(Message("Timer", params["Target"]["Input"], at.timestamp(), entry=params["Name"]))

    def _delete_schedule(self, **params):
        found = next((each for each in self.messages if each.entry == params["Name"]), None)
        if found is None:
            raise aws_error("ResourceNotFoundException")
        self.messages.remove(found)

    def _enqueue(self, message):
        self.messages += [replace(message, visible_at=message.visible_at + off) for off in self._faults.arrivals()]
