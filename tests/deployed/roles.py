"""A pytest plugin: a test fails if a function makes an AWS call that its role in template.yaml would not allow.

moto judges no IAM, so without this a missing permission would first show in a deployed stack.
"""

import sys
from itertools import takewhile
from traceback import walk_stack

import pytest

from tests.deployed.needs import needs_of_call
from tests.deployed.policies import grants_in
from tickler_cli.local.moto_engine.mock_aws import MockAws
from tickler_cli.local.stack import Stack


class Audit:
    """Of one stack."""

    def __init__(self, template):
        self.template = template
        self.grants = grants_in(template)
        self.used = set()

    def note(self, call):
        if call.function and not _made_by_a_test():
            self.require(needs_of_call(call, self.template))

    def require(self, needs):
        for need in needs:
            allowing = [grant for grant in self.grants if grant.allows(need)]
            self.used.update(allowing)
            if not allowing:
                _denied.append(need)


_denied = []


@pytest.fixture(scope="session", autouse=True)
def audited_clouds():
    """Gives each `MockAws` an `audit`."""
    provision, handle = MockAws.provision, MockAws.handle

    def provision_with_audit(cloud, template):
        cloud.audit = Audit(template)
        provision(cloud, template)

    def handle_with_audit(cloud, call):
        cloud.audit.note(call)
        return handle(cloud, call)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(MockAws, "provision", provision_with_audit)
        patch.setattr(MockAws, "handle", handle_with_audit)
        yield


@pytest.fixture(autouse=True)
def denied():
    """What has been denied so far. The call itself goes ahead, since a handler might swallow the error."""
    yield _denied
    lines = sorted({str(need) for need in _denied})
    _denied.clear()
    if lines:
        pytest.fail("\n".join(["template.yaml does not allow what a function did:", *lines]), pytrace=False)


def _made_by_a_test():
    """A test's hook may look at the table in the middle of a function's call. That is not the function's doing.

    Above the client that sent such a call, and below any handler, is the client of the call that it interrupts.
    """
    callers = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
    in_this_invocation = takewhile(lambda code: code is not Stack.invoke.__code__, callers)
    return sum(code is MockAws._send.__code__ for code in in_this_invocation) > 1
