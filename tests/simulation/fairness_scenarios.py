"""A session's places in the runner are all held when one of its runs comes due."""

from datetime import timedelta

from tests.simulation.scenarios import once, scenario
from tickler import services
from tickler.records.record import SessionRef
from tickler.records.run_places import RunPlaces
from tickler_cli.local.stack import TENANT

# After the runs are due, and before their own messages are sent again.
HELD_SECONDS = 400


def check_places(user):
    """The session never held more than its share, and nothing is left held or waiting."""
    places = [write.body for write in user.simulation.table.ledger if write.kind == "places"]
    broken = []
    if any(len(each["held"]) > 2 for each in places):
        broken.append(("unwanted", "the session held more than its share"))
    if places[-1]["held"] or places[-1]["waiting"]:
        broken.append(("leaked", f"places: {places[-1]}"))
    return broken


@scenario(parts=2, result=[2], check=check_places)
def waiting_for_a_place(user):
    """The holders are workers that died. One place is freed first, so the second run is called by the first."""
    once(user, "prompt", "Check", context="isolated")
    once(user, "prompt", "Look", context="isolated")
    current = services.current()
    held = {f"dead-{n}": current.now() + timedelta(seconds=HELD_SECONDS * n) for n in (1, 2)}
    places = current.store.put(RunPlaces(session_ref=SessionRef(TENANT, "main"), held=held))
    for until in held.values():  # or it would take the sweeper to find them
        current.alarms.arm(places.key, until)
