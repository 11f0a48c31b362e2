"""The samples in events/."""

import pytest

from tests.deployed.samples import EVENTS, SCENES, function_of, play
from tickler_cli.local.template import Template


@pytest.mark.moto
@pytest.mark.parametrize("name", SCENES)
def test_a_sample_has_its_effect(name, world, model, receiver):
    play(name, world, model, receiver, world.invoke)


def test_no_sample_is_left_out():
    assert {path.stem for path in EVENTS.glob("*.json")} == set(SCENES)


def test_every_function_has_a_sample():
    assert set(map(function_of, SCENES)) == {function.name for function in Template({}).functions()}
