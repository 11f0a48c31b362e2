"""A run is a series of steps, taken under a lease. The next worker goes on from its last checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Literal, TypeVar

from tickler.actions.caller import load_session
from tickler.actions.reconcile import reconcile_run
from tickler.actions.runs.end import stop_command
from tickler.actions.runs.outcome_signals import close_prompt_due
from tickler.actions.runs.places import Place
from tickler.actions.runs.work_output import succeed_run
from tickler.actions.skills.registry import skills_for_prompts
from tickler.engine.errors import Gone, Unavailable
from tickler.errors import Failure
from tickler.records.ids import random_token
from tickler.records.queue_entry import QueueEntry
from tickler.records.record import Key, SessionRef
from tickler.records.run import Run
from tickler.records.run_places import RunPlaces
from tickler.records.session import Session
from tickler.records.skill import Skill
from tickler.records.step import Content, Step
from tickler.runtime import telemetry
from tickler.services import Services
from tickler_runner.request_size import SizeLimit

T = TypeVar("T")

# Kept free after a step, to store its result.
SPARE = timedelta(seconds=45)


class LeaseLost(Exception):
    """The run was cancelled, or its lease expired. This worker may no longer write it."""


class Suspend(Exception):
    """The attempt goes on at `until`, in another invocation."""

    def __init__(self, until: datetime) -> None:
        self.until = until


class OutOfTime(Failure):
    """A limit of the attempt, which unlike a command's own failure is not the model's to work around."""


class SkipRun(Exception):
    """The run must not go on, through no fault of its own."""


@dataclass(frozen=True)
class Deadline:
    at: datetime
    error: str


def retry_once(write: Callable[[], T]) -> T:
    """For a write that is safe to repeat, and whose failure would lose work that has been done or paid for."""
    try:
        return write()
    except Unavailable:
        return write()


class Worker:
    """One invocation's hold on one run. Every write of the run goes through it, and checks the lease."""

    def __init__(self, services: Services, run: Run, ends_at: datetime) -> None:
        assert run.lease
        self.services = services
        self.run = run
        self.ends_at = ends_at
        self.size_limit: SizeLimit | None = None
        """Set once the model has refused a request as too long."""
        self._token = run.lease.token
        # Not cached_property: on Python 3.11 it has one lock for all instances, so a slow read would hold up every run.
        self._session: Session | None = None
        self._steps: list[Step] | None = None
        self._skills: list[Skill] | None = None

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = load_session(self.services, self.run.session_ref)
        return self._session

    @property
    def steps(self) -> list[Step]:
        """The current conversation with the model."""
        if self._steps is None:
            run = self.run
            keys = [run.session_ref.key("step", run.id, step_id) for step_id in run.steps[run.first_step :]]
            steps = self.services.store.get_many(Step, keys)
            if len(steps) < len(keys):
                raise Failure("a checkpoint could not be read")
            self._steps = steps
        return self._steps

    @property
    def skills(self) -> list[Skill]:
        if self._skills is None:
            wanted = self.run.job.tools != ()
            self._skills = skills_for_prompts(self.services, self.run.session_ref.tenant) if wanted else []
        return self._skills

    @property
    def model(self) -> str | None:
        return self.services.settings.model_for(self.run.job.model, self.session.model)

    def write(self, change: Callable[[Run], Run]) -> None:
        def under_lease(run: Run) -> Run:
            if run.lease is None or run.lease.token != self._token:
                raise LeaseLost
            return change(run)

        self.run = retry_once(lambda: self.services.store.update(self.run, under_lease))

    def checkpoint(self, content: Content, change: Callable[[Run], Run] = lambda run: run) -> None:
        """A step counts only once the run lists it, which takes the lease."""
        run, steps = self.run, self.steps
        step_id = f"{len(run.steps):04}-{self._token}"
        step = Step(
            session_ref=run.session_ref,
            run_id=run.id,
            id=step_id,
            attempt=len(run.attempts),
            at=self.services.now(),
            content=content,
        )
        retry_once(lambda: self.services.store.create(step))
        self.write(lambda it: it if step_id in it.steps else replace(change(it), steps=(*it.steps, step_id)))
        steps.append(step)

    def succeed(self, change: Callable[[Run], Run]) -> None:
        """End the run with the result that `change` puts on it."""
        self.write(lambda run: succeed_run(self.services, change(run)))

    def limit(self, which: Literal["model", "command"], since: datetime | None = None) -> Deadline:
        """That limit, counted from `since` or the attempt's start; or the run's own, if it ends first."""
        job = self.run.job
        length = job.model_limit if which == "model" else job.command_limit
        at = (since or self.run.attempts[-1].timed_from) + length
        return (
            Deadline(at, job.exceeded(which))
            if at < self.run.deadline
            else Deadline(self.run.deadline, job.exceeded("run"))
        )

    def time_for(self, longest: timedelta, limit: Deadline) -> timedelta:
        """How long the next step may take. If this invocation has less, the run goes on in another."""
        now = self.services.now()
        if now >= limit.at:
            raise Failure(limit.error)
        allowed = min(longest, limit.at - now)
        if now + allowed + SPARE > self.ends_at:
            raise Suspend(now)
        return allowed


