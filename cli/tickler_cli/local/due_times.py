"""A priority queue of keys by due time, in which a key's time can be changed."""

import heapq
from collections.abc import Hashable
from itertools import count
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class DueTimes(Generic[K]):
    def __init__(self) -> None:
        self._times: dict[K, float] = {}
        self._heap: list[tuple[float, int, K]] = []
        self._order = count()

    def set(self, key: K, at: float | None) -> None:
        """None removes the key."""
        if at is None:
            self._times.pop(key, None)
        elif self._times.get(key) != at:
            self._times[key] = at
            heapq.heappush(self._heap, (at, next(self._order), key))

    def earliest(self) -> float | None:
        while self._heap and self._times.get(self._heap[0][2]) != self._heap[0][0]:
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else None

    def is_due(self, now: float) -> bool:
        return (earliest := self.earliest()) is not None and earliest <= now

    def take(self, now: float, most: int | None = None) -> list[K]:
        """Remove and return the keys that are due, earliest first."""
        taken: list[K] = []
        while len(taken) != most and self.is_due(now):
            taken.append(heapq.heappop(self._heap)[2])
            del self._times[taken[-1]]
        return taken
