"""No background thread fails unnoticed, and none holds up a reminder."""

import queue
import threading

import pytest

from tests.harness import calling, kill
from tickler_cli.local import threads
from tickler_cli.local.workers import Workers

PATIENCE = 30

pytestmark = pytest.mark.sqlite


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(threads, "RETRY_SECONDS", (0,))


@pytest.fixture
def workers(world):
    workers = Workers(world.stack)
    workers.start()
    yield workers
    workers.stop()


@pytest.mark.parametrize("error", [ValueError("a user's text"), SystemExit()])
def test_a_failed_thread_makes_the_server_unhealthy_until_it_works_again(world, api, error):
    outcomes, health = [None, None, error], queue.SimpleQueue()

    def step():
        health.put(api.get("/v1/health"))
        if not outcomes:
            raise StopIteration
        if outcome := outcomes.pop():
            raise outcome

    world.stack.threads.repeat("poller", step)
    before, failed, recovered = (health.get(timeout=PATIENCE) for _ in range(3))
    assert (before.status, failed.refusal, recovered.status) == (200, (503, "unhealthy"), 200)
    assert failed.detail == f"The poller thread failed with {type(error).__name__}. tickler.log has the place."


def test_a_stuck_thread_makes_the_server_unhealthy(world, api):
    began = threading.Event()
    world.stack.threads.repeat("poller", lambda: began.set() or world.stack.threads.stopped.wait(), limit=1e-9)
    assert began.wait(PATIENCE)
    assert "stuck" in api.get("/v1/health").detail


def test_a_function_that_crashes_makes_the_server_unhealthy_until_it_works_again(world, api, monkeypatch):
    api.create(reminder="Go.", when="in 1 minute")
    with monkeypatch.context() as broken:
        broken.setattr("tickler_timer.handler.handle", lambda event, context: 1 / 0)
        world.advance("1m")
    assert "timer function failed with ZeroDivisionError" in api.get("/v1/health").detail
    world.advance("1s")
    assert (api.get("/v1/health").status, len(api.signals())) == (200, 1)


def test_workers_that_die_are_replaced(world, api, workers):
    api.create(reminder="Go.", when="in 1 minute")
    deaths = [world.once(calling("get_many", by="Timer"), kill) for _ in range(3)]
    workers.advance(600)
    assert (deaths, len(api.signals())) == ([[]] * 3, 1)


def test_a_timer_that_hangs_does_not_hold_up_the_next_reminder(world, api, workers):
    hanging, fired = threading.Event(), threading.Event()
    api.create(reminder="First.", when="in 1 second")
    api.create(reminder="Second.", when="in 2 seconds")
    world.once(calling("put", by="Timer"), lambda: hanging.set() or fired.wait(PATIENCE), after=True)
    world.stack.table.watchers.append(lambda item: item.key.kind == "signal" and "Second." in item.body and fired.set())
    world.pass_time("1s")
    assert hanging.wait(PATIENCE)
    world.pass_time("1s")
    assert fired.wait(PATIENCE / 2)
    workers.advance(0)
    assert sorted(signal["text"] for signal in api.signals()) == ["First.", "Second."]
