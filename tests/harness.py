"""A local stack on a stopped clock, driven through its handlers."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime

from botocore.exceptions import ClientError

from tickler.engine.queues import WakeUp
from tickler.records.record import SessionRef
from tickler.schedules import format_instant, parse_duration
from tickler_cli.local.clocks import StoppedClock
from tickler_cli.local.gateway import api_event
from tickler_cli.local.stack import TENANT, Setup, Stack

MONDAY = "2027-01-11T07:00:00Z"
ADMIN_KEY = "the-admin-key"


def block(**command):
    return f"```nclaw:schedule\n{json.dumps(command)}\n```"


def aws_error(code="InternalServerError"):
    return ClientError({"Error": {"Code": code, "Message": "injected"}}, "Injected")


class Killed(BaseException):
    """The invocation ends here, with no chance to tidy up."""


def kill():
    raise Killed


def at_once(count, act):
    """The results of `act(i)` on `count` threads that start together."""
    barrier = threading.Barrier(count)

    def racing(index):
        barrier.wait()
        return act(index)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(racing, range(count)))


@dataclass
class Answer:
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text) if self.text else None

    @property
    def ok(self):
        """The body of an answer that must be a success."""
        assert self.status < 300, self.text
        return self.json

    @property
    def refusal(self):
        return self.status, self.json.get("code")

    @property
    def detail(self):
        return self.json["detail"]


class Client:
    """The API as one key sees it. A path with no leading slash is under the client's session."""

    def __init__(self, world, key, session="main"):
        self.world, self.key, self.session = world, key, session

    def send(self, method, path, body=None, headers=None):
        if not path.startswith("/"):
            path = f"/v1/sessions/{self.session}/{path}".rstrip("/")
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        headers = ({"Authorization": f"Bearer {self.key}"} if self.key else {}) | (headers or {})
        stack = self.world.stack
        answer = stack.invoke(stack.functions["Api"], api_event(method, path, headers, data))
        return Answer(answer["statusCode"], answer["headers"], answer["body"])

    def get(self, path=""):
        return self.send("GET", path)

    def post(self, path, /, **body):
        return self.send("POST", path, body)

    def patch(self, path="", /, **body):
        return self.send("PATCH", path, body)

    def put(self, path, /, **body):
        return self.send("PUT", path, body)

    def delete(self, path=""):
        return self.send("DELETE", path)

    def items(self, path):
        """All of a list, oldest first."""
        found, cursor = [], ""
        while cursor is not None:
            page = self.get(f"{path}{'&' if '?' in path else '?'}limit=100{cursor}").ok
            found += page["items"]
            cursor = page["next"] and f"&cursor={page['next']}"
        return found[::-1]

    def create(self, **fields):
        """The id of a new task."""
        return self.post("tasks", **fields).ok["id"]

    def task(self, task_id):
        return self.get(f"tasks/{task_id}").ok

    def runs(self, task_id):
        return self.items(f"tasks/{task_id}/runs")

    def signals(self, kind=None):
        return [signal for signal in self.items("signals") if kind in (None, signal["kind"])]

    def say(self, text):
        return self.post("messages", text=text).ok

    def in_session(self, session):
        return Client(self.world, self.key, session)

    def with_key(self, *permissions, session=None):
        key = self.post("/v1/keys", permissions=list(permissions), session=session).ok["key"]
        return Client(self.world, key, session or self.session)


class World:
    """The stack, its clock and its AWS. Nothing happens in it until `settle` or `advance`, and then on this thread."""

    def __init__(self, now=MONDAY, *, parameters=None, variables=None, commands=None, journal=None):
        self.clock = StoppedClock(datetime.fromisoformat(now))
        setup = Setup(
            key=ADMIN_KEY,
            clock=self.clock,
            parameters={"Model": "none"} | (parameters or {}),
            variables=variables or {},
            commands=commands,
            journal=journal,
        )
        self.stack = Stack(setup)
        self.services = self.stack.services
        self.aws = self.stack.cloud.clients
        self.api = Client(self, ADMIN_KEY)
        self.session_ref = SessionRef(TENANT, "main")

    @property
    def now(self):
        return format_instant(self.clock.now())

    def settle(self):
        self.stack.settle()

    def advance(self, by):
        self.stack.advance(parse_duration(by).total_seconds())

    def advance_to(self, instant):
        self.stack.advance((datetime.fromisoformat(instant) - self.clock.now()).total_seconds())

    def pass_time(self, by):
        """Move the clock with nothing being handled: an outage, or time spent inside a step."""
        self.clock.move_to(self.clock.seconds() + parse_duration(by).total_seconds())

    def invoke(self, function, event):
        return self.stack.invoke(self.stack.functions[function], event)

    def run_only(self, function):
        """Let one function do what is due, and leave the other queues as they are."""
        while invocation := self.stack.take(self.stack.functions[function]):
            self.stack.run(invocation)

    def wake(self, kind, name, at=None):
        """Deliver a wake-up as a Scheduler entry would."""
        instant = datetime.fromisoformat(at) if at else self.clock.now()
        return self.invoke("Timer", json.loads(WakeUp(self.session_ref.key(kind, name), instant).to_json()))

    def entries(self):
        """The Scheduler entries that exist."""
        group = self.stack.resources.schedule_group
        listed = self.aws["scheduler"].list_schedules(GroupName=group)["Schedules"]
        return [self.aws["scheduler"].get_schedule(GroupName=group, Name=each["Name"]) for each in listed]

    def table(self):
        pages = self.aws["dynamodb"].get_paginator("scan").paginate(TableName=self.stack.resources.table)
        return [item for page in pages for item in page["Items"]]

    def record_calls(self):
        """A list that fills with the functions' AWS calls from now on."""
        calls = []
        self.intercept(lambda call, proceed: calls.append(call) or proceed())
        return calls

    def intercept(self, around):
        """`around(call, proceed)` stands in for each AWS call that a function makes. It runs outside moto's lock."""
        cloud = self.stack.cloud
        inner = cloud.handle
        cloud.handle = lambda call: around(call, lambda: inner(call)) if call.function else inner(call)

    def once(self, matches, act, *, after=False):
        """Do `act()` just before, or after, the first call that `matches`: a rival's move, or a raise for a crash."""
        pending = [act]

        def around(call, proceed):
            if not (pending and matches(call)):
                return proceed()
            action = pending.pop()
            if not after:
                action()
                return proceed()
            answer = proceed()
            action()
            return answer

        self.intercept(around)
        return pending

    def fail(self, matches, *, after=False):
        def crash():
            raise aws_error()

        return self.once(matches, crash, after=after)


def writing(kind, containing="", by=None):
    """Matches a write of that kind of record, whose stored JSON holds that text."""

    def matches(call):
        item = call.params["Item"] if call.operation == "PutItem" else None
        if item is None or by not in (None, call.function):
            return False
        return item["sk"]["S"].partition("#")[0] == kind and containing in item["body"].get("S", "")

    return matches


def calling(operation, by=None):
    return lambda call: call.operation == operation and by in (None, call.function)
