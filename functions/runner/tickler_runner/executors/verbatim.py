"""A job whose own text is the result: a reminder, or a prompt with no model. Usually the timer finishes these."""

from dataclasses import replace

from tickler_runner.worker import Worker


def step(worker: Worker) -> None:
    output, difference = worker.run.job.verbatim_output, worker.run.difference
    if output and difference:
        output = f"{output}\n\n{difference}"
    worker.succeed(lambda run: replace(run, output=output))
