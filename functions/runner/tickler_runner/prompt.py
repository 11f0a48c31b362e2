"""A scheduled prompt: the loop of model requests and tool calls, or the hand-over to the user's own agent."""

from dataclasses import replace

from tickler import limits
from tickler.actions.conversation import read_run_output
from tickler.actions.run_signals import prompt_due
from tickler.actions.signal_dispatch import raise_signal
from tickler.errors import Failure
from tickler.language.instructions import run_note, with_previous_error
from tickler.records.job import EXTERNAL
from tickler.records.step import ModelAnswer, Step, ToolCall, ToolOutput
from tickler_runner import report, tools
from tickler_runner.model_requests import continue_conversation, open_conversation
from tickler_runner.worker import Worker


def step(worker: Worker) -> None:
    run, steps = worker.run, worker.steps
    if worker.model == EXTERNAL:
        _hand_over(worker)
    elif not steps:
        open_conversation(worker, run_note(run, worker.services.now()), with_previous_error(run))
    elif call := _unanswered(steps):
        if sum(isinstance(each.content, ToolOutput) for each in steps) >= limits.TOOL_CALLS:
            raise Failure(f"limit of {limits.TOOL_CALLS} tool calls exceeded")
        tools.step(worker, call)
    elif isinstance(answer := steps[-1].content, ModelAnswer):
        report.work_done(worker, read_run_output(run, answer.text))
    else:
        continue_conversation(worker, tools.offered(worker))


def _unanswered(steps: list[Step]) -> ToolCall | None:
    """Calls are made in the order asked, each leaving one step."""
    for made, each in enumerate(reversed(steps)):
        if isinstance(each.content, ModelAnswer):
            return each.content.calls[made] if made < len(each.content.calls) else None
    return None


def _hand_over(worker: Worker) -> None:
    worker.write(lambda run: replace(run, handed_over=True))  # first, since the agent may answer at once
    raise_signal(worker.services, prompt_due(worker.run, worker.services.now()))
    worker.write(lambda run: run.release_lease(None))
    worker.services.alarms.arm(worker.run.key, worker.run.deadline)
