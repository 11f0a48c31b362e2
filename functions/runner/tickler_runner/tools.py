"""The tools of a prompt. What goes wrong in one goes back to the model, which may try something else."""

import json
from datetime import timedelta
from typing import Any

from tickler.actions.caller import Caller, RequestContext
from tickler.actions.skill_calls import Invocation, call_skill
from tickler.errors import Failure, Refusal
from tickler.records.grant import Grant
from tickler.records.ids import digest
from tickler.records.job import SkillCall
from tickler.records.run import Run
from tickler.records.step import ToolCall, ToolOutput
from tickler.text.truncation import cut
from tickler_runner import skill
from tickler_runner.command import OutOfTime, run_command
from tickler_runner.fetch import fetch
from tickler_runner.model import Tool
from tickler_runner.worker import Worker, work_on_run

# Each result is sent again with every later request, so its size is paid for many times.
RESULT_BYTES = 30_000
LONGEST_CALL = timedelta(seconds=30)

AWAITED = "This needs the user's approval, which has been asked for and is awaited. It has not run. Go on without it."
ANSWERED = "An earlier attempt asked for the user's approval of this, and the user has answered. Go on without it."
NOT_REPEATED = "An earlier attempt made this call, so it was not repeated. Call again to repeat it. What came of it:\n"


def _one_string(name: str, description: str) -> dict[str, Any]:
    return {"type": "object", "properties": {name: {"type": "string", "description": description}}, "required": [name]}


FETCH = Tool("fetch", "GET a public web address and read it as text.", _one_string("url", "An http or https URL."))
SHELL = Tool(
    "shell",
    "Run a shell command in the workspace and read its output. Each call starts afresh: do not count on the "
    "directory, variables or files of an earlier one.",
    _one_string("command", "The command line."),
)


def offered(worker: Worker) -> list[Tool]:
    job, services = worker.run.job, worker.services
    own = [FETCH, SHELL] if job.runs_commands and services.commands else [FETCH]
    tools = own + [Tool(each.name, each.description, each.input_schema) for each in worker.skills]
    return [tool for tool in tools if job.may_use(tool.name)]


def step(worker: Worker, call: ToolCall) -> None:
    limit = worker.limit("model")
    allowed = worker.time_for(LONGEST_CALL, limit)
    try:
        text, failed = _result(worker, call, allowed)
    except OutOfTime:
        raise
    except (Failure, Refusal) as error:
        text, failed = f"Error: {error.detail}", True
    worker.checkpoint(ToolOutput(call, cut(text, RESULT_BYTES), failed), Run.without_command)


def _result(worker: Worker, call: ToolCall, allowed: timedelta) -> tuple[str, bool]:
    names = [tool.name for tool in offered(worker)]
    if call.tool not in names:
        raise Failure(f"there is no tool {call.tool}. The tools are: {', '.join(names) or 'none'}")
    if call.input is None:
        raise Failure("the arguments must be one whole JSON object")
    if call.tool == FETCH.name:
        return fetch(worker.services.outbound, _string(call.input, "url"), timeout=allowed.total_seconds()), False
    if call.tool == SHELL.name:
        ended = run_command(worker, _string(call.input, "command"), worker.limit("model"))
        output = ended.output or "(no output)"
        return (f"{output}\n[exit code {ended.code}]", True) if ended.code else (output, False)
    return _call_skill(worker, SkillCall(call.tool, call.input)), False


def _string(arguments: dict[str, Any], name: str) -> str:
    if not isinstance(value := arguments.get(name), str) or not value.strip():
        raise Failure(f"{name} is required, as a string")
    return value


def _call_skill(worker: Worker, call: SkillCall) -> str:
    """A model never has `approve`, whoever made its task: a page that it read may be steering it."""
    invocation = _invoked(worker, call)
    if invocation.approval:
        return AWAITED if invocation.approval.status == "open" else ANSWERED
    if invocation.run is None:
        return json.dumps(invocation.output, ensure_ascii=False)
    work_on_run(worker.services, invocation.run.key, worker.ends_at, skill.step)
    made = worker.services.store.reload(invocation.run)
    note = NOT_REPEATED if made.due_at < worker.steps[0].at else ""
    if made.status != "succeeded":
        raise Failure(note + (made.error or "the call was interrupted, and may or may not have taken effect"))
    return note + (made.output or "Done.")


def _invoked(worker: Worker, call: SkillCall) -> Invocation:
    """A call is known by what it asks. So a retry, which starts afresh, finds that it was made."""
    services, run = worker.services, worker.run
    grant = Grant(key_id=str(run.task_id), tenant=run.session_ref.tenant, session=run.session_ref.session)
    made = [each.content.call for each in worker.steps if isinstance(each.content, ToolOutput)]
    alike = sum(SkillCall(each.tool, each.input or {}) == call for each in made)
    cause = digest(run.session_ref.partition, run.id, call.skill, json.dumps(call.input, sort_keys=True), alike)
    return call_skill(Caller(services, grant, worker.session, RequestContext(services.now(), cause)), call, by=run)
