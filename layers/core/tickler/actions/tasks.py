"""Creating, editing, pausing, resuming, cancelling and running tasks."""

import re
from dataclasses import replace
from typing import Any

from tickler.actions import skills
from tickler.actions.caller import Caller, load_session, require_current
from tickler.actions.executors import choose_executor
from tickler.actions.live_tasks import cancel_every_task, live_tasks
from tickler.actions.reconcile import change_task, reconcile_task
from tickler.actions.sessions import check_model
from tickler.actions.task_admission import ID_LENGTH, admit_task
from tickler.drafts.job import new_job, revised_job
from tickler.drafts.schedule import new_schedule, refuse_habitual_z, revised_schedule
from tickler.engine.errors import Corrupt
from tickler.errors import Conflict, Invalid, NotFound, quoted
from tickler.language.description import describe
from tickler.records.job import Job
from tickler.records.run import Run
from tickler.records.task import Task
from tickler.requests import ScheduleFields, TaskFields
from tickler.schedules import Schedule, first_due

ID = re.compile(r"[a-z]+(-[0-9a-f]{1,32}){1,2}")

COMMANDS_OFF = (
    "Commands are off. Turn them on with `tickler serve --workspace DIR`, or in a stack with the parameter Commands=on."
)
NO_MODEL = (
    "No model is configured, so when it is due the prompt is delivered as it stands, in a prompt.due signal. "
    "To have it run, set TICKLER_MODEL, or in a stack the Model parameter."
)


def find_task(caller: Caller, task_id: str) -> Task:
    """The session's task with that id, or `NotFound`."""
    task = caller.services.store.get(Task, caller.session_ref.key("task", task_id)) if ID.fullmatch(task_id) else None
    if task is None or not task.admitted:
        raise NotFound("not_found", f"This session has no task {quoted(task_id)}. Take the id from its task list.")
    return task


def find_run(caller: Caller, run_id: str) -> Run:
    """The session's run with that id, or `NotFound`."""
    run = caller.services.store.get(Run, caller.session_ref.key("run", run_id)) if ID.fullmatch(run_id) else None
    if run is None:
        raise NotFound("not_found", f"This session has no run {quoted(run_id)}.")
    return run


def list_tasks(caller: Caller) -> list[Task]:
    """The live tasks, newest first."""
    return (
        live_tasks(caller.services, load_session(caller.services, caller.session_ref)) if caller.session.exists else []
    )


def read_schedule(caller: Caller, fields: ScheduleFields) -> Schedule:
    """A new schedule, in the session's zone unless the fields name another."""
    if caller.is_model:
        refuse_habitual_z(fields, caller.session.timezone, caller.request.received_at)
    return new_schedule(fields, caller.session.timezone, caller.request.received_at)


def create_task(caller: Caller, fields: TaskFields, data: dict[str, Any] | None = None) -> tuple[Task, bool]:
    """The task, and whether it was there already."""
    services = caller.services
    job = _permitted(caller, replace(new_job(fields), data=data, shell_granted=_may_command(caller)), fields)
    schedule = read_schedule(caller, fields)
    caller.ensure_session()
    task = Task(
        session_ref=caller.session_ref,
        id=caller.new_id("task", ID_LENGTH),
        request_id=caller.request.id,
        job=job,
        schedule=schedule,
        description=describe(schedule),
        catch_up=fields.catch_up or "latest",
        overlap=fields.overlap or "skip",
        created_at=services.now(),
        next_time=first_due(schedule, caller.request.received_at),
    )
    return admit_task(caller, task)


def notes_for(caller: Caller, task: Task) -> str | None:
    """What its maker should know about a new task."""
    notes = []
    if choose_executor(task.job, caller.services.settings, caller.session.model) == "no_model":
        notes.append(NO_MODEL)
    if task.status == "paused":
        notes.append("It is paused: resume it to have it run.")
    if not caller.session.is_open(caller.services.now()):
        notes.append("The session is closed, so nothing fires until it is opened.")
    return " ".join(notes) or None


