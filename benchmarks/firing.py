"""The whole server's CPU time for one firing of a daily reminder, on each engine."""

import time

from benchmarks.harness import MONDAY, running
from tickler.records.signal import Signal
from tickler_cli.local.stack import EngineName

TASKS = 24
DAYS = 3


def cpu_seconds(engine: EngineName) -> float:
    fired: list[Signal] = []
    with running(MONDAY, fired.append, engine=engine) as server:
        for hour in range(TASKS):
            server.remind("main", f"Number {hour}.", type="cron", value=f"30 {hour} * * *")
        server.call("POST", "/_local/advance", by="1d")  # loads all the code
        fired.clear()
        began = time.process_time()
        server.call("POST", "/_local/advance", by=f"{DAYS}d")
        return (time.process_time() - began) / len(fired)


def main() -> None:
    sqlite, moto = cpu_seconds("sqlite"), cpu_seconds("moto")
    print(f"SQLite {sqlite * 1000:.1f} ms, moto {moto * 1000:.1f} ms: {sqlite / moto:.3f} of it (target: 0.1)")
