"""The end of a run's work, and the summary of its output. The output is stored first, so the work never runs again."""

from dataclasses import replace

from tickler.actions.runs import work_output
from tickler.actions.runs.output_blocks import RunOutput, read_run_output
from tickler.errors import Failure
from tickler.language.blocks import with_errors_of
from tickler.language.instructions import SUMMARY_INSTRUCTIONS, summary_request
from tickler.text.truncation import cut, excerpt
from tickler_runner import model
from tickler_runner.model_requests import ask_model
from tickler_runner.request_size import Material, Request
from tickler_runner.worker import SkipRun, Worker

SUMMARY_BYTES = 16_000


def finish_work(worker: Worker, output: RunOutput) -> None:
    """End the run with its output, or store that and go on to the report phase."""
    has_model = worker.model is not None
    worker.write(lambda run: work_output.finish_work(worker.services, run, output, has_model=has_model))


def step(worker: Worker) -> None:
    try:
        summary = _write_summary(worker)
    except (Failure, SkipRun) as error:
        shown = excerpt(worker.run.output or "", str(error))
        worker.succeed(lambda run: replace(run, summary=shown, shortened="excerpt"))
    else:
        worker.succeed(lambda run: replace(run, summary=summary, shortened="summary"))


def _write_summary(worker: Worker) -> str:
    run = worker.run
    turns = [model.Said("user", summary_request(run)), Material("user", run.output or "")]
    answer = ask_model(worker, Request(SUMMARY_INSTRUCTIONS, turns), worker.limit("model", run.report_started_at))
    summary = read_run_output(run, answer.text)
    if summary.silent or answer.calls or not summary.text.strip():
        raise Failure("the model wrote none")
    return with_errors_of(run.output or "", cut(summary.text.strip(), SUMMARY_BYTES))
