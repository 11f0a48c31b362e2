"""The four promises under faults. `make soak` plays many more histories, and with `--each-call` every scenario."""

import pytest

from tests.simulation import histories, scenarios
from tests.simulation.faults import NoFaults

MOVES = 40
EACH_CALL = ["one_shot_reminder", "one_shot_prompt", "interval", "retrying_prompt_with_tools", "approval", "delivery"]


@pytest.mark.parametrize("name", [*EACH_CALL, "own_agent", "chat_turn"])
def test_the_promises_hold_whichever_call_fails(name):
    trials = list(scenarios.fail_each_call(name))
    assert len(trials) > 40
    assert [(str(call), fault, broken) for call, fault, broken in trials if broken] == []


@pytest.mark.parametrize("name", scenarios.SCENARIOS)
def test_with_no_fault_the_sweeper_is_not_needed(name):
    assert scenarios.play(name, NoFaults(), sweeper=False)[1].broken == []


@pytest.mark.parametrize("seed", range(3))
def test_the_promises_hold_under_random_faults(seed):
    simulation, verdict = histories.play(seed, MOVES)
    assert verdict.broken == []
    assert verdict.occurrences > 0
    assert simulation.faults.counts["failed calls"] > 0


def test_the_promises_hold_when_a_change_overtakes_the_timer():
    assert [broken for verdict in histories.overtake_the_timer() for broken in verdict.broken] == []


def test_a_seed_replays_exactly():
    def calls():
        simulation, _ = histories.play(7, moves=8)
        return [str(call) for call in simulation.calls], [(each.at, each.key) for each in simulation.table.ledger]

    assert calls() == calls()
