"""AWS calls to fire a daily reminder into the inbox, from its Scheduler entry to the next one."""

from collections import Counter
from dataclasses import replace

from benchmarks.rig import MONDAY, Rig, running
from tickler import limits
from tickler.records.record import SessionRef
from tickler.records.task import Task
from tickler_cli.local.moto_engine.mock_aws import Call
from tickler_cli.local.stack import TENANT


def one_firing(rig: Rig, stored: int = 1) -> list[Call]:
    """The calls of a daily reminder's second firing, among that many stored tasks."""
    stack = rig.server.stack
    task_id = rig.remind("main", "Stand up and stretch.", when="every day at 9am")["id"]
    task = stack.services.store.get(Task, SessionRef(TENANT, "main").key("task", task_id))
    assert task
    rig.store(
        replace(task, session_ref=SessionRef(TENANT, f"s{number // limits.LIVE_TASKS}"), id=f"task-{number:08x}")
        for number in range(stored - 1)
    )
    rig.call("POST", "/_local/advance", by="1d")
    calls: list[Call] = []
    stack.cloud.watchers.append(calls.append)
    rig.call("POST", "/_local/advance", by="1d")
    return [call for call in calls if call.function]


def main() -> None:
    for stored in (100, 10_000):
        with running(MONDAY) as rig:
            counts = Counter(call.operation for call in one_firing(rig, stored))
        listed = ", ".join(f"{count} {operation}" for operation, count in counts.items())
        print(f"{stored:>6,} stored tasks: {counts.total()} calls ({listed})")
