"""What `tickler worker` and a session know of each other: the attempts on offer, and that a worker is polling."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tickler.records.record import Key, Record, SessionRef

WORKER_REMEMBERED_FOR = timedelta(days=1)


@dataclass(frozen=True, kw_only=True)
class Offer(Record):
    """Points at an attempt that awaits the user's own agent, so that one query finds them all. The run decides."""

    session_ref: SessionRef
    run_id: str
    attempt: int
    due_at: datetime
    deadline: datetime

    @property
    def key(self) -> Key:
        return self.session_ref.key("offer", int(self.due_at.timestamp()), self.run_id, self.attempt)

    @property
    def expires_at(self) -> datetime:
        return self.deadline


@dataclass(frozen=True, kw_only=True)
class WorkerPresence(Record):
    """A worker has polled the session lately."""

    session_ref: SessionRef

    @property
    def key(self) -> Key:
        return self.session_ref.key("presence")

    @property
    def expires_at(self) -> datetime:
        return self.written_at + WORKER_REMEMBERED_FOR
