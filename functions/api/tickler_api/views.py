"""Tasks, runs and the results of requests, as the API shows them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field

from tickler.actions.task_requests import MessageResult, Result
from tickler.errors import Refusal
from tickler.records.job import JobKind, Notify
from tickler.records.outcome import RunStatus
from tickler.records.run import Run
from tickler.records.step import Step, ToolOutput
from tickler.records.task import Task, TaskStatus
from tickler.schedules import ScheduleType, format_duration
from tickler.text.truncation import cut
from tickler.views.base import View
from tickler.views.signal import SignalView

# Shared among a run's tool calls, so that its page fits a Lambda's answer however many there were.
TOOL_OUTPUT_BYTES = 1_500_000


class OnFireView(View):
    skill: str
    input: dict[str, Any]


class WatchView(View):
    url: str | None
    command: str | None
    select: str | None
    ignore: list[str]


class SkipView(View):
    start: datetime
    end: datetime = Field(description="The first instant that is not skipped.")


class LastRunView(View):
    id: str
    status: RunStatus
    due_at: datetime
    ended_at: datetime
    error: str | None


class TaskView(View):
    id: str
    name: str | None
    status: TaskStatus
    kind: JobKind
    prompt: str | None
    command: str | None
    reminder: str | None
    type: ScheduleType
    value: str
    description: str
    next_run_at: datetime | None = Field(description="The first time that will run, so never a skipped one.")
    paused_until: datetime | None
    skips: list[SkipView]
    fired_at: datetime | None
    last_run: LastRunView | None = Field(description="The run that ended last.")
    timezone: str
    follows_session: bool = Field(description="It named no zone, so `move_tasks` moves it.")
    context: Literal["group", "isolated"]
    start_at: datetime | None
    counts_from: datetime | None = Field(
        description="What an interval or an rrule counts from, if neither `start_at` nor a DTSTART says."
    )
    until: datetime | None
    max_runs: int | None
    counted_runs: int = Field(description="How many runs have counted towards `max_runs`.")
    catch_up: Literal["latest", "skip"]
    overlap: Literal["skip", "allow"]
    timeout: str
    model_timeout: str
    working_time: str = Field(description="What the command, or the model with its tools, gets in each attempt.")
    retries: int
    model: str | None
    tools: list[str] | None
    summarize: bool
    daily_token_limit: int | None
    on_fire: OnFireView | None
    nag: str | None
    urgent: bool
    notify: Notify
    channels: list[str] | None
    watch: WatchView | None
    memory: bool
    metadata: dict[str, Any] | None
    created_at: datetime
    duplicate: bool = Field(description="In answer to a create: the task was there already.")
    note: str | None = Field(description="In answer to a create or an edit: what its maker should know.")

    @classmethod
    def of_result(cls, result: Result) -> Self:
        assert result.task
        return cls.of(result.task, duplicate=result.duplicate, note=result.note)

    @classmethod
    def of(cls, task: Task, *, duplicate: bool = False, note: str | None = None) -> Self:
        job, schedule, last = task.job, task.schedule, task.last_run
        counts = schedule.type in ("interval", "rrule") and not schedule.start_at and "DTSTART" not in schedule.value
        return cls(
            id=task.id,
            name=job.name,
            status=task.status,
            kind=job.kind,
            prompt=job.text if job.kind == "prompt" else None,
            command=job.text if job.kind == "command" else None,
            reminder=job.text if job.kind == "reminder" else None,
            type=schedule.type,
            value=schedule.value,
            description=task.description,
            next_run_at=task.next_run_at,
            paused_until=task.paused_until,
            skips=[SkipView(start=span.start, end=span.end) for span in task.skips],
            fired_at=task.fired_at,
            last_run=last
            and LastRunView(
                id=last.run_id, status=last.status, due_at=last.due_at, ended_at=last.ended_at, error=last.error
            ),
            timezone=schedule.timezone,
            follows_session=not schedule.zone_named,
            context=job.context,
            start_at=schedule.start_at,
            counts_from=schedule.anchor if counts else None,
            until=schedule.until,
            max_runs=schedule.max_runs,
            counted_runs=task.counted_runs,
            catch_up=task.catch_up,
            overlap=task.overlap,
            timeout=format_duration(job.timeout),
            model_timeout=format_duration(job.model_limit),
            working_time=format_duration(job.working_time),
            retries=job.retries,
            model=job.model,
            tools=None if job.tools is None else list(job.tools),
            summarize=job.summarize,
            daily_token_limit=job.daily_token_limit,
            on_fire=job.call and OnFireView(skill=job.call.skill, input=job.call.input),
            nag=format_duration(job.nag) if job.nag else None,
            urgent=job.urgent,
            notify=job.notify,
            channels=None if job.channels is None else list(job.channels),
            watch=job.watch and WatchView(**vars(job.watch)),
            memory=job.memory,
            metadata=job.metadata,
            created_at=task.created_at,
            duplicate=duplicate,
            note=note,
        )


class AttemptView(View):
    started_at: datetime
    ended_at: datetime | None
    error: str | None


class UsageView(View):
    input_tokens: int
    output_tokens: int
    cost_usd: float | None = Field(description="An estimate from list prices. Null if the model's price is unknown.")


class RunView(View):
    id: str
    task_id: str | None
    kind: JobKind
    due_at: datetime
    status: RunStatus
    missed: int
    attempts: list[AttemptView]
    output: str | None
    summary: str | None
    error: str | None
    usage: UsageView
    ended_at: datetime | None
    skill: str | None
    input: dict[str, Any] | None
    approved_by: str | None

    @classmethod
    def of(cls, run: Run, **more: Any) -> Self:
        call = run.job.call if run.job.kind == "skill" else None
        return cls(
            id=run.id,
            task_id=run.task_id,
            kind=run.job.kind,
            due_at=run.due_at,
            status=run.status,
            missed=run.missed,
            attempts=[AttemptView(**vars(attempt)) for attempt in run.attempts],
            output=run.output,
            summary=run.summary,
            error=run.previous_error if run.status == "retrying" else run.error,
            usage=UsageView(**vars(run.usage)),
            ended_at=run.ended_at,
            skill=call and call.skill,
            input=call and call.input,
            approved_by=run.approved_by,
            **more,
        )


class ToolCallView(View):
    attempt: int
    at: datetime
    name: str
    input: dict[str, Any] | None
    output: str
    failed: bool


class RunDetailView(RunView):
    tool_calls: list[ToolCallView]
    signals: list[SignalView] = Field(description="Those that told of it, with their deliveries.")

    @classmethod
    def with_steps(cls, run: Run, steps: Sequence[Step], signals: list[SignalView]) -> Self:
        made = [(step, step.content) for step in steps if isinstance(step.content, ToolOutput)]
        tool_calls = [
            ToolCallView(
                attempt=step.attempt,
                at=step.at,
                name=done.call.tool,
                input=done.call.input,
                output=cut(done.text, TOOL_OUTPUT_BYTES // len(made)),
                failed=done.failed,
            )
            for step, done in made
        ]
        return cls.of(run, tool_calls=tool_calls, signals=signals)


class ErrorView(View):
    code: str
    detail: str
    candidates: list[str] | None = Field(None, description="For `ambiguous`: each reading, as a phrase to send back.")
    phrase: str | None = Field(None, description="For `ambiguous`: the words that a candidate takes the place of.")

    @classmethod
    def of(cls, refusal: Refusal) -> Self:
        return cls(code=refusal.code, detail=refusal.detail, **refusal.extra)


class ResultView(View):
    ok: bool
    action: str | None
    task: TaskView | None = Field(None, exclude_if=lambda value: value is None)
    tasks: list[TaskView] | None = Field(None, exclude_if=lambda value: value is None)
    run: RunView | None = Field(None, exclude_if=lambda value: value is None)
    error: ErrorView | None = Field(None, exclude_if=lambda value: value is None)

    @classmethod
    def of(cls, result: Result) -> Self:
        error = result.error
        return cls(
            ok=error is None,
            action=result.action,
            task=result.task and TaskView.of_result(result),
            tasks=None if result.tasks is None else [TaskView.of(task) for task in result.tasks],
            run=result.run and RunView.of(result.run),
            error=error and ErrorView.of(error),
        )


class AnswerView(View):
    text: str
    results: list[ResultView]

    @classmethod
    def of(cls, answer: MessageResult) -> Self:
        return cls(text=answer.text, results=[ResultView.of(result) for result in answer.results])
