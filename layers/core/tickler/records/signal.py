"""Something for the user to see or answer."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from tickler import limits
from tickler.errors import Conflict, Invalid
from tickler.records.channel import Route
from tickler.records.grant import Grant
from tickler.records.ids import derived_id
from tickler.records.job import SkillCall
from tickler.records.record import Key, Record, SessionRef

SignalKind = Literal["reminder", "result", "failure", "notice", "reply", "prompt.due", "schedule.fire", "approval"]
"""docs/channels.md explains each."""

SignalStatus = Literal["open", "done", "dismissed"]
Answer = Literal["do_it", "not_now", "done"]


def signal_id(session_ref: SessionRef, *causes: object) -> str:
    """Unique across sessions too, since it is the `webhook-id` that a tenant's receiver sees."""
    return derived_id("signal", session_ref.partition, *causes, length=16)


@dataclass(frozen=True, kw_only=True)
class Signal(Record):
    session_ref: SessionRef
    id: str
    kind: SignalKind
    text: str
    task_id: str | None = None
    run_id: str | None = None
    due_at: datetime
    fired_at: datetime
    title: str | None = None
    call: SkillCall | None = None
    """What "Do it" calls."""
    data: dict[str, Any] | None = None
    context: str | None = None
    previous_error: str | None = None
    about_channel: bool = False
    """It tells of a channel's failure or tests one, so failing to deliver it raises no further notice."""

    status: SignalStatus = "open"
    answered_at: datetime | None = None
    answered_by: str | None = None
    """The request that answered it."""
    approved_by: Grant | None = None
    snoozed_until: datetime | None = None
    parked: bool = False
    """It was due to repeat in a closed session, and waits for that to open."""
    routes: tuple[Route, ...] = ()
    """The channels that it goes to."""
    deliveries_pending: bool = False
    """Its deliveries may not exist yet."""
    run_pending: bool = False
    """It was approved, and its skill's run may not exist yet."""
    snooze_pending: bool = False

    @property
    def key(self) -> Key:
        return self.session_ref.key("signal", self.id)

    @property
    def listed_in(self) -> str:
        return self.session_ref.list_name("signals")

    @property
    def wake_at(self) -> datetime | None:
        if self.deliveries_pending or self.run_pending:
            return self.written_at
        return self.snoozed_until if self.snooze_pending and not self.parked else None

    @property
    def expires_at(self) -> datetime | None:
        awaits_answer = self.call is not None and self.status == "open"
        return None if awaits_answer or self.wake_at or self.snooze_pending else self.written_at + limits.RETENTION

    @property
    def skill_run_id(self) -> str:
        return derived_id("run", self.id)

    def record_answer(
        self, answer: Answer, grant: Grant, request_id: str, snoozed_until: datetime | None, now: datetime
    ) -> "Signal":
        """The conditional write is the only lock: of answers that race, one finds the signal open."""
        if answer == "do_it" and self.call is None:
            raise Invalid("invalid_answer", f'answer: a {self.kind} signal has nothing to do. Answer "done".')
        if self.answered_by == request_id or (self.status == "done" and answer == "done"):
            return self
        if self.status != "open":
            raise Conflict("already_answered", f"{self.id} has already been answered, and is {self.status}.")
        signal = replace(self, status="done", answered_at=now, answered_by=request_id)
        if answer == "do_it":
            return replace(signal, approved_by=grant, run_pending=True)
        if answer == "not_now":
            return replace(signal, status="dismissed", snoozed_until=snoozed_until, snooze_pending=bool(snoozed_until))
        return signal

    def is_dropped_by_cancel(self, at: datetime | None) -> bool:
        """Cancelling a task ends its snoozed reminders. A result stands, and so does a snooze asked for afterwards."""
        later = at is not None and self.answered_at is not None and at >= self.answered_at
        return later and self.kind in ("reminder", "schedule.fire")

    def repeat_after_snooze(self, now: datetime) -> "Signal":
        """The signal that a snooze raises. It has an id of its own, since inbox readers skip ids they have seen."""
        return replace(
            self,
            version=0,
            position="",
            id=signal_id(self.session_ref, self.id, "snooze"),
            due_at=self.snoozed_until or now,
            fired_at=now,
            status="open",
            answered_at=None,
            answered_by=None,
            snoozed_until=None,
            snooze_pending=False,
        )
