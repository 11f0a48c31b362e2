import pytest

from tickler_cli.local.gateway import Gateway


@pytest.fixture
def gateway(world):
    server = Gateway(0, world.stack, world.stack.advance).start()
    yield server
    server.stop()
