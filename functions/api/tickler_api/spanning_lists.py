"""Lists that span a tenant's sessions, or a session's tasks."""

from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

from tickler.engine.lists import FacetFilter, list_entries
from tickler.engine.store import Store
from tickler.records.record import SessionRef, tenant_list
from tickler.records.run import Run
from tickler.records.session import Session
from tickler.records.signal import Signal
from tickler.records.task import Task
from tickler_api.paging import MOST_ENTRIES, Paging, read_entries

Listed = TypeVar("Listed", Task, Run, Signal)

# Up to this many, each task's own list of runs is read. With more, the tenant's lists take fewer calls.
MOST_TASK_LISTS = 20


def read_tenant_list(
    store: Store,
    kind: type[Listed],
    tenant: str,
    statuses: Sequence[str],
    paging: Paging,
    *others: Sequence[str] | None,
) -> tuple[list[Listed], str | None]:
    """A page of the tenant's records that have one of the statuses, and the wanted values of any other facets."""
    names = [tenant_list(tenant, kind.__name__.lower(), status) for status in statuses]
    entries = list_entries(store.table, names, paging.cursor, paging.limit + 1, "tenant_lists")
    records, cursor = read_entries(store, kind, entries, paging, facets=[statuses, *others])
    # A deleted session's records may be waiting to be erased.
    sessions = store.get_many(Session, [each.session_ref.session_key for each in records])
    current = {session.session_ref for session in sessions if session.exists}
    return [each for each in records if each.session_ref in current], cursor


def read_session_runs(
    store: Store, session_ref: SessionRef, statuses: Sequence[str], paging: Paging
) -> tuple[list[Run], str | None]:
    """A page of all the session's runs, those of its tasks included."""
    tasks = list_entries(store.table, [session_ref.list_name("tasks")], None, MOST_TASK_LISTS + 1)
    task_ids = [entry.key.sk.removeprefix("task#") for entry in islice(tasks, MOST_TASK_LISTS + 1)]
    if len(task_ids) <= MOST_TASK_LISTS:
        names = [session_ref.list_name("runs", task_id) for task_id in ("", *task_ids)]
        entries = list_entries(store.table, names, paging.cursor, paging.limit + 1)
    else:
        names = [tenant_list(session_ref.tenant, "run", status) for status in statuses]
        entries = list_entries(store.table, names, paging.cursor, MOST_ENTRIES, "tenant_lists")
    facets: FacetFilter = [statuses]
    return read_entries(store, Run, entries, paging, facets=facets, partition=session_ref.partition)
