"""No session holds all of the runner's or the courier's places."""

import threading

import pytest

from tests.harness import Killed, calling, kill, writing
from tests.local.test_server import Local
from tests.model_server import Call, Hang, Reply
from tests.receiver import Answer, Receiver

VAGUE = "You know the thing we spoke of? Sort that out for me."
PATIENCE = 30


class Runners:
    """Takes each message of the run queue in turn. An invocation whose model request hangs stays on its own thread."""

    def __init__(self, world, model):
        self.world, self.model, self.busy = world, model, []

    def start(self):
        """Until the queue is empty or, as in Lambda, every place is taken."""
        stack = self.world.stack
        runner = stack.functions["Runner"]
        while len(self.busy) < runner.queue.concurrency and (invocation := stack.take(runner)):
            self.model.script.clear()
            self.model.add(hang := Hang())
            thread = threading.Thread(target=lambda it=hang: (stack.run(invocation), it.reached.set()))
            asked = len(self.model.requests)
            thread.start()
            assert hang.reached.wait(PATIENCE)
            if len(self.model.requests) > asked:
                self.busy.append((hang, thread))
            else:
                thread.join()
        self.model.script.clear()

    def finish_one(self):
        hang, thread = self.busy.pop(0)
        hang.release()
        thread.join()


@pytest.fixture
def runners(world, model):
    runners = Runners(world, model)
    yield runners
    while runners.busy:
        runners.finish_one()


def start_turns(api, count):
    return [api.post("messages", text=f"{VAGUE} {n}").ok["run_id"] for n in range(count)]


def statuses(api, run_ids):
    return [api.get(f"runs/{each}").ok["status"] for each in run_ids]


def test_nine_slow_chat_turns_do_not_delay_another_sessions(world, api, runners):
    turns, other = start_turns(api, 9), api.in_session("other")
    start_turns(other, 1)
    runners.start()
    assert statuses(api, turns) == ["running"] * 2 + ["queued"] * 7
    assert [run["status"] for run in api.items("/v1/runs?status=running")] == ["running"] * 3

    runners.finish_one()
    runners.start()
    assert statuses(api, turns) == ["succeeded", "running", "running"] + ["queued"] * 6
    while runners.busy:
        runners.finish_one()
    world.settle()
    assert (len(api.signals("reply")), len(other.signals("reply"))) == (9, 1)
    assert {len(api.get(f"runs/{each}").ok["attempts"]) for each in turns} == {1}


def test_a_lone_session_uses_most_places(make_world, model):
    world = make_world(parameters={"RunnerConcurrency": "8"})
    runners = Runners(world, model)
    start_turns(world.api, 20)
    runners.start()
    assert len(runners.busy) == 6
    while runners.busy:
        runners.finish_one()
    world.settle()
    assert len(world.api.signals("reply")) == 20


def test_a_run_that_is_cancelled_in_line_passes_its_turn_on(world, api, runners):
    start_turns(api, 2)
    cancelled, kept = (api.create(prompt=f"Check {n}", when="every day at 9am") for n in range(2))
    for task_id in (cancelled, kept):
        api.post(f"tasks/{task_id}/run").ok
    runners.start()
    runners.finish_one()
    api.delete(f"tasks/{cancelled}").ok
    world.settle()
    assert [run["status"] for run in api.runs(kept)] == ["succeeded"]


def test_a_lost_call_to_a_waiting_run_is_made_again(world, api, runners):
    turns = start_turns(api, 3)
    runners.start()
    world.intercept(lambda call, proceed: None if calling("send_run", by="Runner")(call) else proceed())
    while runners.busy:
        runners.finish_one()
    world.advance("4m")
    assert statuses(api, turns) == ["succeeded"] * 3


def test_the_places_of_killed_workers_are_freed(world, api, model):
    turns = start_turns(api, 3)
    for _ in range(2):
        world.once(writing("step"), kill)
        with pytest.raises(Killed):
            world.run_only("Runner")
    world.settle()
    assert statuses(api, turns) == ["running", "running", "queued"]
    world.advance("20m")
    assert len(api.signals("reply")) + len(api.signals("failure")) == 3
    assert statuses(api, turns)[-1] == "succeeded"
    assert world.stack.table.wake_entries((0, 0), None, 1) == []


def test_a_restart_frees_every_place(make_world, model, tmp_path):
    world = make_world(data_file=tmp_path / "table.sqlite")
    turns = start_turns(world.api, 3)
    for _ in range(2):
        world.once(writing("step"), kill)
        with pytest.raises(Killed):
            world.run_only("Runner")
    world.stack.close()
    world = make_world(data_file=tmp_path / "table.sqlite")
    world.settle()
    assert statuses(world.api, turns)[-1] == "succeeded"


def test_a_models_skill_call_needs_no_second_place(make_world, model, receiver):
    world = make_world(parameters={"RunnerConcurrency": "2"})
    world.api.put("/v1/skills/ping", description="Ping.", url=receiver.url, policy="allow").ok
    model.add(Reply(calls=[Call("ping", {})]), "Pinged.")
    world.api.post(f"tasks/{world.api.create(prompt='Ping it', when='every day at 9am')}/run").ok
    world.settle()
    assert (len(receiver.requests), world.api.signals("result")[0]["text"]) == (1, "Pinged.")


def test_a_command_starts_while_its_sessions_places_are_held(world, api, runners, commands):
    start_turns(api, 2)
    task_id = api.create(command="sleep 60", when="every day at 9am")
    api.post(f"tasks/{task_id}/run").ok
    runners.start()
    assert [run["status"] for run in api.runs(task_id)] == ["running"]


def add_webhooks(api, url, count):
    for n in range(count):
        api.put(f"channels/hook-{n}", type="webhook", url=f"{url}/{api.session}/{n}").ok


def raise_notice(api):
    api.post("skills/invoke", name="signal.raise", input={"title": "Look"}).ok


def take_sends(world):
    """What the couriers would be working on if no send ever finished."""
    courier = world.stack.functions["Courier"]
    taken = (world.stack.take(courier) for _ in range(courier.queue.concurrency))
    return [invocation for invocation in taken if invocation]


@pytest.mark.parametrize(("couriers", "held"), [(2, 1), (3, 2), (32, 10)])
def test_ten_channels_hold_only_their_sessions_share(make_world, receiver, couriers, held):
    world = make_world(parameters={"CourierConcurrency": str(couriers)})
    add_webhooks(world.api, receiver.url, 10)
    raise_notice(world.api)
    raise_notice(world.api)
    assert len(take_sends(world)) == held


def test_two_sessions_of_hanging_webhooks_do_not_delay_a_third_under_serve(tmp_path, receiver):
    local = Local(tmp_path / "data")
    with local.cleanup, Receiver(default=Answer(hang=True)) as hanging:
        local.start(allow_private_hosts=True)

        def notify(session, urls):
            for n, url in enumerate(urls):
                assert local.call("PUT", f"/v1/sessions/{session}/channels/{n}", type="webhook", url=url).status < 300
            for _ in range(2):
                local.call("POST", f"/v1/sessions/{session}/skills/invoke", name="signal.raise", input={"title": "Hi"})

        notify("one", [hanging.url] * 10)
        notify("two", [hanging.url] * 10)
        hanging.wait_for(20)
        notify("three", [hanging.url] * 9 + [receiver.url])
        assert len(receiver.wait_for(2)) == 2
