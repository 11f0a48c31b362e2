"""One try at a delivery. The signal was stored first, so nothing here can repeat the work behind it."""

import json
import time
from dataclasses import replace
from functools import partial

from tickler import channels
from tickler.actions.channels import wires
from tickler.actions.delivery_failures import defer_delivery, record_delivery_failure
from tickler.actions.signal_dispatch import load_channels
from tickler.errors import Failure
from tickler.records.channel import Channel
from tickler.records.delivery import Delivery
from tickler.records.ids import digest
from tickler.records.record import Key
from tickler.records.signal import Signal
from tickler.services import Services
from tickler.views.signal import SignalView

# A long text's remaining parts go back on the queue after this, well within the function's timeout.
WORK_SECONDS = 30


def deliver(services: Services, key: Key) -> None:
    delivery = services.store.get(Delivery, key)
    if delivery is None or not delivery.is_ready(services.now()):
        return
    signal = services.store.get(Signal, delivery.session_ref.key("signal", delivery.signal_id))
    channel = load_channels(services, delivery.session_ref).get(delivery.route)
    if signal is None or channel is None:
        gone = Failure("the channel was deleted" if signal else "the signal has expired", permanent=True)
        services.store.update(delivery, lambda it: it.record_failure(gone, services.now()))
    elif channel.quiet_until and services.now() < channel.quiet_until:
        defer_delivery(services, delivery, channel.quiet_until)
    else:
        _send_parts(services, delivery, signal, channel)


def _send_parts(services: Services, delivery: Delivery, signal: Signal, channel: Channel) -> None:
    message, sent_to = _message(signal), digest(channel.type, sorted(channel.settings.items()))
    parts = channels.parts(channel, message)
    sent = delivery.parts_sent if delivery.sent_to == sent_to else 0
    stop_at = time.monotonic() + WORK_SECONDS
    for count, part in enumerate(parts[sent:], sent + 1):
        if time.monotonic() > stop_at:
            services.queues.send_delivery(delivery.key, delivery.queue_group)
            return
        try:
            channels.send(channel, message, part, wires(services))
        except Failure as failure:
            record_delivery_failure(services, delivery, failure, sent_to)
            return
        if count < len(parts):
            delivery = services.store.update(delivery, partial(Delivery.record_part_sent, count=count, sent_to=sent_to))
    services.store.update(delivery, Delivery.mark_delivered)


def _message(signal: Signal) -> channels.Message:
    """As it was raised, so that every try sends the same body."""
    raised = replace(signal, status="open", snoozed_until=None, approved_by=None)
    text = signal.text
    if signal.call and signal.kind == "schedule.fire":
        text += f"\nOffers to call {signal.call.skill} with {json.dumps(signal.call.input, ensure_ascii=False)}"
    if signal.call:
        text += f'\nAnswer {signal.id} with "Do it" or "Not now" in Tickler.'
    data = SignalView.of(raised).model_dump(mode="json")
    return channels.Message(signal.id, signal.kind, text, signal.fired_at, data)
