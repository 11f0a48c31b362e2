"""Lateness of 100 reminders spread over a minute, on the real clock, beside APScheduler on SQLite."""

import time
from statistics import median

from benchmarks import baseline
from benchmarks.harness import p99, running, wait_until

COUNT = 100
SPREAD_SECONDS = 60
HEAD_START = 5


def main() -> None:
    ours: list[float] = []
    with (
        running(on_signal=lambda signal: ours.append(time.time() - signal.due_at.timestamp())) as server,
        baseline.apscheduler() as scheduler,
    ):
        start = int(time.time()) + HEAD_START
        for number in range(COUNT):
            due = start + number * SPREAD_SECONDS // COUNT
            server.remind_at("main", f"Number {number}.", due)
            baseline.add_job(scheduler, due + 0.5)  # so that the two never compete for the processor
        wait_until(lambda: min(len(ours), len(baseline.lateness)) >= COUNT, 2 * SPREAD_SECONDS)

    print(f"{'ms':14}{'fired':>7}{'earliest':>10}{'median':>8}{'p99':>8}")
    for name, seconds in (("Tickler", ours), ("APScheduler", baseline.lateness)):
        late = [each * 1000 for each in seconds]
        print(f"{name:14}{len(late):7}{min(late):10.1f}{median(late):8.1f}{p99(late):8.1f}")
    print(f"p99 is {p99(ours) / p99(baseline.lateness):.2f} times APScheduler's (target: 2, and never early)")
