"""`tickler serve`, without its terminal: the stack, its workers and its ports, from the user's options."""

import base64
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TypeVar

from dotenv import dotenv_values

from tickler.aws.table import from_attributes
from tickler.engine.items import from_item
from tickler.errors import Conflict, Invalid, quoted
from tickler.records.signal import Signal
from tickler.runtime import telemetry
from tickler.runtime.settings import PROVIDERS
from tickler_cli.local.clocks import RealClock, StoppedClock
from tickler_cli.local.data_folder import Address, DataFolder, announce_server, withdraw_server
from tickler_cli.local.gateway import Gateway, LoopbackServer
from tickler_cli.local.moto_engine.aws_port import AwsPort
from tickler_cli.local.moto_engine.mock_aws import AwsCall
from tickler_cli.local.moto_engine.writes import writes_in
from tickler_cli.local.processes import Processes
from tickler_cli.local.stack import Setup, Stack
from tickler_cli.local.workers import Workers

Listener = TypeVar("Listener", bound=LoopbackServer)

# Under a stopped clock, the real time that a running command gets before the clock moves.
COMMAND_GRACE_SECONDS = 2
LOG_BYTES = 10_000_000
# More than a stack's default, which has to fit a new account's quota. Each receiver that hangs holds one.
COURIERS = 12


@dataclass(frozen=True, kw_only=True)
class Options:
    port: int
    data: Path
    timezone: str
    workspace: Path | None = None
    env_file: Path | None = None
    allow_private_hosts: bool = False
    clock: datetime | None = None
    aws_port: int | None = None


@dataclass(frozen=True)
class Server:
    address: Address
    stack: Stack
    folder: DataFolder


@contextmanager
def local_server(
    options: Options, environment: Mapping[str, str], on_signal: Callable[[Signal], None]
) -> Iterator[Server]:
    """`on_signal` is called as each signal fires, under the stack's lock, so it must not block."""
    parameters = {"Timezone": options.timezone, "Model": _model(environment), "CourierConcurrency": str(COURIERS)}
    variables = {name: environment.get(name, "") for name in ("TICKLER_MODEL_URL", "TICKLER_MODEL_KEY")}
    variables["TICKLER_ALLOW_PRIVATE_HOSTS"] = str(options.allow_private_hosts).lower()
    os.environ["POWERTOOLS_METRICS_DISABLED"] = "true"
    if not parameters["Model"].startswith("bedrock:"):
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

    with ExitStack() as cleanup:
        folder = DataFolder(options.data)
        cleanup.callback(folder.release)
        cleanup.enter_context(_logging_to(folder.log))
        key = environment.get("TICKLER_KEY", "").strip() or folder.admin_key()
        commands = _commands(options, folder)
        if commands:
            cleanup.callback(commands.close)
        clock = StoppedClock(options.clock) if options.clock else RealClock()
        setup = Setup(
            key=key, clock=clock, parameters=parameters, variables=variables, commands=commands, journal=folder.journal
        )
        stack = Stack(setup)
        cleanup.callback(stack.close)
        stack.cloud.watchers.append(lambda call: _watch_signals(call, on_signal))
        workers = Workers(stack)

        def advance(seconds: float) -> None:
            if commands:
                commands.wait(COMMAND_GRACE_SECONDS)
            workers.advance(seconds)

        gateway = _listening(lambda: Gateway(options.port, stack, advance), "--port")
        cleanup.callback(gateway.stop)
        if (aws_port := options.aws_port) is not None:
            cleanup.callback(_listening(lambda: AwsPort(aws_port, stack.cloud), "--aws-port").stop)
        workers.start()
        cleanup.callback(workers.stop)
        address = Address(gateway.url, key)
        announce_server(address)
        cleanup.callback(withdraw_server, address)
        yield Server(address, stack, folder)


def _model(environment: Mapping[str, str]) -> str:
    model = environment.get("TICKLER_MODEL", "").strip() or "none"
    provider, _, name = model.partition(":")
    if model not in ("none", "external") and not (provider in PROVIDERS and name):
        detail = f"TICKLER_MODEL {quoted(model)} must be bedrock:ID, anthropic:ID, openai:ID, external or none."
        raise Invalid("invalid_model", detail)
    return model


def _commands(options: Options, folder: DataFolder) -> Processes | None:
    if options.workspace is None:
        if options.env_file:
            raise Invalid("commands_off", "--env-file is for commands, so it needs --workspace too.")
        return None
    try:
        values = dotenv_values(options.env_file, interpolate=False, encoding="utf-8-sig") if options.env_file else {}
    except UnicodeError:
        raise Invalid("invalid_env_file", f"--env-file {options.env_file} is not UTF-8. Save it as that.") from None
    variables = {name: value for name, value in values.items() if value is not None}
    return Processes(options.workspace, variables, folder.commands)


def _listening(bind: Callable[[], Listener], option: str) -> Listener:
    try:
        return bind().start()
    except OSError as error:
        raise Conflict(
            "port_in_use", f"Cannot listen on that port: {error.strerror}. Choose another {option}."
        ) from None


def _watch_signals(call: AwsCall, on_signal: Callable[[Signal], None]) -> None:
    for key, item in writes_in(call):
        if key.kind == "signal" and item and item["version"]["N"] == "1":
            body = {"B": base64.b64decode(item["body"]["B"])} if "B" in item["body"] else item["body"]
            on_signal(from_item(Signal, from_attributes(item | {"body": body})))


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    logger, usual = logging.getLogger(telemetry.logger.name), telemetry.logger.registered_handler
    to_file = RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1)
    to_file.setFormatter(usual.formatter)
    logger.addHandler(to_file)
    logger.removeHandler(usual)
    try:
        yield
    finally:
        logger.addHandler(usual)
        logger.removeHandler(to_file)
        to_file.close()
