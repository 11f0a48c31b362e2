"""A scheduled prompt: the loop of model requests and tool calls."""

from tickler import limits
from tickler.actions.run_output import read_run_output
from tickler.errors import Failure
from tickler.language.instructions import run_note, with_previous_error
from tickler.records.step import ModelAnswer, Step, ToolCall, ToolOutput
from tickler_runner import report, tools
from tickler_runner.model_requests import continue_conversation, open_conversation
from tickler_runner.tools.built_in import BuiltInTools
from tickler_runner.tools.skills import SkillTools
from tickler_runner.worker import Worker

TOOL_SOURCES: list[tools.ToolSource] = [BuiltInTools(), SkillTools()]


def step(worker: Worker) -> None:
    run, steps = worker.run, worker.steps
    if not steps:
        open_conversation(worker, run_note(run, worker.services.now()), with_previous_error(run))
    elif call := _unanswered(steps):
        if sum(isinstance(each.content, ToolOutput) for each in steps) >= limits.TOOL_CALLS:
            raise Failure(f"limit of {limits.TOOL_CALLS} tool calls exceeded")
        tools.make_call(worker, TOOL_SOURCES, call)
    elif isinstance(answer := steps[-1].content, ModelAnswer):
        report.work_done(worker, read_run_output(run, answer.text))
    else:
        continue_conversation(worker, tools.list_tools(worker, TOOL_SOURCES))


def _unanswered(steps: list[Step]) -> ToolCall | None:
    """Calls are made in the order asked, each leaving one step."""
    for made, each in enumerate(reversed(steps)):
        if isinstance(each.content, ModelAnswer):
            return each.content.calls[made] if made < len(each.content.calls) else None
    return None
