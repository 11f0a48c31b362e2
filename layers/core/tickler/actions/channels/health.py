"""How a channel's sends went, and sending again what it missed."""

from itertools import islice

from tickler.errors import Failure
from tickler.records.channel import Route
from tickler.records.channel_health import ChannelHealth, health_key
from tickler.records.delivery import Delivery, missed_list
from tickler.records.record import SessionRef
from tickler.services import Services

# What one request can restart well within its 30 seconds.
RESEND_AT_ONCE = 500
_MOST_MISSED = 10_000


def record_send(services: Services, delivery: Delivery, failure: Failure | None) -> None:
    """Notes a try's outcome as the channel's last success or failure."""
    now, key = services.now(), health_key(delivery.session_ref, delivery.route)
    health = services.store.get(ChannelHealth, key) or ChannelHealth(at=key)
    services.store.update(
        health, lambda it: it.record_failure(failure.detail, now) if failure else it.record_success(now)
    )


def resend_missed(
    services: Services, session_ref: SessionRef, route: Route, *, whole_tenant: bool = False
) -> tuple[int, bool]:
    """Sends this channel what failed or waits for a retry, oldest first. Returns how many, and if more remain.

    A tenant's channel gets what `session_ref` missed or, with `whole_tenant`, what any session did.
    """
    listed = services.store.table.listed(missed_list(session_ref, route), None, RESEND_AT_ONCE)
    keys = [key for _, key in islice(listed, _MOST_MISSED) if whole_tenant or key.pk == session_ref.partition][::-1]
    missed = [each for each in services.store.get_many(Delivery, keys[:RESEND_AT_ONCE]) if each.is_missed]
    now = services.now()
    for delivery in missed:
        restarted = services.store.update(delivery, lambda it: it.restart(now) if it.is_missed else it)
        services.queues.send_delivery(restarted.key, restarted.queue_group)
    return len(missed), len(keys) > RESEND_AT_ONCE
