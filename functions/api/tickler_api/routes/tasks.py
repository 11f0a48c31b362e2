"""Tasks."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import Field

from tickler import limits
from tickler.actions import tasks
from tickler.actions.task_requests import execute_request
from tickler.records.task import Task
from tickler.requests import Cancel, Create, Pause, Request, Resume, RunNow, TaskFields, Update
from tickler.views.base import View
from tickler_api.paging import Page, Paging, cut_list, page_of, read_list
from tickler_api.routing import ApiCall, Query, S, route
from tickler_api.views import RunView, TaskView

TASK = f"{S}/tasks/{{task_id}}"


class TasksQuery(Paging):
    status: Literal["live", "all", "active", "paused", "fired", "ended", "cancelled"] = "live"


class TimelineQuery(Query):
    days: int = Field(7, ge=1, le=31)


class LaneView(View):
    task_id: str
    times: list[datetime]
    more: bool = Field(description=f"It has more than {limits.PAGE} times in the period.")


class TimelineView(View):
    now: datetime
    until: datetime
    items: list[LaneView]


def _execute(call: ApiCall, request: Request) -> TaskView:
    return TaskView.of_result(execute_request(call.caller(), request))


@route("POST", f"{S}/tasks", answers={201: TaskView, 200: TaskView})
def create_task(call: ApiCall, body: TaskFields) -> tuple[TaskView, int]:
    """Create a task. If a live one is the same, that is returned instead, with status 200."""
    view = _execute(call, Create(body))
    return view, 200 if view.duplicate else 201


@route("GET", f"{S}/tasks")
def list_tasks(call: ApiCall, query: TasksQuery) -> Page[TaskView]:
    """The live tasks, or those of another status."""
    caller = call.caller()

    def wanted(task: Task) -> bool:
        return query.status in ("live", "all", task.status)

    if query.status in ("live", "active", "paused"):
        return page_of(cut_list(list(filter(wanted, tasks.list_tasks(caller))), query), TaskView.of)
    return page_of(
        read_list(call.services.store, Task, caller.session_ref.list_name("tasks"), query, wanted), TaskView.of
    )


@route("GET", TASK)
def get_task(call: ApiCall, task_id: str) -> TaskView:
    """A task."""
    return TaskView.of(tasks.find_task(call.caller(), task_id))


@route("PATCH", TASK)
def edit_task(call: ApiCall, task_id: str, body: TaskFields) -> TaskView:
    """Edit a task. It keeps its id and, unless the schedule changes, its cadence."""
    return _execute(call, Update(task_id, body))


@route("DELETE", TASK)
def cancel_task(call: ApiCall, task_id: str) -> TaskView:
    """Cancel a task, and any run of it that has not ended."""
    return _execute(call, Cancel(task_id))


@route("POST", f"{TASK}/pause")
def pause_task(call: ApiCall, task_id: str) -> TaskView:
    """Pause a task. An attempt under way finishes."""
    return _execute(call, Pause(task_id))


@route("POST", f"{TASK}/resume")
def resume_task(call: ApiCall, task_id: str) -> TaskView:
    """Resume a task from its next future time. An overdue one-shot runs."""
    return _execute(call, Resume(task_id))


@route("POST", f"{TASK}/run", status=202)
def run_task(call: ApiCall, task_id: str) -> RunView:
    """Run a task now, without shifting its schedule."""
    run = execute_request(call.caller(), RunNow(task_id)).run
    assert run
    return RunView.of(run)


@route("GET", f"{S}/timeline")
def get_timeline(call: ApiCall, query: TimelineQuery) -> TimelineView:
    """When each active task is due in the coming days."""
    now = call.request.received_at
    until = now + timedelta(days=query.days)
    coming = {task.id: task.times_until(until, limits.PAGE + 1) for task in tasks.list_tasks(call.caller())}
    lanes = [
        LaneView(task_id=task_id, times=times[: limits.PAGE], more=len(times) > limits.PAGE)
        for task_id, times in coming.items()
        if times
    ]
    return TimelineView(now=now, until=until, items=lanes)
