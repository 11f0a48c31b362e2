"""A chat turn: the model answers a message, and gets one chance to correct blocks that failed."""

from dataclasses import replace

from tickler.actions.caller import Caller, RequestContext
from tickler.actions.replies import execute_blocks, system_prompt
from tickler.actions.task_requests import Result, errors_in
from tickler.errors import Failure, Refusal
from tickler.language.blocks import Block, Reply, read_reply, with_errors
from tickler.language.scheduling_prompt import correction_request
from tickler.records.step import Correction, ModelAnswer
from tickler.text.truncation import cut
from tickler_runner.conversation import advance_conversation, open_conversation
from tickler_runner.worker import SkipRun, Worker


def step(worker: Worker) -> None:
    correction = next((each.content for each in worker.steps if isinstance(each.content, Correction)), None)
    if not worker.steps:
        open_conversation(worker, system_prompt(_caller(worker)), worker.run.job.text)
    elif correction:
        _take_correction(worker, correction)
    elif answer := advance_conversation(worker, ()):
        _take_answer(worker, answer)


def _take_correction(worker: Worker, correction: Correction) -> None:
    try:
        answer = advance_conversation(worker, ())
    except (Failure, SkipRun):  # some blocks have taken effect, so the turn must not start again
        _reply(worker, correction.reply, list(correction.errors))
        return
    if answer:
        reply, results = _execute_blocks(worker, answer)
        uncorrected = correction.errors[len(results) :]
        _reply(worker, reply.text or correction.reply or _confirmed(results), [*errors_in(results), *uncorrected])


def _take_answer(worker: Worker, answer: ModelAnswer) -> None:
    reply, results = _execute_blocks(worker, answer)
    failed = [(block.source, it.error.detail) for block, it in zip(reply.blocks, results, strict=True) if it.error]
    text = reply.text or _confirmed(results)
    if failed:
        worker.checkpoint(Correction(cut(correction_request(failed)), text, tuple(errors_in(results))))
    else:
        _reply(worker, text, [])


def _execute_blocks(worker: Worker, answer: ModelAnswer) -> tuple[Reply, list[Result]]:
    try:
        reply = read_reply(answer.text)
    except Refusal as refusal:
        reply = Reply("", [Block("", error=refusal)])
    return reply, execute_blocks(_caller(worker), reply)


def _caller(worker: Worker) -> Caller:
    """Times are read as of the opening, so a block that is carried out twice, or written twice, is a duplicate."""
    run, services = worker.run, worker.services
    assert run.grant
    at = worker.steps[0].at if worker.steps else services.now()
    return Caller(
        services,
        run.grant,
        worker.session,
        RequestContext(at, f"{run.session_ref.partition} {run.id} {len(run.steps)}"),
    )


def _confirmed(results: list[Result]) -> str:
    return "\n".join(result.text for result in results if result.error is None)


def _reply(worker: Worker, text: str, errors: list[str]) -> None:
    worker.succeed(lambda run: replace(run, output=cut(with_errors(text, errors))))
