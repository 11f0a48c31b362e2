"""The fields of tasks, sessions and skills, as callers write them."""

import json
import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from tickler import limits
from tickler.records.job import Notify
from tickler.records.task import TASK_ID
from tickler.requests.validation import Fields


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _one_word(text: str) -> str:
    if not text.isprintable() or " " in text:
        raise ValueError("must be a model's id, with no spaces")
    return text


def _at_most(limit: int) -> AfterValidator:
    def check(value: dict[str, Any]) -> dict[str, Any]:
        if len(json.dumps(value, ensure_ascii=False).encode()) > limit:
            raise ValueError(f"is over the limit of {limit:,} bytes")
        return value

    return AfterValidator(check)


def _task_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]{1,64}", name):
        raise ValueError("must be 1 to 64 lower-case letters, digits or hyphens, such as morning-digest")
    if TASK_ID.fullmatch(name):
        raise ValueError("must not look like a task's id")
    return name


def _workspace_folder(text: str) -> str:
    path = PurePosixPath(text)
    if path.is_absolute() or text.startswith("~") or ".." in path.parts or not text.isprintable():
        raise ValueError('must be a folder inside the workspace, written relative to it and without "..", such as site')
    return str(path)


NotBlank = Annotated[str, Field(min_length=1), AfterValidator(_not_blank)]
JobText = Annotated[str, Field(min_length=1, max_length=limits.JOB_CHARACTERS), AfterValidator(_not_blank)]
Title = Annotated[str, Field(min_length=1, max_length=limits.TITLE_CHARACTERS), AfterValidator(_not_blank)]
When = Annotated[str, Field(max_length=limits.WHEN_CHARACTERS)]
Short = Annotated[str, Field(min_length=1, max_length=256)]
SkillInput = Annotated[dict[str, Any], _at_most(limits.SKILL_INPUT_BYTES)]
Metadata = Annotated[dict[str, Any], _at_most(limits.METADATA_BYTES)]
TaskName = Annotated[str, AfterValidator(_task_name)]
Folder = Annotated[Short, AfterValidator(_not_blank), AfterValidator(_workspace_folder)]
Model = Annotated[Short, AfterValidator(_one_word)]
TokenLimit = Annotated[int, Field(ge=0, le=10**12)]


class OnFire(Fields):
    skill: Short = Field(description='The skill that "Do it" calls.')
    input: SkillInput = Field(default_factory=dict, description="The skill's input.")


class WatchFields(Fields):
    url: NotBlank | None = Field(None, description="A page, a feed or JSON.")
    command: JobText | None = Field(None, description="In place of `url`: a shell command, whose output is read.")
    select: When | None = Field(None, description="A CSS selector for HTML, or JMESPath for JSON.")
    ignore: list[Short] | None = Field(
        None, max_length=50, description="Wildcard patterns for lines that do not count."
    )


class ScheduleFields(Fields):
    when: str | None = Field(
        None,
        max_length=limits.VALUE_CHARACTERS,
        description='Plain English, such as "tomorrow 9am" or "weekdays at 8:30am".',
    )
    type: Literal["once", "interval", "cron", "rrule"] | None = Field(
        None, description="With `value`, in place of `when`."
    )
    value: str | None = Field(
        None,
        max_length=limits.VALUE_CHARACTERS,
        description="A local ISO 8601 time, a duration, a cron expression or an RRULE.",
    )
    timezone: Short | None = Field(None, description="An IANA zone. The session's by default.")
    start_at: Short | None = Field(None, description="ISO 8601. A recurring task does not run before this.")
    until: Short | None = Field(None, description="ISO 8601. A recurring task does not run after this.")
    max_runs: int | None = Field(None, ge=1, le=10**9, description="A recurring task ends after this many runs.")


