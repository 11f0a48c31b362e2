"""Called by the run queue. It takes the run that a message names, and works on it for as long as it has."""

from datetime import timedelta
from typing import Any, Protocol

from tickler import services
from tickler.engine.batches import handle_batch
from tickler.engine.queues import key_in
from tickler_runner import chat, command, prompt, report, skill
from tickler_runner.worker import Worker, work_on_run


class Context(Protocol):
    def get_remaining_time_in_millis(self) -> int: ...


_STEPS = {"prompt": prompt.step, "command": command.step, "chat": chat.step, "skill": skill.step}


def handle(event: dict[str, Any], context: Context) -> dict[str, Any]:
    current = services.current()
    ends_at = current.now() + timedelta(seconds=context.get_remaining_time_in_millis() // 1000)
    return handle_batch(event, lambda message: work_on_run(current, key_in(message), ends_at, _step))


def _step(worker: Worker) -> None:
    if worker.run.report_started_at:
        report.step(worker)
    else:
        _STEPS[worker.run.job.kind](worker)
