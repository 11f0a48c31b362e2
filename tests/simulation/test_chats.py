"""Chats under random faults, with workers that race and messages that are dropped, doubled and late."""

from random import Random

import pytest

from tests.simulation.faults import RandomFaults
from tests.simulation.promises import check
from tests.simulation.scenarios import RECOVERY, SCENARIOS
from tests.simulation.simulation import Simulation
from tests.simulation.user import User


def play(name, seed):
    faults, scenario = RandomFaults(Random(f"chat {seed}")), SCENARIOS[name]
    with Simulation(faults, seed) as simulation:
        user = User(simulation)
        scenario.begin(user)
        simulation.run(RECOVERY)
        faults.over = True
        simulation.run(2 * RECOVERY)
    return check(user).broken + scenario.check(user)


@pytest.mark.parametrize("name", ["approval_in_a_chat", "relative_edit_in_a_chat"])
def test_an_update_acts_once(name):
    assert {seed: broken for seed in range(10) if (broken := play(name, seed))} == {}
