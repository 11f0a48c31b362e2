"""Printing tasks and runs."""

import json
from datetime import datetime

from tickler.schedules import format_duration
from tickler_cli.terminal.screen import Part, Screen, shorten
from tickler_cli.terminal.times import Times
from tickler_client import Run, RunDetail, Task
from tickler_client.types import Attempt, LastRun, ToolCall

STYLES = {
    "active": "green",
    "succeeded": "green",
    "paused": "yellow",
    "retrying": "yellow",
    "skipped": "yellow",
    "failed": "red",
    "cancelled": "dim",
}


def status(record: Task | Run | LastRun) -> Part:
    return record["status"], STYLES.get(record["status"], "")


def job_text(task: Task) -> str:
    return task[task["kind"]] or ""


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def print_confirmation(screen: Screen, verb: str, task: Task, times: Times) -> None:
    screen.line(f"{verb} ", (task["id"], "cyan"), f', {task["kind"]} "{shorten(job_text(task), 80)}"')
    if task["status"] != "cancelled":
        screen.line(f"{_describe_schedule(task, times)}.", indent=2)
    if task["next_run_at"]:
        due = task["next_run_at"]
        screen.line(f"Next run: {times.local(due)} {times.timezone}, {times.relative(due)}.", indent=2)
    if task["kind"] != "reminder" and task["status"] == "active":
        screen.line(f"Working time: {task['working_time']} of a {task['timeout']} timeout.", indent=2)
    if task["note"]:
        screen.line((task["note"], "yellow"), indent=2)


def print_tasks(screen: Screen, tasks: list[Task], times: Times) -> None:
    """Soonest first, and then those with no next run."""
    rows = [
        [(task["id"], "cyan"), _next(task, times), shorten(_schedule(task, times)), _job(task)]
        for task in sorted(tasks, key=lambda task: (not task["next_run_at"], task["next_run_at"] or ""))
    ]
    screen.table(["TASK", "NEXT RUN", "SCHEDULE", "JOB"], rows, flexible=["NEXT RUN", "SCHEDULE", "JOB"])
    failing = [task["id"] for task in tasks if task["last_run"] and task["last_run"]["status"] == "failed"]
    if failing:
        screen.line((f"The last run failed: {', '.join(failing)}. `tickler runs TASK` says why.", "red"))
    screen.line((f"Times are in {times.timezone}.", "dim"))


def print_task(screen: Screen, task: Task, times: Times) -> None:
    last, offer, reminder = task["last_run"], task["on_fire"], task["kind"] == "reminder"
    screen.facts(
        [
            ("Task", (task["id"], "cyan")),
            ("Status", status(task)),
            (task["kind"].capitalize(), job_text(task)),
            ("Offers", f"{offer['skill']} {compact_json(offer['input'])}" if offer else None),
            ("Schedule", task["description"]),
            ("Stored as", f"{task['type']} {task['value']} in {task['timezone']}"),
            ("Next run", times.both(task["next_run_at"])),
            ("Last run", last and (f"{last['status']} {times.both(last['ended_at'])}", status(last)[1])),
            ("Error", last["error"] if last else None),
            ("Runs made", f"{task['counted_runs']} of {task['max_runs']}" if task["max_runs"] else None),
            ("If late", "skip it" if task["catch_up"] == "skip" else "run once, for the latest time"),
            *([] if reminder else _run_settings(task)),
            ("Created", times.both(task["created_at"])),
            ("Times in", times.timezone),
        ]
    )


def print_runs(screen: Screen, runs: list[Run], times: Times) -> None:
    rows = [[(run["id"], "cyan"), times.both(run["due_at"]), status(run), _run_summary(run)] for run in runs]
    screen.table(["RUN", "DUE", "STATUS", "RESULT"], rows, flexible=["DUE", "RESULT"])
    screen.line((f"Times are in {times.timezone}. `tickler show RUN` has the whole of one.", "dim"))


def print_run(screen: Screen, run: RunDetail, times: Times) -> None:
    usage = run["usage"]
    cost = f", about ${usage['cost_usd']:.4f}" if usage["cost_usd"] else ""
    tokens = f"{usage['input_tokens']:,} in, {usage['output_tokens']:,} out{cost}"
    screen.facts(
        [
            ("Run", (run["id"], "cyan")),
            ("Task", run["task_id"]),
            ("Skill", run["skill"] and f"{run['skill']} {compact_json(run['input'])}"),
            ("Status", status(run)),
            ("Due", times.both(run["due_at"])),
            ("Missed", f"{run['missed']} before it" if run["missed"] else None),
            *((f"Attempt {number}", _attempt(each, times)) for number, each in enumerate(run["attempts"], 1)),
            *(("Tool call", _tool_call(call)) for call in run["tool_calls"]),
            ("Tokens", tokens if usage["input_tokens"] else None),
            ("Error", None if run["error"] is None else (error_headline(run), "red")),
            ("Summary", run["summary"]),
            ("Output", run["output"] and run["output"].rstrip()),
        ]
    )


def error_headline(run: Run) -> str:
    """A run's error, without the end of its output that a command's error quotes."""
    error, output = run["error"] or "", (run["output"] or "").strip()
    cause, _, quoted = error.partition(": ")
    return str(cause if output and quoted and output.endswith(quoted.strip()) else error)


def _next(task: Task, times: Times) -> Part:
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
        ("Context", task["context"] if task["kind"] == "prompt" else None),
        ("Model", task["model"]),
        ("Tools", None if tools is None else ", ".join(tools) or "none"),
        ("Summary", None if task["summarize"] else "off"),
        ("Tokens", None if tokens is None else f"at most {tokens:,} a day"),
    ]


def _run_summary(run: Run) -> str:
    counts = [
        f"{run['missed']} missed" if run["missed"] else "",
        f"{len(run['attempts'])} attempts" if len(run["attempts"]) > 1 else "",
    ]
    aside = ", ".join(filter(None, counts))
    return shorten(f"{f'({aside}) ' if aside else ''}{run['error'] or run['summary'] or run['output'] or ''}")


def _attempt(attempt: Attempt, times: Times) -> str:
    began = times.local(attempt["started_at"])
    if not attempt["ended_at"]:
        return f"{began}, under way"
    length = datetime.fromisoformat(attempt["ended_at"]) - datetime.fromisoformat(attempt["started_at"])
    took = f"{began}, took {format_duration(length) if length else 'under 1s'}"
    return f"{took}: {shorten(attempt['error'], 200)}" if attempt["error"] else took


def _tool_call(call: ToolCall) -> Part:
    text = f"{call['name']} {shorten(compact_json(call['input']), 200)}\n{shorten(call['output'], 200)}"
    return text, "red" if call["failed"] else ""
