from tests.released.interface import describe
from tests.released.stack import FOLDER


def test_nothing_that_was_released_is_gone():
    released = (FOLDER / "interface.txt").read_text().splitlines()
    assert len(released) > 1000
    assert sorted(set(released) - set(describe())) == []
