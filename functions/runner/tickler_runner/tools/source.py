"""The interface of a tool source, and the calling of a tool. An error goes back to the model, which may try again."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Protocol

from tickler.errors import Failure, Refusal
from tickler.records.run import Run
from tickler.records.step import ToolCall, ToolOutput
from tickler.text.truncation import cut
from tickler_runner.leased_run import LeasedRun, OutOfTime
from tickler_runner.model import Tool

# Each result is sent again with every later request, so its size is paid for many times.
RESULT_BYTES = 30_000
LONGEST_CALL = timedelta(seconds=30)
# It comes with `memory`, so a task's `tools` need not name it.
REMEMBER = "remember"


@dataclass(frozen=True)
class ToolResult:
    text: str
    failed: bool = False


class ToolSource(Protocol):
    def list(self, leased: LeasedRun) -> Sequence[Tool]:
        """The tools that it has for this run."""

    def call(self, leased: LeasedRun, name: str, arguments: dict[str, Any], timeout: timedelta) -> ToolResult:
        """Call one of them. The model reads the result, or the `detail` of a `Failure` or a `Refusal`."""


def list_tools(leased: LeasedRun, sources: Sequence[ToolSource]) -> list[Tool]:
    """The tools that the run's job may use. Of two with one name, the earlier source's is kept."""
    job, tools = leased.run.job, dict[str, Tool]()
    for source in sources:
        for tool in source.list(leased):
            if job.may_use(tool.name) or (tool.name == REMEMBER and job.memory and job.tools):
                tools.setdefault(tool.name, tool)
    return list(tools.values())


def make_call(leased: LeasedRun, sources: Sequence[ToolSource], call: ToolCall) -> None:
    """Call the tool, and store the result as a checkpoint."""
    timeout = leased.time_for(LONGEST_CALL, leased.limit("model"))
    try:
        source = _find_source(leased, sources, call.tool)
        if call.input is None:
            raise Failure("the arguments must be one whole JSON object")
        result = source.call(leased, call.tool, call.input, timeout)
    except OutOfTime:
        raise
    except (Failure, Refusal) as error:
        result = ToolResult(f"Error: {error.detail}", failed=True)
    leased.checkpoint(ToolOutput(call, cut(result.text, RESULT_BYTES), result.failed), Run.without_command)


def _find_source(leased: LeasedRun, sources: Sequence[ToolSource], name: str) -> ToolSource:
    for source in sources:
        if any(tool.name == name for tool in list_tools(leased, [source])):
            return source
    names = ", ".join(tool.name for tool in list_tools(leased, sources))
    raise Failure(f"there is no tool {name}. The tools are: {names or 'none'}")
