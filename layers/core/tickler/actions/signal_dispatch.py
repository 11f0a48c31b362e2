"""Raising a signal, and starting its deliveries and its approved run."""

from collections.abc import Callable
from dataclasses import replace

from tickler.actions.caller import require_current
from tickler.actions.run_start import start_run
from tickler.records.channel import Channel, Route
from tickler.records.delivery import Delivery
from tickler.records.queue_entry import QueueEntry
from tickler.records.record import SessionRef
from tickler.records.run import Run
from tickler.records.session import Session
from tickler.records.signal import Signal
from tickler.records.tenant import Tenant
from tickler.services import Services


def load_channels(services: Services, session_ref: SessionRef) -> dict[Route, Channel]:
    """The session's channels and its tenant's."""
    session, tenant = services.store.get_pair(
        (Session, session_ref.session_key), (Tenant, Tenant(id=session_ref.tenant).key)
    )
    own = {Route("session", name): channel for name, channel in require_current(session, session_ref).channels.items()}
    return own | {Route("tenant", name): channel for name, channel in (tenant.channels if tenant else {}).items()}


def raise_signal(services: Services, signal: Signal, to: Callable[[Route, Channel], bool] | None = None) -> Signal:
    """Raise it unless one with its id was raised before. `to` picks its channels; otherwise all that want its kind."""
    channels = load_channels(services, signal.session_ref)
    routes = tuple(route for route, each in channels.items() if (to(route, each) if to else each.wants(signal.kind)))
    return reconcile_signal(
        services, services.store.create(replace(signal, routes=routes, deliveries_pending=bool(routes)))
    )


def reconcile_signal(services: Services, signal: Signal) -> Signal:
    """Do the signal's pending work: start its deliveries, and the run that its approval asked for."""
    if signal.deliveries_pending:
        routes = signal.routes
        for route in routes:
            _start_delivery(services, signal, route)
        signal = services.store.update(signal, lambda it: replace(it, deliveries_pending=it.routes != routes))
    if signal.run_pending:
        _start_approved_run(services, signal)
        signal = services.store.update(signal, lambda it: replace(it, run_pending=False))
    return signal


def _start_delivery(services: Services, signal: Signal, route: Route) -> None:
    now = services.now()
    wanted = Delivery(
        session_ref=signal.session_ref,
        signal_id=signal.id,
        route=route,
        started_at=now,
        queue_entry=QueueEntry.sent_at(now),
    )
    delivery = services.store.create(wanted)
    if delivery.is_ready(now):
        services.queues.send_delivery(delivery.key, delivery.queue_group)


def _start_approved_run(services: Services, signal: Signal) -> None:
    call, grant = signal.call, signal.approved_by
    assert call
    assert grant
    due_at = signal.answered_at or services.now()
    start_run(services, Run.of_skill_call(signal.session_ref, signal.skill_run_id, call, grant, grant.key_id, due_at))
