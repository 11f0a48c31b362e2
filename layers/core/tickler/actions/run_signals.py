"""Telling the user how a run ended. It is all made from the stored outcome, so doing it again changes nothing."""

from dataclasses import replace
from datetime import datetime

from tickler.actions.signal_dispatch import raise_signal
from tickler.errors import quoted
from tickler.records.history import HistoryEntry
from tickler.records.ids import derived_id
from tickler.records.run import Run
from tickler.records.signal import Signal, SignalKind, signal_id
from tickler.records.task import FAILURES_TO_PAUSE
from tickler.services import Services


def report_outcome(services: Services, run: Run) -> None:
    now = services.now()
    if run.status == "succeeded" and run.job.kind in ("prompt", "command", "chat") and (report := _report(run)):
        entry = HistoryEntry(
            session_ref=run.session_ref, id=derived_id("entry", run.id), role="assistant", text=report, created_at=now
        )
        services.store.create(entry)
    if signal := _outcome_signal(run, now):
        raise_signal(services, signal)


def report_auto_pause(services: Services, run: Run) -> None:
    text = (
        f"{run.task_id} is paused after {FAILURES_TO_PAUSE} failed runs in a row. The last error: {run.error}\n"
        f'Once that is mended, say "Resume {run.task_id}".'
    )
    raise_signal(services, signal_about(run, "notice", text, services.now(), "paused"))


def signal_about(run: Run, kind: SignalKind, text: str, now: datetime, *cause: object) -> Signal:
    return Signal(
        session_ref=run.session_ref,
        id=signal_id(run.session_ref, run.id, *cause),
        kind=kind,
        text=text,
        task_id=run.task_id,
        run_id=run.id,
        due_at=run.due_at,
        fired_at=now,
    )


def prompt_due(run: Run, now: datetime) -> Signal:
    """The signal that hands the current attempt to the user's own agent."""
    signal = signal_about(run, "prompt.due", run.job.text, now, "attempt", len(run.attempts))
    return replace(signal, context=run.job.context, previous_error=run.previous_error)


def _report(run: Run) -> str | None:
    return None if run.silent else run.summary or run.output


def _outcome_signal(run: Run, now: datetime) -> Signal | None:
    job = run.job
    if run.status == "failed":
        return signal_about(run, "failure", _failure_text(run), now)
    if run.status == "skipped" and job.kind == "chat":  # somebody is waiting for an answer
        return signal_about(run, "reply", f"No answer: {run.error}.", now)
    if run.status != "succeeded" or run.silent or run.handed_over:
        return None
    if job.kind == "reminder":
        signal = signal_about(run, "schedule.fire" if job.call else "reminder", job.text, now)
        return replace(signal, call=job.call, data=job.data)
    if run.output is None:  # a prompt, and no model to give it to
        return prompt_due(run, now)
    return signal_about(run, "reply" if job.kind == "chat" else "result", _report(run) or "(no output)", now)


def _failure_text(run: Run) -> str:
    what = {"chat": "The answer to", "skill": "The skill"}.get(run.job.kind, f"{run.task_id}, {run.job.kind}")
    tries = f" after {len(run.attempts)} attempts" if len(run.attempts) > 1 else ""
    return f"{what} {quoted(run.job.text, 80)} failed{tries}: {run.error}"
