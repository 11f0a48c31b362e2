"""Called by the send queue, which gives each channel one message at a time."""

from typing import Any

from tickler import services
from tickler.engine.batches import handle_batch
from tickler.engine.queues import key_in
from tickler_courier.delivery import deliver


def handle(event: dict[str, Any], context: object) -> dict[str, Any]:
    return handle_batch(event, lambda message: deliver(services.current(), key_in(message)))
