"""The four promises under faults. `make soak` plays many more histories, and with `--each-call` every scenario."""

import pytest

from tests.simulation import histories, scenarios
from tests.simulation.faults import NoFaults

MOVES = 40
# The number of parts into which each scenario's trials are split, so that workers can share a long one.
EACH_CALL = {
    "retrying_prompt_with_tools": 4,
    "delivery": 1,
    "own_agent": 1,
    "interval": 1,
    "one_shot_prompt": 1,
    "approval": 1,
    "chat_turn": 1,
    "one_shot_reminder": 1,
}

pytestmark = pytest.mark.both_engines


@pytest.mark.slow
@pytest.mark.parametrize(("name", "part"), [(name, part) for name, parts in EACH_CALL.items() for part in range(parts)])
def test_the_promises_hold_whichever_call_fails(name, part, engine):
    trials = list(scenarios.fail_each_call(name, part, EACH_CALL[name], engine=engine))
    assert len(trials) > 40
    assert [(str(call), fault, broken) for call, fault, broken in trials if broken] == []


@pytest.mark.parametrize("name", scenarios.SCENARIOS)
def test_with_no_fault_the_sweeper_is_not_needed(name, engine):
    assert scenarios.play(name, NoFaults(), engine=engine, sweeper=False)[1].broken == []


@pytest.mark.parametrize("seed", range(3))
def test_the_promises_hold_under_random_faults(seed, engine):
    simulation, verdict = histories.play(seed, MOVES, engine=engine)
    assert verdict.broken == []
    assert verdict.occurrences > 0
    assert simulation.faults.counts["failed calls"] > 0


def test_the_promises_hold_when_a_change_overtakes_the_timer(engine):
    assert [broken for verdict in histories.overtake_the_timer(engine=engine) for broken in verdict.broken] == []


def test_a_seed_replays_exactly(engine):
    def calls():
        simulation, _ = histories.play(7, moves=8, engine=engine)
        return [str(call) for call in simulation.calls], [(each.at, each.key) for each in simulation.table.ledger]

    assert calls() == calls()