def work_on_queued_run(services: Services, key: Key, ends_at: datetime, step: Callable[[Worker], None]) -> None:
    """Work on the run that a message names, if its session has a place for it."""
    blank = RunPlaces(session_ref=SessionRef.of(key))
    snapshot = services.store.snapshot(key, blank.key)
    run, places = snapshot.get(Run, key), snapshot.get(RunPlaces, blank.key)
    place = Place(services, places or blank, key.sk.removeprefix("run#"))

    def step_in_place(worker: Worker) -> None:
        assert worker.run.lease
        if not place.take(worker.run, worker.run.lease.until):  # its command has ended, and slow steps follow
            raise Suspend(services.now())
        step(worker)

    try:
        if run and run.is_ready(services.now()):
            if not place.take(run, run.lease_end(ends_at, services.now())):
                return
            run = _lease_and_work(services, run, ends_at, step_in_place)
    except Exception:
        place.leave()
        raise
    # The place stays with a run that another worker has, or that goes straight on in another invocation.
    if not (run and (run.lease or (run.status == "running" and run.is_ready(services.now())))):
        retry_once(place.leave)


def work_on_run(services: Services, key: Key, ends_at: datetime, step: Callable[[Worker], None]) -> None:
    """Work on a run as part of another, whose place it uses."""
    if run := services.store.get(Run, key):
        _lease_and_work(services, run, ends_at, step)


def _lease_and_work(services: Services, run: Run, ends_at: datetime, step: Callable[[Worker], None]) -> Run | None:
    """Returns the run as it was last seen, or None if the lease was lost."""
    token = random_token()
    if run.status == "retrying" and run.is_ready(services.now()):
        run = reconcile_run(services, run)  # the last attempt's worker may have died before reconciling it
    first_entry = run.queue_entry if run.status == "queued" else None
    run = services.store.update(run, lambda it: it.take_lease(token, ends_at, services.now()))
    if run.lease is None or run.lease.token != token:
        return run
    if first_entry:
        telemetry.measure("RunWait", (services.now() - first_entry.ready_at).total_seconds())
    worker = Worker(services, run, ends_at)
    try:
        _take_steps(worker, step)
    except (LeaseLost, Gone):
        _clean_up(worker)
        return None
    run = worker.run
    if run.queue_entry and run.queue_entry.resend_at:
        services.queues.send_run(run.key)
    return reconcile_run(services, run)


def _take_steps(worker: Worker, step: Callable[[Worker], None]) -> None:
    clock = worker.services.now
    try:
        while worker.run.lease:
            step(worker)
    except Suspend as pause:
        queue_entry = QueueEntry(pause.until) if pause.until > clock() else QueueEntry.sent_at(clock())
        worker.write(lambda run: run.release_lease(queue_entry))
    except SkipRun as skip:
        worker.write(partial(Run.end, status="skipped", now=clock(), error=str(skip)))
    except Failure as failure:
        worker.write(partial(Run.fail_attempt, failure=failure, now=clock()))
    except (LeaseLost, Gone):
        raise
    except Exception as error:  # end the attempt now, without waiting for the lease to expire
        telemetry.fault("step failed", error, worker.run.key, task_id=worker.run.task_id)
        worker.write(lambda run: run.interrupt_attempt(clock()))


def _clean_up(worker: Worker) -> None:
    """A cancel may have looked for the command, or the `prompt.due` signal, just before this worker made it."""
    command, stored = worker.run.command, worker.services.store.get(Run, worker.run.key)
    if worker.run.executor == "agent" and not (
        stored and stored.awaits_agent and stored.attempts == worker.run.attempts
    ):
        close_prompt_due(worker.services, worker.run)
    if command and not (stored and stored.command and stored.command.name == command.name):
        stop_command(worker.services, worker.run, command.name)
