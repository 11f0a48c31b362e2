"""The local stack's moto on a port, for functions that run in other processes, as under `sam local`.

It asks for no key, so it is off unless `--aws-port` is given.
"""

import re

from tickler.errors import Forbidden
from tickler_cli.local.gateway import LoopbackServer
from tickler_cli.local.moto_engine.mock_aws import Answer, AwsCall, MockAws

_SIGNED_FOR = re.compile(r"Credential=[^/]*/\d+/[\w-]+/([a-z0-9-]+)/aws4_request")
_SCHEDULER = {"POST": "CreateSchedule", "DELETE": "DeleteSchedule"}


class AwsPort(LoopbackServer):
    def __init__(self, port: int, cloud: MockAws) -> None:
        super().__init__(port)
        self._cloud = cloud

    def answer(self, method: str, target: str, headers: dict[str, str], body: bytes) -> Answer:
        named = {name.lower(): value for name, value in headers.items()}
        signed = _SIGNED_FOR.search(named.get("authorization", ""))
        if signed is None or "origin" in named:
            raise Forbidden("forbidden", "This port answers only AWS SDKs.")
        operation = named.get("x-amz-target", "").rpartition(".")[2]
        if signed[1] == "scheduler" and target.startswith("/schedules/"):
            operation = _SCHEDULER.get(method, "")
        kept = {name: value for name, value in headers.items() if name.lower() != "host"}
        return self._cloud.handle(AwsCall(None, signed[1], operation, method, target, kept, body))
