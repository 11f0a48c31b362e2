"""Making it so: what tasks and runs owe once a decision is stored.

Each piece of work here is safe to repeat, and is struck off only after it is done. So whoever finds a debt may pay it,
be that the request that caused it, a racing handler, or the timer after a crash.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from tickler.actions.caller import load_session, require_current
from tickler.actions.run_signals import prompt_due, report_auto_pause, report_outcome
from tickler.engine.errors import Corrupt
from tickler.errors import Failure
from tickler.records.queue_entry import QueueEntry
from tickler.records.run import Run
from tickler.records.session import Session, Slot
from tickler.records.signal import Signal
from tickler.records.task import Claim, Task
from tickler.runtime import telemetry
from tickler.services import Services


def change_task(services: Services, task: Task, change: Callable[[Task], Task]) -> Task:
    return reconcile_task(services, _write(services, task, change))


def reconcile_task(services: Services, task: Task, session: Session | None = None) -> Task:
    while task.has_pending_work:
        if task.pending_claims:
            task = _make_run(services, task, task.pending_claims[0], session)
        elif task.stop_pending:
            task = _stop_runs(services, task)
        else:
            task = _update_slot(services, task)
    return task


def change_run(services: Services, run: Run, change: Callable[[Run], Run]) -> Run:
    return reconcile_run(services, services.store.update(run, change))


def reconcile_run(services: Services, run: Run) -> Run:
    if run.lease:
        return run
    if run.status == "retrying":
        # Read after the run was written: either a pause saw it waiting, or it sees the pause.
        run = stop_if_unwanted(services, run)
    if run.handed_over and not run.awaits_agent:
        close_prompt_due(services, run)
    if run.ended_at and not run.reconciled:
        report_outcome(services, run)
    if run.queue_entry and run.queue_entry.resend_at is None:
        services.alarms.arm(run.key, run.queue_entry.ready_at)

    stopped, told = run.commands_to_stop, run.ended_at is not None
    for name in stopped:
        stop_command(services, run, name)
    if told and not run.reconciled:
        _tell_task(services, run)  # last, so that a task which has no run unfinished has no command running

    def struck_off(it: Run) -> Run:
        left = tuple(name for name in it.commands_to_stop if name not in stopped)
        return replace(it, commands_to_stop=left, reconciled=it.reconciled or told)

    return services.store.update(run, struck_off)


def stop_if_unwanted(services: Services, run: Run) -> Run:
    task = load_task_of(services, run)
    return _stop(services, run, task) if task and task.stops(run.number) else run


def stop_command(services: Services, run: Run, name: str) -> None:
    try:
        if services.commands:
            services.commands.stop(name)
    except Failure as failure:
        if not failure.permanent:
            raise
        telemetry.fault("command could not be stopped", failure, run.key)


def _write(services: Services, task: Task, change: Callable[[Task], Task]) -> Task:
    before = task

    def remembering(current: Task) -> Task:
        nonlocal before
        before = current
        return change(current)

    after = services.store.update(task, remembering)
    if after.alarm_at != before.alarm_at:
        if after.alarm_at:
            services.alarms.arm(after.key, after.alarm_at)
        if before.alarm_at:
            services.alarms.disarm(before.key, before.alarm_at)
    return after


def _make_run(services: Services, task: Task, claim: Claim, session: Session | None) -> Task:
    now = services.now()
    has_model = True
    if task.job.kind == "prompt":
        session = session or load_session(services, task.session_ref)
        has_model = services.settings.model_for(task.job.model, session.model) is not None
    run = services.store.create(_run_for(task, claim, has_model, now))
    if run.ended_at:
        report_outcome(services, run)
        return _write(services, task, lambda it: it.record_outcome(run.outcome, now))
    if run.is_ready(now):
        services.queues.send_run(run.key)
    return _write(services, task, lambda it: it.clear_claim(claim.number))


def _run_for(task: Task, claim: Claim, has_model: bool, now: datetime) -> Run:
    run = Run(
        session_ref=task.session_ref,
        id=task.run_id(claim.number),
        task_id=task.id,
        number=claim.number,
        counted=claim.counted,
        job=task.job,
        timezone=task.schedule.timezone,
        due_at=claim.due_at,
        missed=claim.missed,
        previous_error=task.last_error,
    )
    if claim.skipped_for:
        run = run.end("skipped", now, claim.skipped_for)
    elif task.stops(claim.number):
        run = run.stop(even_if_running=task.status == "cancelled", now=now)
    elif task.job.kind == "reminder":
        run = replace(run, output=task.job.text).succeed_at_once(now)
    elif not has_model:
        run = run.succeed_at_once(now)
    else:
        return replace(run, queue_entry=QueueEntry.sent_at(now))
    # Born with its outcome. The task keeps owing it until it is announced, so it needs no wake-up of its own.
    return replace(run, reconciled=True)


def _stop_runs(services: Services, task: Task) -> Task:
    keys = [task.session_ref.key("run", task.run_id(number)) for number in task.unfinished_runs if task.stops(number)]
    for run in services.store.get_many(Run, keys):
        stopped = _stop(services, run, task)
        if stopped.ended_at:
            reconcile_run(services, stopped)
    told = (task.status, task.stopped_through)

    def struck_off(it: Task) -> Task:
        return replace(it, stop_pending=False) if (it.status, it.stopped_through) == told else it

    return _write(services, task, struck_off)


def _stop(services: Services, run: Run, task: Task) -> Run:
    cancelled = task.status == "cancelled"
    return services.store.update(run, lambda it: it.stop(even_if_running=cancelled, now=services.now()))


def _update_slot(services: Services, task: Task) -> Task:
    def told(session: Session) -> Session:
        session = require_current(session, task.session_ref)
        return session.revise(task.id, Slot(task.fingerprint, task.revision)) if task.live else session.release(task.id)

    services.store.update(load_session(services, task.session_ref), told)
    return _write(
        services, task, lambda it: replace(it, slot_update_pending=False) if it.revision == task.revision else it
    )


def _tell_task(services: Services, run: Run) -> None:
    if run.status == "failed":
        telemetry.measure("FailedRuns")
    telemetry.event("run ended", run.key, task_id=run.task_id, status=run.status, attempts=len(run.attempts))
    task = load_task_of(services, run)
    if task is None:
        return
    was_stopping = task.stop_pending
    task = _write(services, task, lambda it: it.record_outcome(run.outcome, services.now()))
    if task.paused_by == run.id:
        report_auto_pause(services, run)
    if not was_stopping:  # otherwise it is being settled already, and may well be our caller
        reconcile_task(services, task)


def load_task_of(services: Services, made: Run | Signal) -> Task | None:
    try:
        return services.store.get(Task, made.session_ref.key("task", made.task_id)) if made.task_id else None
    except Corrupt as corrupt:  # a run must still end
        telemetry.fault("corrupt task", corrupt, corrupt.key)
        return None


def close_prompt_due(services: Services, run: Run) -> None:
    """So that an agent reading the open signals sees only what it can still answer."""
    if signal := services.store.get(Signal, prompt_due(run, services.now()).key):
        services.store.update(signal, lambda it: replace(it, status="done") if it.status == "open" else it)
