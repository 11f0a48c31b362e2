"""Which step a run takes next, by its phase and its executor."""

from collections.abc import Callable
from dataclasses import replace

from tickler.actions.runs.executors import choose_executor
from tickler.records.run import ExecutorName, Phase
from tickler_runner import report
from tickler_runner.executors import agent, chat, command, prompt, skill, verbatim
from tickler_runner.watch import phase as watch
from tickler_runner.worker import Worker

Step = Callable[[Worker], None]

_WORK: dict[ExecutorName, Step] = {
    "reminder": verbatim.step,
    "model": prompt.step,
    "agent": agent.step,
    "no_model": verbatim.step,
    "command": command.step,
    "chat": chat.step,
    "skill": skill.step,
}


def take_step(worker: Worker) -> None:
    _PHASES[worker.run.phase](worker)


def _work(worker: Worker) -> None:
    # Chosen again, since the session's model may have changed while the run waited.
    executor = choose_executor(worker.run.job, worker.services.settings, worker.session.model)
    if executor != worker.run.executor:
        worker.write(lambda run: replace(run, executor=executor))
    _WORK[executor](worker)


_PHASES: dict[Phase, Step] = {"watch": watch.step, "work": _work, "report": report.step}
