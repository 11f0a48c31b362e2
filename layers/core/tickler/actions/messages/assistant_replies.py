"""An assistant's reply: the scheduling blocks in it, and the text that teaches the assistant to write them."""

from collections.abc import Callable

from tickler import limits
from tickler.actions.caller import Caller
from tickler.actions.tasks import lookup
from tickler.actions.tasks.requests import MessageResult, Result, errors_in, execute_request
from tickler.cpu_budget import shared_budget
from tickler.errors import Invalid, Refusal
from tickler.language.blocks import Block, Reply, read_reply, with_errors
from tickler.language.scheduling_prompt import block_instructions
from tickler.requests import ListTasks, Request

Execute = Callable[[Caller, Request], Result]


def system_prompt(caller: Caller) -> str:
    """How to write blocks, the local time and the live tasks."""
    caller.ensure_session()
    return block_instructions(lookup.list_tasks(caller), caller.session.timezone, caller.services.now())


def handle_reply(caller: Caller, text: str) -> MessageResult:
    """Carry out the reply's blocks. The answer's text is the reply without them, plus any errors."""
    reply = read_reply(text)
    caller.ensure_session()
    results = execute_blocks(caller, reply)
    return MessageResult(with_errors(reply.text, errors_in(results)), results)


def execute_blocks(caller: Caller, reply: Reply, execute: Execute = execute_request) -> list[Result]:
    """One result for each block. A block that is refused does not stop the others."""
    results, listed, caller = [], 0, caller.for_model()
    with shared_budget():
        for block in reply.blocks:
            if isinstance(block.request, ListTasks) and listed >= limits.LISTED_TASKS:
                detail = f"The reply has listed its limit of {limits.LISTED_TASKS:,} tasks. One list block is enough."
                results.append(Result.refused(block.action, Invalid("too_many_blocks", detail)))
            else:
                results.append(_execute_block(caller, block, execute))
                listed += len(results[-1].tasks or ())
    return results


def _execute_block(caller: Caller, block: Block, execute: Execute) -> Result:
    if block.request is None:
        assert block.error
        return Result.refused(block.action, block.error)
    try:
        return execute(caller, block.request)
    except Refusal as refusal:
        return Result.refused(block.action, refusal)
