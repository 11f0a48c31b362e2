"""What assistants and people say: replies with blocks, sentences, and the history."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from tickler import limits
from tickler.actions import tasks
from tickler.actions.caller import Caller
from tickler.actions.reconcile import change_run
from tickler.actions.task_requests import Result, execute_request
from tickler.drafts.schedule import refuse_habitual_z
from tickler.errors import Conflict, Failure, Invalid, Refusal
from tickler.language.blocks import Block, Reply, read_reply, with_errors
from tickler.language.confirmations import NOT_UNDERSTOOD
from tickler.language.instructions import SILENT, context_text
from tickler.records.history import HistoryEntry, Role
from tickler.records.ids import derived_id
from tickler.records.job import EXTERNAL, Job
from tickler.records.outcome import TaskAction
from tickler.records.queue_entry import QueueEntry
from tickler.records.record import SessionRef
from tickler.records.run import Run
from tickler.requests import Cancel, Create, ListTasks, Pause, Update
from tickler.services import Services
from tickler.text.truncation import cut


@dataclass(frozen=True)
class MessageResult:
    text: str
    results: list[Result]


@dataclass(frozen=True)
class RunOutput:
    """A run's output, read under a run's rules."""

    text: str
    results: list[Result]
    task_action: TaskAction | None

    def apply_to(self, run: Run) -> Run:
        silent = run.job.kind == "prompt" and self.text.strip() == SILENT
        return replace(run, output=cut(self.text), task_action=self.task_action, silent=silent)


def context(caller: Caller) -> str:
    caller.ensure_session()
    return context_text(tasks.list_tasks(caller), caller.session.timezone, caller.services.now())


def add_history_entry(caller: Caller, role: Role, text: str, entry_id: str | None = None) -> HistoryEntry:
    caller.ensure_session()
    entry_id = entry_id or caller.new_id("entry")
    entry = HistoryEntry(
        session_ref=caller.session_ref, id=entry_id, role=role, text=cut(text), created_at=caller.services.now()
    )
    return caller.services.store.create(entry)


def recent_history(services: Services, session_ref: SessionRef, count: int) -> list[HistoryEntry]:
    """Oldest first."""
    keys = [key for _, key in islice(services.store.table.listed(session_ref.list_name("history"), None, count), count)]
    return services.store.get_many(HistoryEntry, keys)[::-1]


def question_id(chat_run_id: str) -> str:
    return derived_id("entry", chat_run_id, "question")


def handle_reply(caller: Caller, text: str) -> MessageResult:
    reply = read_reply(text)
    caller.ensure_session()
    results = execute_blocks(caller, reply)
    return MessageResult(with_errors(reply.text, errors_in(results)), results)


def execute_blocks(caller: Caller, reply: Reply) -> list[Result]:
    results, listed = [], 0
    for block in reply.blocks:
        if isinstance(block.request, ListTasks) and listed >= limits.LISTED_TASKS:
            detail = f"The reply has listed its limit of {limits.LISTED_TASKS:,} tasks. One list block is enough."
            results.append(Result.refused(block.action, Invalid("too_many_blocks", detail)))
        else:
            results.append(_execute_block(caller, block))
            listed += len(results[-1].tasks or ())
    return results


def errors_in(results: list[Result]) -> list[str]:
    return [result.error.detail for result in results if result.error]


def handle_message(caller: Caller, text: str) -> MessageResult | Run:
    """A sentence is answered at once. Anything else is a chat turn, which the runner answers with a signal."""
    from tickler.language.sentences import read_sentence  # the grammar is slow to load, and most requests need none

    action = None
    try:
        request = read_sentence(text, timezone=caller.session.timezone, now=caller.request.received_at)
        if request is None:
            return _chat_turn(caller, text)
        action = request.action
        result = execute_request(caller, request)
    except Refusal as refusal:
        result = Result.refused(action, refusal)
    add_history_entry(caller, "user", text)
    add_history_entry(caller, "assistant", result.text)
    return MessageResult(result.text, [result])


def read_run_output(run: Run, text: str) -> RunOutput:
    """A run cannot create tasks, or touch any but its own."""
    try:
        reply = read_reply(text)
    except Refusal as refusal:
        return RunOutput(with_errors("", [refusal.detail]), [Result.refused(None, refusal)], None)
    results: list[Result] = []
    task_action: TaskAction | None = None
    for block in reply.blocks:
        if isinstance(block.request, Pause | Cancel) and block.request.task_id == run.task_id:
            task_action = "cancel" if isinstance(block.request, Cancel) else task_action or "pause"
            results.append(Result(block.action, ""))
        else:
            barred = Invalid("not_in_a_run", "A run cannot create or change tasks, except to pause or cancel its own.")
            results.append(Result.refused(block.action, block.error or barred))
    return RunOutput(with_errors(reply.text, list(dict.fromkeys(errors_in(results)))), results, task_action)


def handle_agent_answer(caller: Caller, run_id: str, text: str | None, error: str | None) -> MessageResult:
    """The user's own agent says how an attempt that was handed to it went."""
    run, now = tasks.find_run(caller, run_id), caller.services.now()
    output = read_run_output(run, text or "")

    def answered(current: Run) -> Run:
        if caller.request.id in current.answered_by:
            return current
        _require_waiting(current, now)
        current = replace(current, answered_by=(*current.answered_by, caller.request.id))
        if error is not None:
            return current.fail_attempt(Failure(error), now)
        return output.apply_to(current).end("succeeded", now)

    change_run(caller.services, run, answered)
    return MessageResult("", []) if error is not None else MessageResult(output.text, output.results)


def _require_waiting(run: Run, now: datetime) -> None:
    if not run.awaits_agent or run.deadline <= now:
        state = "out of time" if run.awaits_agent else run.status
        raise Conflict("not_awaited", f"run_id: {run.id} is {state}, and is not waiting for an answer.")


def _execute_block(caller: Caller, block: Block) -> Result:
    if block.request is None:
        assert block.error
        return Result.refused(block.action, block.error)
    try:
        match block.request:
            case Create(fields):
                refuse_habitual_z(fields, caller.session.timezone, caller.request.received_at)
            case Update(task_id, fields):
                refuse_habitual_z(
                    fields, tasks.find_task(caller, task_id).schedule.timezone, caller.request.received_at
                )
        return execute_request(caller, block.request)
    except Refusal as refusal:
        return Result.refused(block.action, refusal)


def _chat_turn(caller: Caller, text: str) -> Run:
    services, now = caller.services, caller.services.now()
    if services.settings.model_for(caller.session.model) in (None, EXTERNAL):
        raise Invalid("not_understood", NOT_UNDERSTOOD)
    run_id = caller.new_id("run")
    add_history_entry(caller, "user", text, question_id(run_id))
    run = Run(
        session_ref=caller.session_ref,
        id=run_id,
        grant=caller.grant,
        job=Job(kind="chat", text=text, summarize=False),
        timezone=caller.session.timezone,
        due_at=now,
        queue_entry=QueueEntry.sent_at(now),
    )
    run = services.store.create(run)
    services.queues.send_run(run.key)
    return run
