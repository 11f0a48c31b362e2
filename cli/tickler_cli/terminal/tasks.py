"""Printing tasks."""

import json

from tickler_cli.terminal.screen import Part, Screen, shorten
from tickler_cli.terminal.times import Times
from tickler_client import Run, Task
from tickler_client.types import LastRun

STYLES = {
    "active": "green",
    "succeeded": "green",
    "paused": "yellow",
    "retrying": "yellow",
    "skipped": "yellow",
    "failed": "red",
    "cancelled": "dim",
}
NOTIFY = {"output": "only if there is output", "changes": "only if the result changes", "failures": "only on failure"}


def status(record: Task | Run | LastRun) -> Part:
    return record["status"], STYLES.get(record["status"], "")


def job_text(task: Task) -> str:
    return task[task["kind"]] or ""


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def print_confirmation(screen: Screen, verb: str, task: Task, times: Times) -> None:
    screen.line(
        f"{verb} ",
        (task["id"], "cyan"),
        f" ({task['name']})" if task["name"] else "",
        f', {task["kind"]} "{shorten(job_text(task), 80)}"',
    )
    if task["status"] != "cancelled":
        screen.line(f"{_describe_schedule(task, times)}.", indent=2)
    if task["watch"] and task["status"] != "cancelled":
        screen.line(f"Only when this changes: {_describe_watch(task)}", indent=2)
    if task["nag"] and task["status"] != "cancelled":
        screen.line(f"Repeats every {task['nag']} until you answer.", indent=2)
    if task["paused_until"]:
        screen.line(f"Resumes {times.both(task['paused_until'])}.", indent=2)
    if task["skips"]:
        screen.line(f"Skips {_describe_skips(task, times)}.", indent=2)
    if task["next_run_at"]:
        due = task["next_run_at"]
        screen.line(f"Next run: {times.local(due)} {times.timezone}, {times.relative(due)}.", indent=2)
    if task["kind"] != "reminder" and task["status"] == "active" and not task["skips"]:
        screen.line(f"Working time: {task['working_time']} of a {task['timeout']} timeout.", indent=2)
    if task["note"]:
        screen.line((task["note"], "yellow"), indent=2)


def print_tasks(screen: Screen, tasks: list[Task], times: Times, *, with_sessions: bool = False) -> None:
    """Soonest first, and then those with no next run."""
    rows = [
        [
            *([task["session"]] if with_sessions else []),
            (task["name"] or task["id"], "cyan"),
            _next(task, times),
            shorten(_schedule(task, times)),
            _job(task),
        ]
        for task in sorted(tasks, key=lambda task: (not task["next_run_at"], task["next_run_at"] or ""))
    ]
    screen.table(
        [*(["SESSION"] if with_sessions else []), "TASK", "NEXT RUN", "SCHEDULE", "JOB"],
        rows,
        flexible=["NEXT RUN", "SCHEDULE", "JOB"],
    )
    failing = [
        task["name"] or task["id"] for task in tasks if task["last_run"] and task["last_run"]["status"] == "failed"
    ]
    if failing:
        screen.line((f"The last run failed: {', '.join(failing)}. `tickler runs TASK` says why.", "red"))
    screen.line((f"Times are in {times.timezone}.", "dim"))


def print_task(screen: Screen, task: Task, times: Times) -> None:
    last, offer, reminder = task["last_run"], task["on_fire"], task["kind"] == "reminder"
    screen.facts(
        [
            ("Task", (task["id"], "cyan")),
            ("Name", task["name"]),
            ("Status", status(task)),
            ("Resumes", times.both(task["paused_until"])),
            (task["kind"].capitalize(), job_text(task)),
            ("Folder", task["cwd"]),
            ("Offers", f"{offer['skill']} {compact_json(offer['input'])}" if offer else None),
            ("Watches", _describe_watch(task)),
            ("Ignores", "\n".join(task["watch"]["ignore"]) if task["watch"] else None),
            ("Schedule", task["description"]),
            ("Stored as", f"{task['type']} {task['value']} in {task['timezone']}"),
            ("Next run", times.both(task["next_run_at"])),
            ("Skips", _describe_skips(task, times)),
            ("Last run", last and (f"{last['status']} {times.both(last['ended_at'])}", status(last)[1])),
            ("Error", last["error"] if last else None),
            ("Runs made", f"{task['counted_runs']} of {task['max_runs']}" if task["max_runs"] else None),
            ("If late", "skip it" if task["catch_up"] == "skip" else "run once, for the latest time"),
            *([] if reminder else _run_settings(task)),
            ("Nag", task["nag"] and f"every {task['nag']} until answered"),
            ("Notify", NOTIFY.get(task["notify"])),
            ("Channels", None if task["channels"] is None else ", ".join(task["channels"]) or "the inbox alone"),
            ("Urgent", "pushed in quiet hours too" if task["urgent"] else None),
            ("Memory", f"on: tickler memory {task['name'] or task['id']}" if task["memory"] else None),
            ("Metadata", compact_json(task["metadata"]) if task["metadata"] else None),
            ("Created", times.both(task["created_at"])),
            ("Times in", times.timezone),
        ]
    )


def _describe_watch(task: Task) -> str | None:
    if not (watch := task["watch"]):
        return None
    source = watch["url"] or f"the output of {watch['command']}"
    return f"{source} ({watch['select']})" if watch["select"] else source


def _describe_skips(task: Task, times: Times) -> str:
    return "; ".join(times.span(skip["start"], skip["end"]) for skip in task["skips"])


def _next(task: Task, times: Times) -> Part:
    if task["paused_until"]:
        return f"paused until {times.local(task['paused_until'], exact=False)}", STYLES["paused"]
    if task["next_run_at"]:
        return times.both(task["next_run_at"], exact=False)
    return "under way" if task["status"] == "active" else status(task)


def _schedule(task: Task, times: Times) -> str:
    """A one-shot's time is in the column before."""
    return "Once" if task["type"] == "once" and task["next_run_at"] else _describe_schedule(task, times)


def _describe_schedule(task: Task, times: Times) -> str:
    """It names its zone only if that is not the reader's."""
    description: str = task["description"].removesuffix(f" ({times.timezone})")
    return description[:1].upper() + description[1:]


def _job(task: Task) -> str:
    return shorten(f"{task['kind']}: {job_text(task)}", 80)


def _run_settings(task: Task) -> list[tuple[str, Part | None]]:
    tools, tokens = task["tools"], task["daily_token_limit"]
    return [
        ("If busy", "skip it" if task["overlap"] == "skip" else "run beside the earlier run"),
        ("Timeout", f"{task['timeout']}, of which the {task['kind']} gets {task['working_time']}"),
        ("Each step", f"at most {task['model_timeout']}" if task["kind"] == "prompt" else None),
        ("Retries", str(task["retries"])),
        ("If failing", None if task["auto_pause"] else "never paused"),
        ("Context", task["context"] if task["kind"] == "prompt" else None),
        ("Model", task["model"]),
        ("Tools", None if tools is None else ", ".join(tools) or "none"),
        ("Summary", None if task["summarize"] else "off"),
        ("Tokens", None if tokens is None else f"at most {tokens:,} a day"),
    ]
