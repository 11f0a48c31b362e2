"""What skips, repeats and watches promise in a history. Each function yields the promises that one task broke."""

import re
from itertools import pairwise

from tests.simulation.oracle import second


def check_skips(wanted, writes, runs):
    """An accepted skip marks one time, and a time that was marked when it was claimed does not run."""
    asked = [each for each in wanted.changes if each.action == "skip"]
    marked = {span["request_id"] for it in writes for span in it.body["skips"]}
    if len(marked) < sum(each.ok for each in asked):
        yield "lost", f"{wanted.id}: an accepted skip marked no time"
    if len(marked) > len(asked):
        yield "doubled", f"{wanted.id}: {len(asked)} skips marked {len(marked)} times"
    skips_at_claim = {
        claim["number"]: write.before["skips"]
        for write in writes[1:]
        for claim in write.body["owed"]
        if claim["number"] > write.before["claimed"]
    }
    for run in runs:
        is_marked = any(each["start"] <= run["due_at"] < each["end"] for each in skips_at_claim.get(run["number"], ()))
        if is_marked and run["status"] != "skipped":
            yield "unwanted", f"{run['id']}: was to be skipped, and is {run['status']}"


def check_repeats(wanted, signals, oracle):
    """A snooze or a nag raises its signal again once, at its time. `signals` has the writes of each of one run's."""
    due = [writes[0].body["due_at"] for writes in signals]
    times = {}
    for writes in signals:
        nag_at, snoozes = writes[0].body["nag_at"], [it.body["snoozed_until"] for it in writes]
        times |= {nag_at: "nag"} | dict.fromkeys(snoozes, "snooze")
    times.pop(None, None)
    for time in due[1:]:
        if time not in times or due.count(time) > 1:
            yield "doubled", f"{wanted.id}: came back at {time}, of {due}, and was to come back at {list(times)}"
    for time, cause in times.items():
        if time not in due and oracle.owes_repeat(wanted, second(time), until_answered=cause == "nag"):
            yield "lost", f"{wanted.id}: its {cause} did not come back at {time}"


def check_changes(wanted, signals):
    """Each report of a watched page starts from the version at which the one before it ended."""
    reports = [re.findall(r"[-+] v(\d+)", each["text"]) for each in signals if each["kind"] == "reminder"]
    for (_, last), (first, _) in pairwise(filter(None, reports)):
        if first != last:
            kind = "lost" if int(first) > int(last) else "doubled"
            yield kind, f"{wanted.id}: one report ends at v{last}, and the next starts at v{first}"
