"""Skips, timed pauses, nags, quiet hours and names."""

import json

from tests.simulation.scenarios import once, scenario
from tests.simulation.stand_ins import SITE
from tests.simulation.user import instant


def expect(what, found, *wanted):
    return [] if found in wanted else [("lost", f"{what}: {found}")]


def statuses(user, kind):
    bodies = sorted(user.simulation.table.stored(kind).values(), key=lambda each: each["position"])
    return [each["status"] for each in bodies]


def series(user, times, **fields):
    """Ten minutes apart, the first in ten minutes."""
    now = user.simulation.now
    bounds = {"start_at": instant(now + 600), "until": instant(now + 600 * times)}
    return {"type": "interval", "value": "600s"} | bounds | fields


@scenario(reminder=[1], check=lambda user: expect("runs", statuses(user, "run"), ["skipped", "succeeded"]))
def skipped_time(user):
    wanted = user.create("reminder", "Drink", **series(user, 2))
    user.wait(wanted.created)
    user.wait(user.change(wanted, "skip"))


def resumed_for_the_second_time(user):
    (task,) = user.simulation.table.stored("task").values()
    due = [run["due_at"] for run in user.simulation.table.stored("run").values()]
    return expect("runs", due, [task["schedule"]["until"]])


@scenario(reminder=[1], check=resumed_for_the_second_time)
def timed_pause(user):
    fields = series(user, 2, reminder="Drink", name="drink")
    user.wait(user.send("create", "POST", "tasks", fields))
    user.wait(user.send("pause", "POST", "tasks/drink/pause", {"until": fields["until"]}))


def nagged_until_answered(user):
    found = statuses(user, "signal")
    return expect("signals", found, ["dismissed"] * (len(found) - 1) + ["done"])


@scenario(reminder=[3], check=nagged_until_answered)
def nag(user):
    signals = []
    once(user, "reminder", "Pills", nag="10m")
    user.simulation.table.watchers.append(lambda it: it.kind == "signal" and not it.before and signals.append(it.body))
    user.simulation.run(3600, until=lambda: len(signals) == 3)
    user.wait(user.send("done", "POST", f"signals/{signals[0]['id']}/answer", {"answer": "done"}))


def only_the_latest_was_pushed(user):
    pushes = {(sent.path, json.loads(sent.body)["content"]) for sent in user.simulation.receivers.requests}
    sent = [each for each in user.simulation.table.ledger if each.kind == "delivery" and each.body["attempts"]]
    return [
        *expect("deliveries", statuses(user, "delivery"), ["superseded", "delivered"]),
        *expect("pushes", len(pushes), 1),
        *expect("pushes before 07:40", [each for each in sent if instant(each.at.second)[11:16] < "07:40"], []),
    ]


@scenario(reminder=[2], check=only_the_latest_was_pushed)
def held_pushes(user):
    fields = series(user, 2)
    user.wait(user.send("channel", "PUT", "channels/phone", {"type": "discord", "url": f"{SITE}/phone"}))
    user.wait(user.send("quiet", "PATCH", "", {"quiet_hours": "22:00-07:40"}))
    user.create("reminder", "Drink", **fields)
