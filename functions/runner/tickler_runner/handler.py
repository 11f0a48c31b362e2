"""Called by the run queue. It takes the run that a message names, and works on it for as long as it has."""

from datetime import timedelta
from typing import Any, Protocol

from tickler import services
from tickler.engine.batches import handle_batch
from tickler.engine.queues import key_in
from tickler_runner.phases import take_step
from tickler_runner.run_loop import work_on_queued_run


class Context(Protocol):
    def get_remaining_time_in_millis(self) -> int: ...


def handle(event: dict[str, Any], context: Context) -> dict[str, Any]:
    current = services.current()
    ends_at = current.now() + timedelta(seconds=context.get_remaining_time_in_millis() // 1000)
    return handle_batch(event, lambda message: work_on_queued_run(current, key_in(message), ends_at, take_step))
