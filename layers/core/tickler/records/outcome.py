"""What a task learns of a run that has ended."""

from datetime import datetime
from typing import Literal

import msgspec

RunStatus = Literal["queued", "running", "retrying", "succeeded", "failed", "skipped", "cancelled"]
"""`queued` waits for its first attempt and `retrying` for a later one. The last four are final."""

Shortened = Literal["summary", "excerpt", "cut_off"]
"""How a delivered result falls short of the whole."""

TaskAction = Literal["pause", "cancel"]


class Outcome(msgspec.Struct, frozen=True, kw_only=True):
    run_id: str
    number: int
    status: RunStatus
    due_at: datetime
    ended_at: datetime
    error: str | None
    counted: bool
    """Whether it was counted towards `max_runs` when it was claimed."""
    task_action: TaskAction | None = msgspec.field(name="then")
    """What the run's output asked for its own task."""
