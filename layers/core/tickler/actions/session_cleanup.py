"""What a session owes: rewriting its tasks when it opens or moves, and erasing the lives that were deleted."""

from dataclasses import replace
from functools import partial
from itertools import islice

from tickler.actions.caller import require_current
from tickler.actions.reconcile import change_task
from tickler.language.description import describe
from tickler.records.record import Key, SessionRef
from tickler.records.run import Run
from tickler.records.session import Session
from tickler.records.signal import Signal
from tickler.records.task import Task
from tickler.schedules import following
from tickler.services import Services

# What one invocation can erase well within its 30 seconds. A larger session takes several.
ERASE_AT_ONCE = 2_000


def live_tasks(services: Services, session: Session) -> list[Task]:
    return [task for task in _tasks_in_slots(services, session) if task.live]


def cancel_every_task(services: Services, session: Session) -> list[Task]:
    """Those that had ended are settled too, since an earlier try of the request may have died half way."""
    ended = [
        change_task(services, task, lambda it: it.cancel(services.now()) if it.live else it)
        for task in _tasks_in_slots(services, session)
    ]
    return [task for task in ended if task.status == "cancelled"]


def _tasks_in_slots(services: Services, session: Session) -> list[Task]:
    """Newest first. Not read from an index, so that it never lags."""
    tasks = services.store.get_many(Task, [session.session_ref.key("task", task_id) for task_id in session.slots])
    return sorted((task for task in tasks if task.admitted), key=lambda it: it.position, reverse=True)


def reconcile_session(services: Services, session: Session) -> None:
    if session.sync_pending:
        session = sync_session(services, session)
    due = [each for each in session.deleted_generations if each.erase_at <= services.now()]
    erased = [each for each in due if erase_generation(services, session.session_ref.in_generation(each.generation))]
    session = services.store.update(
        session,
        lambda it: replace(
            it, deleted_generations=tuple(each for each in it.deleted_generations if each not in erased)
        ),
    )
    if session.wake_at:
        services.alarms.arm(session.key, session.wake_at)
    elif session.deleted:
        services.store.delete(session)


def erase_generation(services: Services, session_ref: SessionRef) -> bool:
    """Whether that was all of it."""
    keys = list(islice(services.store.table.keys_in(session_ref.partition), ERASE_AT_ONCE))
    services.store.table.discard(keys)
    return len(keys) < ERASE_AT_ONCE


def sync_session(services: Services, session: Session) -> Session:
    """Write every live task and whatever is held, changed or not: one of them may be about to park."""
    for task in live_tasks(services, session):
        change_task(services, task, partial(_woken_and_moved, services, session))
    keys = [Key(session.session_ref.partition, sk) for sk in session.parked_keys]
    held: list[Run | Signal] = [
        *services.store.get_many(Run, [key for key in keys if key.kind == "run"]),
        *services.store.get_many(Signal, [key for key in keys if key.kind == "signal"]),
    ]
    for each in held:
        if wake_at := services.store.update(each, _woken, always=True).wake_at:
            services.alarms.arm(each.key, wake_at)
    return services.store.update(
        session, lambda it: require_current(it, session.session_ref).finish_sync(session.syncs_requested)
    )


def _woken(held: Run | Signal) -> Run | Signal:
    return replace(held, parked=False)


def _woken_and_moved(services: Services, session: Session, task: Task) -> Task:
    if task.last_sync >= session.syncs_requested:  # a slow rewrite must not undo a later one
        return task
    task = replace(task, parked=False, last_sync=session.syncs_requested)
    timezone, now = session.moving_to, services.now()
    stays = task.schedule.zone_named or task.fired_at or not task.live
    if timezone is None or timezone == task.schedule.timezone or stays:
        return task
    schedule = following(task.schedule, timezone, now)
    return task.reschedule(schedule, describe(schedule), now).next_revision()