class TaskFields(ScheduleFields):
    """The body of a create or an edit. In an edit, `null` puts an option back to its default."""

    prompt: JobText | None = Field(None, description="Work for a model. It must make sense on its own.")
    command: JobText | None = Field(None, description="A shell command.")
    reminder: JobText | None = Field(None, description="Text delivered word for word, with no model.")
    context: Literal["group", "isolated"] | None = Field(None, description="`group` adds the session's history.")
    catch_up: Literal["latest", "skip"] | None = Field(None, description="`skip` drops a run over 5 minutes late.")
    overlap: Literal["skip", "allow"] | None = Field(None, description="`allow` lets runs of the task overlap.")
    timeout: Short | None = Field(None, description="For each attempt: 30m by default, at most 1h.")
    model_timeout: Short | None = Field(None, description="For each model step: 15m, or half of `timeout` if less.")
    retries: int | None = Field(None, ge=0, le=3, description="Further attempts after a failure: 3 by default.")
    auto_pause: bool | None = Field(None, description="`false` keeps it running after five failed runs in a row.")
    model: Model | None = Field(None, description="Another model of the same provider, or `external`.")
    tools: list[Short] | None = Field(None, max_length=100, description="The only tools that a prompt may use.")
    summarize: bool | None = Field(None, description="`false` turns off the summary of long output.")
    daily_token_limit: TokenLimit | None = Field(None, description="Tokens that the task may use in a local day.")
    on_fire: OnFire | None = Field(None, description='For a reminder: offer "Do it", which calls a skill.')
    name: TaskName | None = Field(None, description="Such as `morning-digest`. Accepted wherever the task's id is.")
    metadata: Metadata | None = Field(None, description="Any JSON object, returned on the task and its signals.")
    move: When | None = Field(None, description='In an edit: change only this part of the time, such as "8am".')
    nag: Short | None = Field(None, description="For a reminder: raise it again this often until it is answered.")
    urgent: bool | None = Field(None, description="Push its signals in quiet hours too.")
    notify: Notify | None = Field(None, description="Tell the user always, or only of output, changes or failures.")
    channels: list[Short] | None = Field(None, max_length=2 * limits.CHANNELS, description="The only channels to use.")
    watch: WatchFields | None = Field(None, description="Run only when this source has changed.")
    memory: bool | None = Field(None, description="For a prompt: give each run the last result, and its own notes.")
    cwd: Folder | None = Field(None, description="For a command: its folder, relative to the workspace.")


class PauseFields(Fields):
    until: When | None = Field(None, description='Resume by itself then, such as "Monday". A day means its start.')


class SkipFields(Fields):
    when: When | None = Field(None, description='Skip every time on this day, such as "tomorrow", not just the next.')


class RunFields(Fields):
    input: str | None = Field(
        None,
        max_length=limits.INPUT_CHARACTERS,
        description="For this run alone: material for a prompt, or a command's TICKLER_INPUT.",
    )


class SessionFields(Fields):
    timezone: Short | None = Field(None, description="An IANA zone.")
    move_tasks: bool | None = Field(None, description="Have tasks that named no zone follow the session's.")
    model: Model | None = Field(None, description="Another model of the same provider, or `external`.")
    daily_token_limit: TokenLimit | None = Field(None, description="For a local day. Only `admin` raises it.")
    quiet_hours: Short | None = Field(None, description='Such as "22:00-07:00": pushes to people wait until the end.')


class SkillFields(Fields):
    description: str = Field(min_length=1, max_length=1_000, description="What it does, for people and models.")
    url: str = Field(max_length=2_000, description="Receives a signed POST for each call.")
    input_schema: SkillInput | None = Field(None, description="A JSON Schema for an object.")
    policy: Literal["allow", "ask"] | None = Field(None, description="`ask`, the default, needs approval.")


class SignalRaiseInput(Fields):
    title: Title
    text: str | None = Field(None, max_length=limits.JOB_CHARACTERS)


class ScheduleCreateInput(Fields):
    when: When
    title: Title
    action: SkillInput | None = Field(None, description="`{skill, input}` to offer, or any other data to carry.")
