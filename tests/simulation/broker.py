"""The simulation's queues and Scheduler entries, which can be lost, repeated, early or late."""

import json
from dataclasses import dataclass, replace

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
        self.messages = []
        self.dead_letters = []

    def send(self, message):
        self.messages += [replace(message, visible_at=message.visible_at + off) for off in self._faults.arrivals()]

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
