"""A check that cannot fail proves nothing. Each of these breaks the service, and the checker must say so."""

from datetime import timedelta

from tests.simulation import histories, scenarios
from tests.simulation.faults import NoFaults
from tests.simulation.ledger import Table
from tickler.actions import run_signals
from tickler.records.ids import random_token
from tickler.records.session import Session
from tickler.records.task import Task


def kinds_found(name, **options):
    """What is broken in the first trial that breaks anything."""
    trials = (broken for _, _, broken in scenarios.fail_each_call(name, **options) if broken)
    return {kind for kind, _ in next(trials, [])}


def test_without_the_claims_condition_a_race_breaks_a_promise(monkeypatch):
    call = Table.call

    def claiming_blindly(table, operation, params):
        item = params.get("Item")
        if item and item["sk"]["S"].startswith("task#") and '"owed":[{' in item["body"].get("S", ""):
            params = {"TableName": params["TableName"], "Item": item}
        return call(table, operation, params)

    monkeypatch.setattr(Table, "call", claiming_blindly)
    assert any("unwanted" in verdict.kinds for verdict in histories.overtake_the_timer())


def test_without_the_sweeper_a_failed_call_loses_a_reminder():
    assert "lost" in kinds_found("one_shot_reminder", sweeper=False)


def test_a_signal_with_a_random_id_is_found_doubled(monkeypatch):
    monkeypatch.setattr(run_signals, "signal_id", lambda *causes: f"signal-{random_token()}")
    assert "doubled" in kinds_found("one_shot_reminder")


def test_a_run_made_a_second_too_soon_is_found_early(monkeypatch):
    on_time, second = Task.alarm_at.fget, timedelta(seconds=1)
    monkeypatch.setattr(Task, "alarm_at", property(lambda task: on_time(task) and on_time(task) - second))
    assert "early" in scenarios.play("one_shot_reminder", NoFaults())[1].kinds


def test_a_failure_that_raises_no_signal_is_found_untold(monkeypatch):
    monkeypatch.setattr(run_signals, "raise_signal", lambda *signal: None)
    assert "untold" in scenarios.play("failing_prompt", NoFaults())[1].kinds


def test_a_slot_that_is_never_released_is_found_leaked(monkeypatch):
    monkeypatch.setattr(Session, "release", lambda session, task_id: session)
    assert set(scenarios.play("one_shot_reminder", NoFaults())[1].kinds) == {"leaked"}
