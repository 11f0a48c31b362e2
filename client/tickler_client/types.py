"""The API's objects as typed dictionaries. Times are ISO 8601 strings. openapi.json describes each field."""

from typing import Any, Literal, NotRequired, TypedDict, final

Json = dict[str, Any]
RunStatus = Literal["queued", "running", "retrying", "succeeded", "failed", "skipped", "cancelled"]


class LastRun(TypedDict):
    id: str
    status: RunStatus
    due_at: str
    ended_at: str
    error: str | None


class OnFire(TypedDict):
    skill: str
    input: Json


class Watch(TypedDict):
    url: str | None
    command: str | None
    select: str | None
    ignore: list[str]


class Skip(TypedDict):
    start: str
    end: str


class Task(TypedDict):
    id: str
    session: str
    name: str | None
    status: Literal["active", "paused", "fired", "ended", "cancelled"]
    kind: Literal["prompt", "command", "reminder"]
    prompt: str | None
    command: str | None
    reminder: str | None
    cwd: str | None
    type: Literal["once", "interval", "cron", "rrule"]
    value: str
    description: str
    next_run_at: str | None
    paused_until: str | None
    skips: list[Skip]
    fired_at: str | None
    last_run: LastRun | None
    timezone: str
    follows_session: bool
    context: Literal["group", "isolated"]
    start_at: str | None
    counts_from: str | None
    until: str | None
    max_runs: int | None
    counted_runs: int
    catch_up: Literal["latest", "skip"]
    overlap: Literal["skip", "allow"]
    timeout: str
    model_timeout: str
    working_time: str
    retries: int
    auto_pause: bool
    model: str | None
    tools: list[str] | None
    summarize: bool
    daily_token_limit: int | None
    on_fire: OnFire | None
    nag: str | None
    urgent: bool
    notify: Literal["always", "output", "changes", "failures"]
    channels: list[str] | None
    watch: Watch | None
    memory: bool
    metadata: Json | None
    created_at: str
    duplicate: bool
    note: str | None


class OnFireFields(TypedDict, total=False):
    skill: str
    input: Json


class WatchFields(TypedDict, total=False):
    url: str | None
    command: str | None
    select: str | None
    ignore: list[str] | None


class TaskFields(TypedDict, total=False):
    when: str | None
    type: Literal["once", "interval", "cron", "rrule"] | None
    value: str | None
    timezone: str | None
    start_at: str | None
    until: str | None
    max_runs: int | None
    prompt: str | None
    command: str | None
    reminder: str | None
    cwd: str | None
    context: Literal["group", "isolated"] | None
    catch_up: Literal["latest", "skip"] | None
    overlap: Literal["skip", "allow"] | None
    timeout: str | None
    model_timeout: str | None
    retries: int | None
    auto_pause: bool | None
    model: str | None
    tools: list[str] | None
    summarize: bool | None
    daily_token_limit: int | None
    on_fire: OnFireFields | None
    name: str | None
    metadata: Json | None
    move: str | None
    nag: str | None
    urgent: bool | None
    notify: Literal["always", "output", "changes", "failures"] | None
    channels: list[str] | None
    watch: WatchFields | None
    memory: bool | None
    expect: str | None


class Choice(TypedDict):
    id: Literal["do_it", "not_now"]
    label: str


class Delivery(TypedDict):
    channel: str
    scope: Literal["session", "tenant"]
    status: Literal["pending", "delivered", "failed", "superseded"]
    attempts: int
    error: str | None


class ChannelName(TypedDict):
    name: str
    scope: Literal["session", "tenant"]


class Signal(TypedDict):
    id: str
    session: str
    kind: Literal["reminder", "result", "failure", "notice", "reply", "prompt.due", "schedule.fire", "approval"]
    text: str
    format: Literal["text", "markdown"]
    shortened: Literal["summary", "excerpt", "cut_off"] | None
    note: str | None
    title: str | None
    task_id: str | None
    task_name: str | None
    metadata: Json | None
    run_id: str | None
    due_at: str
    fired_at: str
    late: bool
    missed: int
    status: Literal["open", "done", "dismissed"]
    choices: list[Choice]
    skill: str | None
    input: Json | None
    data: Json | None
    context: str | None
    previous_error: str | None
    snoozed_until: str | None
    nag_at: str | None
    failed_channel: ChannelName | None
    skill_run_id: str | None
    deliveries: list[Delivery]


class Attempt(TypedDict):
    started_at: str
    ended_at: str | None
    error: str | None


class Usage(TypedDict):
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


class DailyUsage(Usage):
    day: str
    session: str


class Memory(TypedDict):
    notes: str | None
    last_result: str | None


class Run(TypedDict):
    id: str
    session: str
    task_id: str | None
    task_name: str | None
    label: str
    kind: Literal["prompt", "command", "reminder", "chat", "skill"]
    due_at: str
    status: RunStatus
    missed: int
    attempts: list[Attempt]
    output: str | None
    summary: str | None
    error: str | None
    unchanged: bool
    difference: str | None
    usage: Usage
    ended_at: str | None
    skill: str | None
    input: Json | None
    approved_by: str | None


class ToolCall(TypedDict):
    attempt: int
    at: str
    name: str
    input: Json | None
    output: str
    failed: bool


class RunDetail(Run):
    tool_calls: list[ToolCall]
    signals: list[Signal]


class AnswerChoice(TypedDict):
    """One answer to a question. Send its `text` as the next message."""

    label: str
    text: str


class ResultError(TypedDict):
    code: str
    detail: str
    candidates: list[str] | None
    phrase: str | None
    choices: NotRequired[list[AnswerChoice]]


class ActionResult(TypedDict):
    ok: bool
    action: str | None
    task: NotRequired[Task]
    tasks: NotRequired[list[Task]]
    run: NotRequired[Run]
    signal_ids: NotRequired[list[str]]
    error: NotRequired[ResultError]


@final
class Answer(TypedDict):
    text: str
    results: list[ActionResult]
    choices: NotRequired[list[AnswerChoice]]
    can_undo: NotRequired[bool]


@final
class ChatTurn(TypedDict):
    run_id: str


class SessionSettings(TypedDict):
    id: str
    timezone: str
    quiet_hours: str | None
    model: str | None
    daily_token_limit: int
    open: bool
    closes_at: str | None
    live_tasks: int
    created_at: str


class SessionFields(TypedDict, total=False):
    timezone: str | None
    move_tasks: bool | None
    model: str | None
    daily_token_limit: int | None
    quiet_hours: str | None
