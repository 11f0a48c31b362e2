"""The template's functions, run in this process on moto. There is no second implementation of anything they do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tickler import services
from tickler.actions.keys import store_key
from tickler.actions.rearm import rearm
from tickler.aws.engine import build_engine
from tickler.aws.resources import Resources
from tickler.aws.table import key_of
from tickler.engine.commands import Commands
from tickler.runtime import telemetry
from tickler.runtime.settings import Settings
from tickler.services import Services
from tickler_cli.local.clocks import RealClock, StoppedClock
from tickler_cli.local.journal import Journal
from tickler_cli.local.moto_engine.mock_aws import MockAws
from tickler_cli.local.moto_engine.triggers import Invocation, Triggers
from tickler_cli.local.template import Function, Template

TENANT = "default"


@dataclass(frozen=True, kw_only=True)
class Setup:
    key: str = field(repr=False)
    """The admin key."""
    clock: RealClock
    parameters: Mapping[str, str]
    """The template's."""
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    """For the settings that a deployed stack does not offer."""
    commands: Commands | None = None
    journal: Path | None = None


@dataclass(frozen=True)
class Context:
    """What a handler needs of Lambda's context."""

    clock: RealClock
    ends_at: float

    def get_remaining_time_in_millis(self) -> int:
        return int((self.ends_at - self.clock.seconds()) * 1000)


class Stack:
    """One at a time in a process, since moto's state and the handlers' services are global."""

    def __init__(self, setup: Setup) -> None:
        self.clock = setup.clock
        self.template = Template(setup.parameters)
        self.functions = {function.name: function for function in self.template.functions()}
        self.environment = self.template.environment() | dict(setup.variables)
        self.cloud = MockAws(setup.clock)
        self.cloud.provision(self.template)
        settings = Settings.read(self.environment)
        self.resources = Resources.read(self.environment)
        engine = build_engine(self.environment, self.cloud.clients, setup.clock.now)
        self.services = services.install(Services(settings, engine, setup.clock.now, setup.commands))
        self.triggers = Triggers(self.cloud, setup.clock, self.resources.table)
        self.cloud.watchers.append(self.triggers.watch)
        # Before the journal watches, so that a key which is no longer given stops working.
        store_key(self.services.store, self.clock.now, setup.key, TENANT, ["admin"])
        self._journal = setup.journal and self._restore(Journal(setup.journal))

    def close(self) -> None:
        with self.cloud.lock:
            if self._journal:
                self._journal.close()

    def invoke(self, function: Function, event: dict[str, Any]) -> Any:
        handler = function.load()
        with self.cloud.acting_as(function.name):
            return handler(event, Context(self.clock, self.clock.seconds() + function.timeout))

    def take(self, function: Function) -> Invocation | None:
        with self.cloud.lock:
            return self.triggers.take(function)

    def run(self, invocation: Invocation) -> None:
        answer = None
        try:
            answer = self.invoke(invocation.function, invocation.event)
        except Exception as error:
            telemetry.fault("invocation failed", error, function=invocation.function.name)
        with self.cloud.lock:
            self.triggers.finish(invocation, answer)

    def settle(self) -> None:
        """Do everything that is due, on this thread."""
        while invocation := next(filter(None, map(self.take, self.functions.values())), None):
            self.run(invocation)

    def next_time(self) -> float | None:
        with self.cloud.lock:
            times = [self.triggers.next_time(function) for function in self.functions.values()]
        return min((time for time in times if time is not None), default=None)

    def advance(self, seconds: float, settle: Callable[[], None] | None = None) -> None:
        """Move a stopped clock, handling each wake-up at its own time."""
        assert isinstance(self.clock, StoppedClock)
        settle, end = settle or self.settle, self.clock.seconds() + seconds
        settle()
        while (time := self.next_time()) is not None and time <= end:
            self.clock.move_to(time)
            settle()
        self.clock.move_to(end)
        settle()

    def _restore(self, journal: Journal) -> Journal:
        for item in journal.open():
            self.cloud.load(self.resources.table, item)
            self.triggers.note_item(key_of(item), item)
        self.cloud.watchers.insert(0, journal.watch)
        rearm(self.services, workers_gone=True)
        return journal
