"""A session's live tasks, found by its slots."""

from tickler.actions.reconcile import change_task
from tickler.records.session import Session
from tickler.records.task import Task
from tickler.services import Services


def live_tasks(services: Services, session: Session) -> list[Task]:
    """The active and paused tasks, newest first."""
    return [task for task in _tasks_in_slots(services, session) if task.live]


def cancel_every_task(services: Services, session: Session) -> list[Task]:
    """Returns the cancelled tasks. Ended ones are reconciled too, since an earlier try may have died half way."""
    ended = [
        change_task(services, task, lambda it: it.cancel(services.now()) if it.live else it)
        for task in _tasks_in_slots(services, session)
    ]
    return [task for task in ended if task.status == "cancelled"]


def _tasks_in_slots(services: Services, session: Session) -> list[Task]:
    """Newest first. Not read from an index, so that it never lags."""
    tasks = services.store.get_many(Task, [session.session_ref.key("task", task_id) for task_id in session.slots])
    return sorted((task for task in tasks if task.admitted), key=lambda it: it.position, reverse=True)
