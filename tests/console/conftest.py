import pytest

from tests.browser import open_window
from tests.console.console import Console
from tickler_cli.local.gateway import Gateway


@pytest.fixture(scope="package")
def window():
    """Shared, because opening one takes Chromium seconds."""
    with open_window() as context:
        yield context


@pytest.fixture
def api(world):
    """In the session that the console opens."""
    return world.api.in_session("default")


@pytest.fixture
def console(window, world):
    """A tab in Tokyo, not yet opened. Any fault that the browser reports in it fails the test.

    Its server has a port of its own, so it shares no storage with other tests.
    """
    gateway = Gateway(0, world.stack, world.stack.advance).start()
    console = Console(window.new_page(), gateway.url)
    yield console
    console.page.close()
    gateway.stop()
    assert console.faults == []
    assert [request.url for request in console.requests if not request.url.startswith(f"{gateway.url}/")] == []
