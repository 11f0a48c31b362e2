"""The summary of long output. The output is stored first, so nothing here can make the work run again."""

from dataclasses import replace

from tickler.actions.run_output import RunOutput, read_run_output
from tickler.errors import Failure
from tickler.language.blocks import with_errors_of
from tickler.language.instructions import REPORT, SILENT, report_request
from tickler.text.truncation import cut, excerpt
from tickler_runner import model
from tickler_runner.model_requests import ask_model
from tickler_runner.worker import SkipRun, Worker

LONG_CHARACTERS = 1_000


def work_done(worker: Worker, output: RunOutput) -> None:
    run = output.apply_to(worker.run)
    if run.job.summarize and (run.job.kind == "command" or len(output.text) > LONG_CHARACTERS):
        now = worker.services.now()
        worker.write(lambda it: output.apply_to(it).begin_report(now))
    else:
        worker.succeed(output.apply_to)


def step(worker: Worker) -> None:
    summary = _summary(worker)
    worker.succeed(lambda run: replace(run, summary=summary))


def _summary(worker: Worker) -> str:
    run = worker.run
    if worker.model is None:
        return excerpt(run.output or "", "no model is configured")
    limit = worker.limit("model", run.report_started_at)
    try:
        answer = ask_model(worker, REPORT, [model.Said("user", report_request(run))], [], limit)
    except (Failure, SkipRun) as error:
        return excerpt(run.output or "", str(error))
    summary = read_run_output(run, answer.text).text.strip()
    if summary in ("", SILENT):
        return excerpt(run.output or "", "the model wrote none")
    return cut(with_errors_of(run.output or "", summary))
