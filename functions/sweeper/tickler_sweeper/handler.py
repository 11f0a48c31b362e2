"""Each minute, wakes whatever is overdue: this recovers from any lost entry, message or worker."""

import time
from datetime import timedelta
from itertools import islice
from typing import Any

from tickler import services
from tickler.actions.backfill import backfill_lists
from tickler.engine.queues import WakeUp
from tickler.engine.table import BEGINNING, WAKE_SHARDS
from tickler.runtime import telemetry

# Anything less overdue is probably being handled right now.
OVERDUE = timedelta(seconds=15)
# Behind a backlog the overdue are already queued, and waking them all again each minute would only add to it.
MOST_IN_A_SHARD = 500
# After an update, each sweep spends this long on the backfill until it is complete.
BACKFILL_SECONDS = 20


def handle(event: object, context: object) -> dict[str, Any]:
    current = services.current()
    until, woken = current.now() - OVERDUE, 0
    for shard in range(WAKE_SHARDS):
        overdue = islice(current.store.table.waking(shard, BEGINNING, until), MOST_IN_A_SHARD)
        wake_ups = [WakeUp(key, at) for key, at in overdue]
        current.queues.send_overdue(wake_ups)
        woken += len(wake_ups)
    telemetry.measure("SweeperRepairs", woken)
    stop_at = time.monotonic() + BACKFILL_SECONDS
    while time.monotonic() < stop_at and not backfill_lists(current):
        pass
    return {"woken": woken}
