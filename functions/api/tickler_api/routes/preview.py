"""How a time or a sentence would be read. Nothing is stored."""

from datetime import datetime
from typing import Self

from pydantic import Field

from tickler import limits
from tickler.drafts.job import new_job
from tickler.drafts.schedule import new_schedule
from tickler.language.description import describe
from tickler.records.job import JobKind
from tickler.requests import Create, ScheduleFields, Short, Update
from tickler.schedules import Schedule, ScheduleType, find_zone, parse_instant, upcoming
from tickler.views.base import View
from tickler_api.routes.conversation import MessageFields
from tickler_api.routing import ApiCall, S, route

COUNT = 5


class PreviewFields(ScheduleFields):
    now: Short | None = Field(None, description="ISO 8601. Read it as if this were the time.")
    count: int | None = Field(None, ge=1, le=limits.PAGE, description=f"How many times to list: {COUNT} by default.")


class PreviewView(View):
    type: ScheduleType
    value: str
    timezone: str
    description: str
    next: list[datetime]

    @classmethod
    def of(cls, schedule: Schedule, now: datetime, count: int = COUNT) -> Self:
        return cls(
            type=schedule.type,
            value=schedule.value,
            timezone=schedule.timezone,
            description=describe(schedule),
            next=upcoming(schedule, now, count),
        )


class ReadingView(View):
    action: str | None = Field(description="Null if the text would be a chat turn.")
    task_id: str | None = None
    kind: JobKind | None = None
    job: str | None = None
    schedule: PreviewView | None = None


@route("POST", "/v1/preview")
def preview(call: ApiCall, body: PreviewFields) -> PreviewView:
    """Read a schedule, and list its next times."""
    timezone = body.timezone or call.services.settings.timezone
    now = call.request.received_at if body.now is None else parse_instant(body.now, find_zone(timezone), field="now")
    return PreviewView.of(new_schedule(body, timezone, now), now, body.count or COUNT)


@route("POST", f"{S}/messages/preview")
def preview_message(call: ApiCall, body: MessageFields) -> ReadingView:
    """Say what a sentence would do if it were sent to /messages."""
    from tickler.language.sentences import read_sentence  # the grammar is slow to load, and most requests need none

    timezone, now = call.caller(body.timezone).session.timezone, call.request.received_at
    request = read_sentence(body.text, timezone=timezone, now=now)
    if isinstance(request, Create):
        job, schedule = new_job(request.fields), new_schedule(request.fields, timezone, now)
        return ReadingView(action=request.action, kind=job.kind, job=job.text, schedule=PreviewView.of(schedule, now))
    moved = new_schedule(request.fields, timezone, now) if isinstance(request, Update) and request.fields.when else None
    return ReadingView(
        action=request and request.action,
        task_id=getattr(request, "task_id", None),
        schedule=moved and PreviewView.of(moved, now),
    )
