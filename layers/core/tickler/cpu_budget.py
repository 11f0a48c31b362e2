"""A limit on the CPU time of work whose cost cannot be told from its size, such as checking an input against a schema.

All such work in one request shares a budget, so that repeating it in many blocks does not multiply the cost.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from tickler import limits
from tickler.errors import Invalid


class OverBudget(Exception):
    """Metered work was stopped part-way."""


@dataclass
class _Budget:
    seconds: float


_shared: ContextVar[_Budget | None] = ContextVar("shared_budget", default=None)
_ends_at: ContextVar[float | None] = ContextVar("budget_ends_at", default=None)


@contextmanager
def shared_budget() -> Iterator[None]:
    """Everything that is `metered` inside this draws on one budget."""
    token = _shared.set(_shared.get() or _Budget(limits.CPU_SECONDS))
    try:
        yield
    finally:
        _shared.reset(token)


@contextmanager
def metered() -> Iterator[None]:
    """Charge this thread's CPU time to the shared budget, or else to one of its own. This alone stops nothing."""
    if _ends_at.get() is not None:
        yield
        return
    budget = _shared.get() or _Budget(limits.CPU_SECONDS)
    ends_at = time.thread_time() + budget.seconds
    token = _ends_at.set(ends_at)
    try:
        yield
    finally:
        _ends_at.reset(token)
        budget.seconds = ends_at - time.thread_time()


def is_budget_spent() -> bool:
    budget = _shared.get()
    return budget is not None and budget.seconds <= 0


def require_budget() -> None:
    """Call this between a request's parts, where stopping leaves nothing half done."""
    if is_budget_spent():
        spent = f"The request has used its limit of {limits.CPU_SECONDS:g} s of CPU time on rules and schemas"
        raise Invalid("too_costly", f"{spent}, so this was not done. Send it in another request.")


def seconds_left() -> float:
    """Raises `OverBudget` if there are none. Outside `metered` it is a whole budget."""
    ends_at = _ends_at.get()
    left = limits.CPU_SECONDS if ends_at is None else ends_at - time.thread_time()
    if left <= 0:
        raise OverBudget
    return left
