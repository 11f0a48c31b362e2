"""Lists, newest first. A cursor is the position of the last item seen."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Generic, TypeVar

from pydantic import Field

from tickler import limits
from tickler.engine.items import R
from tickler.engine.lists import FacetFilter, ListEntry, facets_match, list_entries
from tickler.engine.store import Store
from tickler.records.record import Key
from tickler.views.base import View
from tickler_api.routing import Query

V = TypeVar("V", bound=View)

# Lambda answers with at most 6 MB, in which the body is escaped once more.
PAGE_BYTES = 2_500_000
# A filter that matches little gives a short page and a cursor, instead of reading without end.
MOST_ENTRIES = 1_000


class Page(View, Generic[V]):
    items: list[V]
    next: str | None = Field(description="The `cursor` for older items, or null.")


class Paging(Query):
    limit: int = Field(limits.PAGE, ge=1, le=limits.PAGE)
    cursor: str | None = Field(None, pattern=r"^[0-9]{11}-[0-9]{20}$", description="The `next` of the page before.")


def only(value: str) -> list[str] | None:
    """A query's value for a facet, as a part of a `FacetFilter`."""
    return None if value == "all" else [value]


def read_list(
    store: Store,
    kind: type[R],
    name: str,
    paging: Paging,
    keep: Callable[[R], bool] = lambda _: True,
    *,
    facets: FacetFilter = (),
) -> tuple[list[R], str | None]:
    """A page of a stored list, and the cursor after it."""
    entries = list_entries(store.table, [name], paging.cursor, MOST_ENTRIES if any(facets) else paging.limit + 1)
    return read_entries(store, kind, entries, paging, keep, facets=facets)


def read_entries(
    store: Store,
    kind: type[R],
    entries: Iterator[ListEntry],
    paging: Paging,
    keep: Callable[[R], bool] = lambda _: True,
    *,
    facets: FacetFilter = (),
    partition: str | None = None,
) -> tuple[list[R], str | None]:
    """A page of the entries' records. Only those whose entry has the wanted facets and partition are read."""
    seen: list[ListEntry] = []

    def wanted_keys() -> Iterator[Key]:
        for entry in islice(entries, MOST_ENTRIES):
            seen.append(entry)
            if facets_match(entry.facets, facets) and partition in (None, entry.key.pk):
                yield entry.key

    keys, found = wanted_keys(), dict[Key, R]()
    while len(found) <= paging.limit and (batch := list(islice(keys, paging.limit + 1))):
        # Checked again on the record, since an index may lag.
        records = store.get_many(kind, batch)
        found |= {each.key: each for each in records if facets_match(each.facets, facets) and keep(each)}
    if len(found) > paging.limit:
        return cut_list(list(found.values()), paging)
    return list(found.values()), seen[-1].position if len(seen) == MOST_ENTRIES else None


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
