"""5,000 one-time reminders due in the same second, beside APScheduler with the same durability."""

import time
from collections import Counter
from unittest.mock import patch

from benchmarks import baseline
from benchmarks.harness import running, wait_until
from tickler import limits

COUNT = 5_000
PATIENCE = 300


def tickler_seconds() -> float:
    fired: list[tuple[str, float]] = []
    with running(on_signal=lambda signal: fired.append((signal.text, time.time()))) as server:
        due = int(time.time()) + 3600
        for number in range(COUNT):
            server.remind_at(f"s{number // limits.LIVE_TASKS}", f"Number {number}.", due)
        began, cpu = time.time() + 2, time.process_time()
        # The clock jumps to two seconds before they are due, and runs on from there.
        with patch.object(server.stack.clock, "seconds", lambda: time.time() - began + due):
            wait_until(lambda: len(fired) >= COUNT, PATIENCE)
            cpu = time.process_time() - cpu
            time.sleep(2)  # for a duplicate to show

    late, counts = [at - began for _, at in fired], Counter(text for text, _ in fired)
    faults = f"{len(fired) - len(counts)} doubled, {sum(each < 0 for each in late)} early"
    print(f"Tickler      {len(counts):,} fired in {max(late):.2f} s, with {cpu:.2f} s of CPU; {faults}")
    return max(late)


def apscheduler_seconds() -> float:
    with baseline.apscheduler() as scheduler:
        scheduler.pause()
        due = time.time()
        for _ in range(COUNT):
            baseline.add_job(scheduler, due)
        paused, cpu = time.time() - due, time.process_time()
        scheduler.resume()
        wait_until(lambda: len(baseline.lateness) >= COUNT, PATIENCE)
        seconds, cpu = max(baseline.lateness) - paused, time.process_time() - cpu
    print(f"APScheduler  {len(baseline.lateness):,} fired in {seconds:.2f} s, with {cpu:.2f} s of CPU")
    return seconds


def main() -> None:
    print(f"{tickler_seconds() / apscheduler_seconds():.2f} times APScheduler's time (target: 2)")
