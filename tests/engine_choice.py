"""A pytest plugin that chooses each test's engine.

A test runs on SQLite unless it is marked `moto` or `both_engines`. `--engine moto` runs on moto just the tests that
otherwise run only on SQLite, so the two runs together cover everything on both.
"""

import pytest

from tests.harness import ENGINES

MARKS = ("both_engines", *ENGINES)


def pytest_addoption(parser):
    parser.addoption("--engine", choices=ENGINES, default="sqlite", help="the engine of tests that name none")


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames and _mark_of(metafunc.definition) == "both_engines":
        metafunc.parametrize("engine", ENGINES)


def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: not item.get_closest_marker("slow"))
    if config.getoption("engine") == "moto":
        others = {item for item in items if "engine" not in item.fixturenames or _mark_of(item)}
        config.hook.pytest_deselected(items=list(others))
        items[:] = [item for item in items if item not in others]


@pytest.fixture
def engine(request):
    return _mark_of(request.node) or request.config.getoption("engine")


def _mark_of(node):
    """A test's own mark overrides its file's."""
    return next((mark.name for mark in node.iter_markers() if mark.name in MARKS), None)
