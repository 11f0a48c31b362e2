import pytest

from tests.outbound.loopback import resolver
from tickler.channels import Wires
from tickler.outbound import Outbound


@pytest.fixture
def outbound(receiver):
    return Outbound(allow_private=True, resolve=resolver(receiver))


@pytest.fixture
def wires(outbound):
    return Wires(outbound, publish=None)
