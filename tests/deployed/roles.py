"""A pytest plugin: a test fails if a function makes an AWS call that its role in template.yaml would not allow.

moto judges no IAM, so without this a missing permission would first show in a deployed stack. It applies
to every test that runs on moto.
"""

import pytest

from tests.deployed.needs import needs_of_call
from tests.deployed.policies import grants_in


class Audit:
    """Of one stack."""

    def __init__(self, template):
        self.template = template
        self.grants = grants_in(template)
        self.used = set()

    def note(self, call):
        if call.function:
            self.require(needs_of_call(call, self.template))

    def require(self, needs):
        for need in needs:
            allowing = [grant for grant in self.grants if grant.allows(need)]
            self.used.update(allowing)
            if not allowing:
                _denied.append(need)


_denied = []


@pytest.fixture
def audit_roles():
    """Gives a world on moto an `audit`."""

    def attach(world):
        world.audit = Audit(world.stack.template)
        world.intercept_aws(lambda call, proceed: world.audit.note(call) or proceed())

    return attach


@pytest.fixture(autouse=True)
def denied():
    """What has been denied so far. The call itself goes ahead, since a handler might swallow the error."""
    yield _denied
    lines = sorted({str(need) for need in _denied})
    _denied.clear()
    if lines:
        pytest.fail("\n".join(["template.yaml does not allow what a function did:", *lines]), pytrace=False)
