"""Runs."""

from dataclasses import replace

from tickler.actions import tasks
from tickler.actions.run_signals import prompt_due, signal_about
from tickler.records.record import Key
from tickler.records.run import Run
from tickler.records.signal import Signal
from tickler.records.step import Step
from tickler_api.paging import Page, Paging, page_of, read_list
from tickler_api.routes.signals import shown
from tickler_api.routing import ApiCall, S, route
from tickler_api.views.run import RunDetailView, RunView


@route("GET", f"{S}/tasks/{{task_id}}/runs")
def list_runs(call: ApiCall, task_id: str, query: Paging) -> Page[RunView]:
    """A task's runs."""
    task = tasks.find_task(call.caller(), task_id)
    return page_of(read_list(call.services.store, Run, task.session_ref.list_name("runs", task.id), query), RunView.of)


@route("GET", f"{S}/runs")
def list_other_runs(call: ApiCall, query: Paging) -> Page[RunView]:
    """The runs that belong to no task: chat turns and skill calls."""
    return page_of(
        read_list(call.services.store, Run, call.caller().session_ref.list_name("runs", ""), query), RunView.of
    )


@route("GET", f"{S}/runs/{{run_id}}")
def get_run(call: ApiCall, run_id: str) -> RunDetailView:
    """A run, with its tool calls and its signals."""
    run = tasks.find_run(call.caller(), run_id)
    steps = call.services.store.get_many(Step, [run.session_ref.key("step", run.id, step_id) for step_id in run.steps])
    told = call.services.store.get_many(Signal, _signal_keys(run))
    return RunDetailView.with_steps(run, steps, [shown(call, signal) for signal in told])


def _signal_keys(run: Run) -> list[Key]:
    """One for each attempt that may have been handed over, and one for the outcome."""
    so_far = (replace(run, attempts=run.attempts[: number + 1]) for number in range(len(run.attempts)))
    return [*(prompt_due(each, run.due_at).key for each in so_far), signal_about(run, "result", "", run.due_at).key]
