"""Reading the list indexes. An entry's stored position ends with its record's facets, so a filter needs no record."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from tickler.engine.table import Table
from tickler.records.record import Key

FacetFilter = Sequence[Collection[str] | None]
"""The values wanted for each facet, in order. None takes any."""


class ListEntry(NamedTuple):
    position: str
    facets: tuple[str, ...]
    """Empty for an item that an older version wrote."""
    key: Key


def list_entries(
    table: Table, names: Iterable[str], before: str | None, page: int, index: Literal["lists", "tenant_lists"] = "lists"
) -> Iterator[ListEntry]:
    """The entries of several lists as one, newest first."""
    for stored, key in heapq.merge(*(table.listed(name, before, page, index) for name in names), reverse=True):
        position, *facets = stored.split("#")
        yield ListEntry(position, tuple(facets), key)


def facets_match(facets: Sequence[str], wanted: FacetFilter) -> bool:
    """True for an entry with no facets, whose record must then be read."""
    return all(values is None or facet in values for facet, values in zip(facets, wanted, strict=False))
