"""Tasks across sessions. The runs and signals of all sessions are beside their other routes."""

from typing import get_args

from tickler.records.task import Task, TaskStatus
from tickler_api.paging import Page, only, page_of
from tickler_api.routes.tasks import TasksQuery, list_tasks
from tickler_api.routing import ApiCall, route
from tickler_api.spanning_lists import read_tenant_list
from tickler_api.views.task import TaskView


@route("GET", "/v1/tasks")
def list_all_tasks(call: ApiCall, query: TasksQuery) -> Page[TaskView]:
    """The tasks of every session that this key sees."""
    if call.grant.session is not None:
        return list_tasks(call, query)
    statuses = ("active", "paused") if query.status == "live" else only(query.status) or get_args(TaskStatus)
    return page_of(read_tenant_list(call.services.store, Task, call.grant.tenant, statuses, query), TaskView.of)