def edit_task(caller: Caller, task_id: str, fields: TaskFields) -> Task:
    """Change the fields that are given. The task keeps its id."""
    given = fields.model_fields_set

    def edited(task: Task) -> Task:
        now = caller.services.now()  # later than the task was read, or a time just claimed would come round again
        task.require_live("edited")
        _require_commands(caller, task.job, "Editing")
        if caller.is_model:
            refuse_habitual_z(fields, caller.session.timezone if "timezone" in given else task.schedule.timezone, now)
        new = replace(
            task,
            job=_permitted(caller, revised_job(task.job, fields), fields),
            catch_up=(fields.catch_up or "latest") if "catch_up" in given else task.catch_up,
            overlap=(fields.overlap or "skip") if "overlap" in given else task.overlap,
        )
        schedule = revised_schedule(task.schedule, fields, caller.session.timezone, now)
        if replace(schedule, zone_named=task.schedule.zone_named) == task.schedule:
            new = replace(new, schedule=schedule)
        else:
            new = new.reschedule(schedule, describe(schedule), now)
        return task if new == task else new.next_revision()

    return change_task(caller.services, find_task(caller, task_id), edited)


def pause_task(caller: Caller, task_id: str) -> Task:
    """Stop its runs that are waiting. An attempt under way finishes."""
    return change_task(caller.services, find_task(caller, task_id), Task.pause)


def resume_task(caller: Caller, task_id: str) -> Task:
    """Go on from its next future time."""
    task = find_task(caller, task_id)
    _require_commands(caller, task.job, "Resuming")
    return change_task(caller.services, task, lambda it: it.resume(caller.services.now()))


def cancel_task(caller: Caller, task_id: str) -> Task:
    """End it and its runs. A task that cannot be read is deleted instead."""
    services = caller.services
    try:
        task = find_task(caller, task_id)
    except Corrupt as corrupt:
        if caller.session.exists:
            services.store.update(caller.session, lambda it: require_current(it, caller.session_ref).release(task_id))
        services.store.table.discard([corrupt.key])
        raise Conflict("corrupt_record", f"{task_id} could not be read, so it has been removed instead.") from None
    return change_task(services, task, lambda it: it.cancel(services.now()))


def cancel_all(caller: Caller) -> list[Task]:
    """Returns the tasks that it cancelled."""
    services = caller.services
    return cancel_every_task(services, load_session(services, caller.session_ref)) if caller.session.exists else []


def run_now(caller: Caller, task_id: str) -> tuple[Task, Run]:
    """Start an extra run, without shifting the schedule."""
    services, request_id = caller.services, caller.new_id("manual")
    task = find_task(caller, task_id)
    _require_commands(caller, task.job, "Running")
    if not (caller.session.is_open(services.now()) or task.manual_run(request_id)):
        raise Conflict("session_closed", "Nothing fires while the session is closed. Open it first.")
    task = services.store.update(task, lambda it: it.claim_manual_run(request_id, services.now()))
    run_id = task.run_id(task.manual_run(request_id))
    return reconcile_task(services, task), find_run(caller, run_id)


def _may_command(caller: Caller) -> bool:
    return caller.grant.allows("commands") and caller.services.commands is not None


def _require_commands(caller: Caller, job: Job, doing: str) -> None:
    if job.runs_commands:
        caller.grant.require("commands", f"{doing} a task that can run commands")


def _permitted(caller: Caller, job: Job, fields: TaskFields) -> Job:
    """The job, if this key may ask for it and all that the fields name exists."""
    services = caller.services
    if job.kind == "command" or "shell" in (fields.tools or ()):
        caller.grant.require("commands", "A command or the shell tool")
        if services.commands is None:
            raise Invalid("commands_off", COMMANDS_OFF)
        job = replace(job, shell_granted=True)
    if not caller.grant.allows("commands"):
        job = replace(job, shell_granted=False)  # so that widening `tools` cannot hand it the shell
    check_model(services, fields.model)
    if fields.tools:
        skills.check_tools(services, caller.grant.tenant, fields.tools)
    if fields.on_fire and job.call:
        skills.check_call(services, caller.grant.tenant, job.call, field="on_fire.")
    return job
