"""The options of `add` and `edit`, which are the fields of the API under the same names."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

import typer

from tickler_cli.client.errors import usage_error
from tickler_cli.commands.arguments import parse_json_object, split_list
from tickler_client import Json
from tickler_client.types import Watch

WATCH_FIELDS = {"watch": "url", "watch_command": "command", "watch_select": "select", "watch_ignore": "ignore"}


def _option(panel: str, metavar: str | None, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


@dataclass
class ScheduleOptions:
    type: Annotated[
        Literal["once", "interval", "cron", "rrule"] | None,
        _option("Schedule", "TYPE", "With --value, in place of a phrase: once, interval, cron or rrule.", "--type"),
    ] = None
    value: Annotated[
        str | None, _option("Schedule", "TEXT", "An ISO 8601 time, a duration, a cron expression or an RRULE.")
    ] = None
    timezone: Annotated[str | None, _option("Schedule", "ZONE", "An IANA zone. The session's by default.")] = None
    start_at: Annotated[str | None, _option("Schedule", "TIME", "Not before this ISO 8601 time.")] = None
    until: Annotated[str | None, _option("Schedule", "TIME", "Not after this ISO 8601 time.")] = None
    max_runs: Annotated[int | None, _option("Schedule", "N", "End after this many runs.")] = None

    def fields(self) -> Json:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass
class TaskOptions(ScheduleOptions):
    reminder: Annotated[
        str | None, _option("Job", "TEXT", "Text to deliver word for word.", "--reminder", "--remind", "-r")
    ] = None
    prompt: Annotated[str | None, _option("Job", "TEXT", "Work for the model.", "--prompt", "-p")] = None
    command: Annotated[str | None, _option("Job", "TEXT", "A shell command.", "--command", "-c")] = None
    cwd: Annotated[str | None, _option("Job", "DIR", "For a command: its folder, inside the workspace.")] = None
    name: Annotated[
        str | None, _option("Job", "NAME", "Such as morning-digest. It works wherever the id does.", "--name")
    ] = None
    metadata: Annotated[str | None, _option("Job", "JSON", "An object that the task and its signals carry.")] = None
    memory: Annotated[bool | None, _option("Job", None, "Give a prompt its last result, and notes of its own.")] = None
    on_fire: Annotated[str | None, _option("Job", "SKILL", 'With a reminder, offer "Do it", which calls this.')] = None
    input: Annotated[str | None, _option("Job", "JSON", "The input for the --on-fire skill.")] = None
    watch: Annotated[str | None, _option("Watch", "URL", "Run only when this page, feed or JSON has changed.")] = None
    watch_command: Annotated[
        str | None, _option("Watch", "TEXT", "Run only when this command's output has changed.")
    ] = None
    watch_select: Annotated[
        str | None, _option("Watch", "TEXT", "The part that counts: a CSS selector, or JMESPath.")
    ] = None
    watch_ignore: Annotated[
        list[str] | None, _option("Watch", "PATTERN", "Lines that do not count, such as 'Updated *'. Repeatable.")
    ] = None
    notify: Annotated[
        Literal["always", "output", "changes", "failures"] | None,
        _option("Delivery", "WHEN", "always, or only on output, changes or failures."),
    ] = None
    channels: Annotated[
        list[str] | None,
        _option("Delivery", "NAME", 'The only channels to use. Repeatable. "" for none.', "--channel", "--channels"),
    ] = None
    nag: Annotated[
        str | None, _option("Delivery", "DURATION", "Repeat a reminder this often until it is answered.")
    ] = None
    urgent: Annotated[bool | None, _option("Delivery", None, "Push it in quiet hours too.")] = None
    context: Annotated[
        Literal["group", "isolated"] | None,
        _option("Runs", "KIND", "group gives a prompt the session's history; isolated does not."),
    ] = None
    catch_up: Annotated[
        Literal["latest", "skip"] | None,
        _option("Runs", "RULE", "latest runs once for times missed; skip drops a run over 5 minutes late."),
    ] = None
    overlap: Annotated[
        Literal["skip", "allow"] | None, _option("Runs", "RULE", "skip or allow a run while another is unfinished.")
    ] = None
    timeout: Annotated[str | None, _option("Runs", "DURATION", "For each attempt: 30m by default, at most 1h.")] = None
    model_timeout: Annotated[str | None, _option("Runs", "DURATION", "For each model step: 15m by default.")] = None
    retries: Annotated[int | None, _option("Runs", "N", "Further attempts after a failure: 0 to 3.")] = None
    auto_pause: Annotated[bool | None, _option("Runs", None, "Whether five failed runs in a row pause it.")] = None
    model: Annotated[str | None, _option("Runs", "ID", "Another model of the same provider, or external.")] = None
    tools: Annotated[str | None, _option("Runs", "A,B", 'The only tools that a prompt may use. "" for none.')] = None
    summarize: Annotated[bool | None, _option("Runs", None, "Whether long output gets a summary.")] = None
    daily_token_limit: Annotated[int | None, _option("Runs", "N", "The tokens that it may use in a day.")] = None

    def fields(self) -> Json:
        fields = super().fields()
        skill_input = parse_json_object(fields.pop("input", "{}"), "--input")
        if self.on_fire is not None:
            fields["on_fire"] = {"skill": self.on_fire, "input": skill_input}
        elif self.input is not None:
            raise usage_error("--input is for a skill, so it needs --on-fire SKILL too.")
        if self.tools is not None:
            fields["tools"] = split_list([self.tools])
        if self.channels is not None:
            fields["channels"] = split_list(self.channels)
        if self.metadata is not None:
            fields["metadata"] = parse_json_object(self.metadata, "--metadata")
        if watch := {field: fields.pop(option) for option, field in WATCH_FIELDS.items() if option in fields}:
            fields["watch"] = watch
        return fields


def schedule_fields(when: str | None, options: ScheduleOptions) -> Json:
    """With a whole schedule, given in one way."""
    if (when is None) == (options.type is None) or (options.type is None) != (options.value is None):
        raise usage_error('Say when: either a phrase such as "weekdays at 9am", or both --type and --value.')
    return options.fields() | ({} if when is None else {"when": when})


def reset_fields(options: list[str]) -> Json:
    """Return the nulls that put these options back to their defaults."""
    names = [option.lstrip("-").replace("-", "_") for option in split_list(options)]
    fields: Json = {"channels" if name == "channel" else name: None for name in names}
    parts = {WATCH_FIELDS[name]: fields.pop(name) for name in ("watch_select", "watch_ignore") if name in fields}
    if "watch_command" in fields:
        fields["watch"] = fields.pop("watch_command")
    return ({"watch": parts} if parts else {}) | fields


def merge_watch(stored: Watch | None, changes: Json) -> Json:
    """The API replaces a watch whole, but an edit on the command line names only what changes."""
    kept = dict(stored or {})
    if changes.keys() & {"url", "command"}:
        kept |= {"url": None, "command": None}
    watch = {name: value for name, value in (kept | changes).items() if value}
    if not watch.keys() & {"url", "command"}:
        raise usage_error("Say what to watch, with --watch URL or --watch-command TEXT.")
    return watch
