"""The tools that every prompt may have: `fetch`, and `shell` where commands are allowed."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from tickler.errors import Failure
from tickler_runner.executors.command import run_command
from tickler_runner.fetch import fetch
from tickler_runner.model import Tool
from tickler_runner.tools.source import ToolResult
from tickler_runner.worker import Worker


def _one_string(name: str, description: str) -> dict[str, Any]:
    return {"type": "object", "properties": {name: {"type": "string", "description": description}}, "required": [name]}


FETCH = Tool("fetch", "GET a public web address and read it as text.", _one_string("url", "An http or https URL."))
SHELL = Tool(
    "shell",
    "Run a shell command in the workspace and read its output. Each call starts afresh: do not count on the "
    "directory, variables or files of an earlier one.",
    _one_string("command", "The command line."),
)


class BuiltInTools:
    def list(self, worker: Worker) -> Sequence[Tool]:
        return [FETCH, SHELL] if worker.run.job.has_shell and worker.services.commands else [FETCH]

    def call(self, worker: Worker, name: str, arguments: dict[str, Any], timeout: timedelta) -> ToolResult:
        if name == FETCH.name:
            return ToolResult(
                fetch(worker.services.outbound, _string(arguments, "url"), timeout=timeout.total_seconds())
            )
        ended = run_command(worker, _string(arguments, "command"), worker.limit("model"))
        output = ended.output or "(no output)"
        return ToolResult(f"{output}\n[exit code {ended.code}]", failed=True) if ended.code else ToolResult(output)


def _string(arguments: dict[str, Any], name: str) -> str:
    if not isinstance(value := arguments.get(name), str) or not value.strip():
        raise Failure(f"{name} is required, as a string")
    return value
