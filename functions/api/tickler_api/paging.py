"""Lists, newest first. A cursor is the position of the last item seen."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Generic, TypeVar

from pydantic import Field

from tickler import limits
from tickler.engine.items import R
from tickler.engine.store import Store
from tickler.views.base import View
from tickler_api.routing import Query

V = TypeVar("V", bound=View)

# Lambda answers with at most 6 MB, in which the body is escaped once more.
PAGE_BYTES = 2_500_000
# A filter that matches little gives a short page and a cursor, instead of reading without end.
MOST_READ = 1_000


class Page(View, Generic[V]):
    items: list[V]
    next: str | None = Field(description="The `cursor` for older items, or null.")


class Paging(Query):
    limit: int = Field(limits.PAGE, ge=1, le=limits.PAGE)
    cursor: str | None = Field(None, pattern=r"^[0-9]{11}-[0-9]{20}$", description="The `next` of the page before.")


def read_list(
    store: Store, kind: type[R], name: str, paging: Paging, keep: Callable[[R], bool] = lambda _: True
) -> tuple[list[R], str | None]:
    """A page of a stored list, and the cursor after it."""
    size = paging.limit + 1
    positions = store.table.listed(name, paging.cursor, size)
    found: list[R] = []
    read = 0
    while batch := list(islice(positions, size)):
        found += filter(keep, store.get_many(kind, [key for _, key in batch]))
        read += len(batch)
        if len(found) > paging.limit:
            return cut_list(found, paging)
        if read >= MOST_READ:
            return found, batch[-1][0]
    return found, None


def cut_list(records: Sequence[R], paging: Paging) -> tuple[list[R], str | None]:
    """A page of records that are all at hand, newest first."""
    older = [record for record in records if paging.cursor is None or record.position < paging.cursor]
    return older[: paging.limit], older[paging.limit - 1].position if len(older) > paging.limit else None


def page_of(found: tuple[list[R], str | None], view: Callable[[R], V]) -> Page[V]:
    records, cursor = found
    items: list[V] = []
    size = 0
    for index, record in enumerate(records):
        items.append(view(record))
        size += len(items[-1].model_dump_json().encode())
        if size > PAGE_BYTES and index + 1 < len(records):
            return Page(items=items, next=record.position)
    return Page(items=items, next=cursor)
