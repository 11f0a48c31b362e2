"""A job whose own text is the result: a reminder, or a prompt with no model. Usually the timer finishes these."""

from dataclasses import replace

from tickler_runner.worker import Worker


def step(worker: Worker) -> None:
    worker.succeed(lambda run: replace(run, output=run.job.verbatim_output))
