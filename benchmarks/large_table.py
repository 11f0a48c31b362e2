"""Local requests, over HTTP, with 10,000 stored runs."""

import time
from collections.abc import Callable
from dataclasses import replace
from statistics import median

from benchmarks.rig import MONDAY, running
from tickler.records.record import SessionRef
from tickler.records.run import Run
from tickler_cli.local.stack import TENANT

RUNS = 10_000
ROUNDS = 20
S = "/v1/sessions/main"


def main() -> None:
    with running(MONDAY) as rig:
        task = rig.remind("main", "Often.", when="every hour")["id"]
        first = rig.call("POST", f"{S}/tasks/{task}/run")["id"]
        run = rig.server.stack.services.store.get(Run, SessionRef(TENANT, "main").key("run", first))
        assert run
        rig.store(replace(run, id=f"run-0-{number}") for number in range(RUNS - 1))
        requests: dict[str, Callable[[int], object]] = {
            "create a task": lambda number: rig.remind("main", f"Number {number}.", when="weekdays at 9am"),
            "list 21 tasks": lambda _: rig.call("GET", f"{S}/tasks"),
            "list the inbox": lambda _: rig.call("GET", f"{S}/signals"),
            "list 100 of the runs": lambda _: rig.call("GET", f"{S}/tasks/{task}/runs"),
        }
        for name, request in requests.items():
            times = []
            for number in range(ROUNDS):
                began = time.perf_counter()
                request(number)
                times.append(time.perf_counter() - began)
            print(f"{name:22}{median(times) * 1000:6.0f} ms")
