"""Narrow races and crashes that could break a promise, each replayed on the whole local stack."""

import pytest

from tests.harness import Killed, calling, kill, writing
from tests.simulation import scenarios
from tests.simulation.faults import Fault, NoFaults, OneFault
from tickler.engine.errors import Stale
from tickler.records.history import HistoryEntry

NINE = "2027-01-11T09:00:00Z"


def repeatable(api, path, **body):
    return lambda: api.send("POST", path, body, {"Idempotency-Key": "the-same"})


def kinds_stored(world):
    return {item.key.kind for item in world.table() if item.key.pk.startswith("session#")}


def test_an_edit_overtaken_by_the_claim_does_not_bring_that_time_round_again(world, api):
    task = api.create(reminder="Go.", when="every day at 9am")
    world.advance_to("2027-01-11T08:59:59Z")
    world.once(writing("task", by="Api"), lambda: world.advance("1s"))
    api.patch(f"tasks/{task}", max_runs=10).ok
    world.advance("1h")
    assert [run["due_at"] for run in api.runs(task)] == [NINE]


@pytest.mark.parametrize("when", ["every 2 hours", "every day at 9am"])
def test_moving_to_another_zone_keeps_a_time_that_is_owed(world, api, when):
    task = api.create(reminder="Go.", when=when)
    api.post("close").ok
    world.advance("3h")
    api.patch(timezone="America/New_York", move_tasks=True).ok
    api.post("open").ok
    world.settle()
    assert [run["due_at"] for run in api.runs(task)] == [NINE]


def test_a_slow_move_does_not_undo_a_later_one(world, api):
    task = api.create(reminder="Go.", when="every day at 9am")
    world.once(writing("task"), lambda: api.patch(timezone="Europe/Paris", move_tasks=True).ok)
    api.patch(timezone="Asia/Tokyo", move_tasks=True).ok
    assert (api.get().ok["timezone"], api.task(task)["timezone"]) == ("Europe/Paris", "Europe/Paris")


def test_a_rewrite_overtaken_by_a_delete_leaves_the_new_session_alone(world, api):
    api.create(reminder="Old.", when="every day at 9am")
    world.fail(writing("task"))
    assert api.patch(timezone="Asia/Tokyo", move_tasks=True).status == 503

    def start_again():
        api.delete().ok
        api.create(reminder="New.", when="in 10 minutes")

    world.once(writing("task", by="Timer"), start_again, after=True)
    world.advance("15m")
    assert [each["text"] for each in api.signals()] == ["New."]


def test_a_repeated_delete_erases_what_the_first_left(world, api):
    repeatable(api, "tasks", reminder="Private.", when="every day at 9am")().ok
    world.fail(calling("discard"))
    assert api.delete().status == 503
    api.delete().ok
    assert kinds_stored(world) == {"session"}


def test_a_delete_that_dies_and_is_repeated_still_kills_a_command(engine):
    name = "deleted_while_a_command_runs"
    calls = scenarios.play(name, NoFaults(), engine=engine)[0].calls
    cancelling = [call for call in calls if call.item and '"status":"cancelled"' in call.item.body]
    assert len(cancelling) > 2
    for call in cancelling:
        assert scenarios.play(name, OneFault(call.number, Fault.KILL_AFTER), engine=engine)[1].broken == []


def test_an_item_deleted_and_made_again_does_not_pass_for_the_old_one(world):
    store = world.services.store
    entry = HistoryEntry(
        session_ref=world.session_ref, id="entry-1", role="user", text="Hello.", created_at=world.clock.now()
    )
    old = store.put(entry)
    store.delete(old)
    store.put(entry)
    with pytest.raises(Stale):
        store.delete(old)


@pytest.mark.parametrize("meanwhile", ["tasks/{task}/run", "close"])
def test_run_now_repeated_after_another_request_gives_its_own_run(world, api, meanwhile):
    task = api.create(reminder="Go.", when="every day at 9am")
    run_now = repeatable(api, f"tasks/{task}/run")
    world.fail(writing("run"), after=True)
    assert run_now().status == 503
    (first,) = api.runs(task)
    api.post(meanwhile.format(task=task)).ok
    assert run_now().ok["id"] == first["id"]


def test_do_it_repeated_after_its_answer_was_lost_is_not_refused(world, api):
    api.create(reminder="Go?", when="in 1 minute", on_fire={"skill": "signal.raise", "input": {"title": "Gone."}})
    world.advance("1m")
    do_it = repeatable(api, f"signals/{api.signals()[0]['id']}/answer", answer="do_it")
    world.fail(writing("signal"), after=True)
    assert (do_it().status, do_it().status) == (503, 200)
    world.advance("10m")
    assert len(api.signals("notice")) == 1


@pytest.fixture
def lost_answer(world, api):
    """A task whose agent reported an error and got a 503, and a way to repeat that."""
    task = api.create(prompt="Check.", when="in 1 minute", model="external")
    world.advance("1m")
    report = repeatable(api, "replies", run_id=api.runs(task)[0]["id"], error="No luck.")
    world.fail(writing("run"), after=True)
    assert report().status == 503
    world.advance("3m")
    return task, report


def test_an_agents_repeated_error_does_not_end_the_next_attempt(api, lost_answer):
    task, report = lost_answer
    report().ok
    assert [attempt["error"] for attempt in api.runs(task)[0]["attempts"]] == ["No luck.", None]


def test_a_prompt_due_is_closed_though_the_request_that_answered_it_died(api, lost_answer):
    assert [each["status"] for each in api.signals("prompt.due")] == ["done", "open"]


def test_a_prompt_due_raised_just_after_a_cancel_is_closed(world, api):
    task = api.create(prompt="Check.", when="in 1 minute", model="external")
    world.once(writing("signal", by="Runner"), lambda: api.delete(f"tasks/{task}").ok)
    world.advance("2m")
    assert api.items("signals?status=open") == []


def test_an_old_message_does_not_start_a_retry_of_a_paused_task(world, api):
    task = api.create(prompt="Check.", when="every hour", model="external")
    world.pass_time("1h")
    world.run_only("Timer")
    message = world.stack.take(world.stack.functions["Runner"])
    world.stack.run(message)
    api.post(f"tasks/{task}/pause").ok
    world.once(writing("run"), kill, after=True)
    with pytest.raises(Killed):
        api.post("replies", run_id=api.runs(task)[0]["id"], error="No luck.")
    world.pass_time("1m")
    world.invoke("Runner", message.event)
    assert [(run["status"], len(run["attempts"])) for run in api.runs(task)] == [("cancelled", 1)]


def test_a_delivery_that_no_courier_takes_ends_and_is_told(world, api, receiver):
    api.put("channels/hook", type="webhook", url=receiver.url).ok
    api.create(reminder="Go.", when="in 1 minute")
    del world.stack.functions["Courier"]
    world.advance("26h")
    reminder, notice = api.signals()
    assert (reminder["deliveries"][0]["status"], "no courier took it" in notice["text"]) == ("failed", True)


def test_a_corrupt_held_run_does_not_keep_its_session_from_opening(world, api):
    tasks = [api.create(prompt=text, when="in 1 minute", model="external") for text in ("One.", "Two.")]
    world.advance("1m")
    runs = [api.runs(task)[0]["id"] for task in tasks]
    for run in runs:
        api.post("replies", run_id=run, error="No luck.").ok
    api.post("close").ok
    world.advance("2m")
    world.corrupt("run", runs[0])
    api.post("open").ok
    world.settle()
    assert len(api.runs(tasks[1])[0]["attempts"]) == 2
