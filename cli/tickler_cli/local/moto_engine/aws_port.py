"""The local stack's moto on a port, for functions that run in other processes, as under `sam local`.

It asks for no key, so it is off unless `--aws-port` is given.
"""

import re

from tickler.errors import Forbidden
from tickler_cli.local.http_server import HOST, LoopbackServer, Response
from tickler_cli.local.moto_engine.backend import MotoBackend
from tickler_cli.local.moto_engine.mock_aws import AwsCall
from tickler_cli.local.stack import Stack

_SIGNED_FOR = re.compile(r"Credential=[^/]*/\d+/[\w-]+/([a-z0-9-]+)/aws4_request")
_SCHEDULER = {"POST": "CreateSchedule", "DELETE": "DeleteSchedule"}


class AwsPort(LoopbackServer):
    def __init__(self, port: int, stack: Stack, host: str = HOST) -> None:
        assert isinstance(stack.backend, MotoBackend)
        super().__init__(port, stack.threads, host)
        self._aws = stack.backend.aws

    def answer(self, method: str, target: str, headers: dict[str, str], body: bytes) -> Response:
        signed = _SIGNED_FOR.search(headers.get("authorization", ""))
        if signed is None or "origin" in headers:
            raise Forbidden("forbidden", "This port answers only AWS SDKs.")
        operation = headers.get("x-amz-target", "").rpartition(".")[2]
        if signed[1] == "scheduler" and target.startswith("/schedules/"):
            operation = _SCHEDULER.get(method, "")
        kept = {name.title(): value for name, value in headers.items() if name != "host"}
        return self._aws.handle(AwsCall(None, signed[1], operation, method, target, kept, body))
