"""500 reminders due in the same second, on the real clock."""

import time
from collections import Counter
from datetime import UTC, datetime

from benchmarks.rig import running
from tickler import limits
from tickler.records.signal import Signal
from tickler_cli.local.moto_engine.mock_aws import Answer, Call

COUNT = 500
HEAD_START = 45


def main() -> None:
    fired: list[tuple[str, float]] = []
    in_moto = 0.0

    def note(signal: Signal) -> None:
        fired.append((signal.text, time.time()))

    with running(on_signal=note) as rig:
        due = int(time.time()) + HEAD_START
        for number in range(COUNT):
            value = datetime.fromtimestamp(due, UTC).isoformat()
            rig.remind(f"s{number // limits.LIVE_TASKS}", f"Number {number}.", type="once", value=value)
        if time.time() >= due:
            raise SystemExit("Creating them took longer than the head start. Is the machine busy?")
        cloud = rig.server.stack.cloud
        handle = cloud.handle

        def timed(call: Call) -> Answer:
            nonlocal in_moto
            began = time.thread_time()
            answer = handle(call)
            in_moto += time.thread_time() - began
            return answer

        cloud.handle = timed  # type: ignore[method-assign]
        while len(fired) < COUNT and time.time() < due + 300:
            time.sleep(0.1)
        moto_share = in_moto
        time.sleep(3)  # for a double to show

    times, counts = [at - due for _, at in fired], Counter(text for text, _ in fired)
    print(f"{len(counts)} fired, {len(fired) - len(counts)} doubled, {sum(at < 0 for at in times)} early")
    print(f"first after {min(times):.2f} s, last after {max(times):.1f} s, of which {moto_share:.1f} s in moto")
