"""AWS, as moto in this process. Requests go to it directly, so none of them opens a socket."""

import json
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import boto3
import botocore.session
import moto.core.utils
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.loaders import create_loader
from moto.backends import get_backend
from moto.core.base_backend import BackendDict
from moto.core.botocore_stubber import BotocoreStubber, MockRawResponse

from tickler.aws.clients import Clients
from tickler.aws.table import key_attributes
from tickler.records.record import Key
from tickler_cli.local.backend import current_function
from tickler_cli.local.clocks import RealClock
from tickler_cli.local.http_server import Response
from tickler_cli.local.template import ACCOUNT, REGION, Template

# Never connected to. Were a request ever to slip past moto, it would stay on this machine.
ENDPOINT = "http://127.0.0.1:9"
# Ten years. In moto an expired message, as after a laptop's long sleep, blocks the messages behind it.
RETENTION_SECONDS = 10 * 365 * 86_400


@dataclass(frozen=True)
class AwsCall:
    """One request to AWS."""

    function: str | None
    """The function whose role it would be made under."""
    service: str
    operation: str
    method: str
    path: str
    headers: dict[str, str]
    body: bytes

    @cached_property
    def params(self) -> dict[str, Any]:
        if self.service == "sns":
            return dict(parse_qsl(self.body.decode()))
        params: dict[str, Any] = json.loads(self.body or "{}")
        if self.service == "scheduler":
            address = urlsplit(self.path)
            params = {"GroupName": dict(parse_qsl(address.query)).get("groupName")} | params
            params["Name"] = address.path.rpartition("/")[2]
        return params


class MockAws:
    def __init__(self, clock: RealClock, lock: threading.RLock) -> None:
        # moto is not thread-safe: without this, two writers can both win one conditional write.
        self._lock = lock
        self.watchers: list[Callable[[AwsCall], None]] = []
        """Called with each call that succeeded, under the lock and before it returns."""
        self._moto = BotocoreStubber()
        self.clients = Clients(self._session(), ENDPOINT)
        BackendDict.reset()
        # An internal of moto's, which makes SQS delays follow our clock.
        moto.core.utils.utcnow = lambda: datetime.fromtimestamp(clock.seconds(), UTC).replace(tzinfo=None)

    def provision(self, template: Template) -> None:
        for logical in template.of_type("AWS::DynamoDB::Table"):
            self.clients["dynamodb"].create_table(**template.table(logical))
        queues = {logical: template.properties(logical) for logical in template.of_type("AWS::SQS::Queue")}
        for logical in sorted(queues, key=lambda each: "RedrivePolicy" in queues[each]):
            attributes = {
                name: each if isinstance(each, str) else json.dumps(each) for name, each in queues[logical].items()
            }
            attributes["MessageRetentionPeriod"] = str(RETENTION_SECONDS)
            self.clients["sqs"].create_queue(QueueName=template.name(logical), Attributes=attributes)
        for logical in template.of_type("AWS::Scheduler::ScheduleGroup"):
            self.clients["scheduler"].create_schedule_group(Name=template.name(logical))
        for logical in template.of_type("AWS::SNS::Topic"):
            self.clients["sns"].create_topic(Name=template.name(logical))

    def load(self, table: str, key: Key, item: dict[str, Any] | None) -> None:
        """Set or remove an item, in its wire form, without a request. Watchers are not called."""
        backend = get_backend("dynamodb")[ACCOUNT][REGION]
        if item is None:
            backend.delete_item(table, key_attributes(key))
        else:
            backend.put_item(table, item, overwrite=True)

    def handle(self, call: AwsCall) -> Response:
        url = f"https://{call.service}.{REGION}.amazonaws.com{call.path}"
        request = AWSPreparedRequest(call.method, url, call.headers, call.body, stream_output=False)
        with self._lock:
            status, headers, body = self._moto.process_request(request) or (404, {}, "")
            if status < 300:
                for watcher in self.watchers:
                    watcher(call)
        return (
            status,
            {name: str(each) for name, each in headers.items()},
            body.encode() if isinstance(body, str) else body,
        )

    def _session(self) -> Any:
        """One that knows nothing of the user's own AWS profile, which a `bedrock:` model is left free to use."""
        unset, nowhere = (None, None, None, None), (None, None, os.devnull, None)
        core = botocore.session.Session({"profile": unset, "config_file": nowhere, "credentials_file": nowhere})
        core.register_component("data_loader", _service_models())
        core.register("before-send", self._send)
        return boto3.Session("local", "local", region_name=REGION, botocore_session=core)

    def _send(self, request: AWSPreparedRequest, event_name: str, **others: object) -> AWSResponse:
        _, service, operation = event_name.split(".")
        body = request.body.encode() if isinstance(request.body, str) else request.body or b""
        headers = {name: each.decode() if isinstance(each, bytes) else each for name, each in request.headers.items()}
        function, path = current_function.get(), request.url.removeprefix(ENDPOINT)
        call = AwsCall(function, service.removeprefix("cloudwatch-"), operation, request.method, path, headers, body)
        status, answer_headers, answer = self.handle(call)
        return AWSResponse(request.url, status, answer_headers, MockRawResponse(answer))


@cache
def _service_models() -> Any:
    return create_loader()
