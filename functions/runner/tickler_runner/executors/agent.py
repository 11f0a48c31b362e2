"""A prompt for the user's own agent. The run then waits, with no worker, for the agent's answer or its deadline."""

from tickler.actions.run_signals import prompt_due
from tickler.actions.signal_dispatch import raise_signal
from tickler_runner.worker import Worker


def step(worker: Worker) -> None:
    raise_signal(worker.services, prompt_due(worker.run, worker.services.now()))
    worker.write(lambda run: run.release_lease(None))
    worker.services.alarms.arm(worker.run.key, worker.run.deadline)
