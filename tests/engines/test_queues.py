"""The contracts of `Queues`, `Alarms` and `Topic`, on both engines, as the functions see them."""

import json
from datetime import timedelta

import pytest

from tickler.engine.queues import WakeUp, key_in
from tickler.engine.table import Item
from tickler.errors import Failure
from tickler.records.record import Key

pytestmark = pytest.mark.both_engines


def key(name):
    return Key("session#default#main#0", f"task#{name}")


def take(world, function):
    return world.stack.take(world.stack.functions[function])


def names_in(invocation):
    return [key_in(json.loads(record["body"])).sk.removeprefix("task#") for record in invocation.records]


def finish(world, invocation, *, failed=False):
    with world.stack.lock:
        world.stack.backend.finish(invocation, {record["messageId"] for record in invocation.records if failed})


@pytest.fixture
def woken(world, monkeypatch):
    """The time at which the timer handled each item. It then clears the item's `wake_at`, as a handler would."""
    times, table = [], world.services.engine.table

    def handle(services, key):
        item = table.get(key)
        if item and item.wake_at and item.wake_at <= services.now():
            times.append(services.now())
            table.discard([key])

    monkeypatch.setattr("tickler.actions.wake_ups._handle", handle)
    return times


def store_and_arm(world, name, at):
    world.services.engine.table.put(Item(key(name), 1, 1, "token", "{}", wake_at=at), None, world.clock.now())
    world.services.alarms.arm(key(name), at)


@pytest.mark.parametrize("seconds", [-3600, 0, 1, 240, 241, 901, 400 * 86_400])
def test_an_alarm_goes_off_on_its_second(world, woken, seconds):
    world.settle()
    now = world.clock.now()
    store_and_arm(world, "a", now + timedelta(seconds=seconds))
    world.services.alarms.arm(key("a"), now + timedelta(seconds=seconds))
    world.advance("500d")
    assert woken == [now + timedelta(seconds=max(seconds, 0))]


def test_more_alarms_than_a_batch_go_off_in_one_second(world, woken):
    at = world.clock.now() + timedelta(seconds=5)
    for number in range(25):
        store_and_arm(world, number, at)
    world.advance("5s")
    assert woken == [at] * 25


def test_a_disarmed_alarm_invokes_nothing_and_disarming_can_be_repeated(world):
    at = world.clock.now() + timedelta(hours=1)
    store_and_arm(world, "a", at)
    world.services.engine.table.discard([key("a")])
    world.services.alarms.disarm(key("a"), at)
    world.services.alarms.disarm(key("a"), at)
    assert world.stack.next_time() is None


def test_a_wake_up_waits_for_its_time_and_an_overdue_one_does_not(world):
    queues, now = world.services.queues, world.clock.now()
    queues.send_wake_up(WakeUp(key("later"), now + timedelta(seconds=10)), now)
    queues.send_overdue([])
    queues.send_overdue([WakeUp(key(number), now) for number in range(12)])
    world.pass_time("9s")
    assert sorted(names_in(take(world, "Timer")) + names_in(take(world, "Timer")), key=int) == list(map(str, range(12)))
    assert take(world, "Timer") is None
    world.pass_time("1s")
    assert names_in(take(world, "Timer")) == ["later"]


def test_runs_are_taken_side_by_side_and_once(world):
    for name in "ab":
        world.services.queues.send_run(key(name))
    taken = [take(world, "Runner"), take(world, "Runner")]
    assert sorted(map(names_in, taken)) == [["a"], ["b"]]
    for invocation in taken:
        finish(world, invocation)
    world.pass_time("1h")
    assert take(world, "Runner") is None


def test_a_groups_deliveries_come_in_order_and_one_at_a_time(world):
    for name, group in (("a1", "a"), ("a2", "a"), ("b1", "b"), ("a1", "a")):
        world.services.queues.send_delivery(key(name), group)
    first, other = take(world, "Courier"), take(world, "Courier")
    assert (names_in(first), names_in(other), take(world, "Courier")) == (["a1"], ["b1"], None)
    finish(world, first)
    second = take(world, "Courier")
    assert names_in(second) == ["a2"]
    finish(world, second)
    assert names_in(take(world, "Courier")) == ["a1"], "a repeated message is not dropped"


def test_a_failed_message_comes_again_later_and_keeps_its_place(world):
    for name in ("first", "second"):
        world.services.queues.send_delivery(key(name), "channel")
    finish(world, take(world, "Courier"), failed=True)
    assert take(world, "Courier") is None
    world.pass_time("2m")
    assert names_in(take(world, "Courier")) == ["first"]


def test_a_message_that_keeps_failing_is_given_up_after_five_tries(world):
    world.services.queues.send_run(key("a"))
    tries = 0
    while invocation := take(world, "Runner"):
        finish(world, invocation, failed=True)
        world.pass_time("1h")
        tries += 1
    assert tries == 5


def test_the_topic_takes_any_subject_and_a_missing_secret_is_a_failure(world):
    world.services.engine.topic.publish("Two\nlines, " + "long " * 100, "Text.")
    with pytest.raises(Failure, match="/no/such"):
        world.services.engine.read_secret("/no/such")
    assert world.api.get("/v1/health").status == 200
