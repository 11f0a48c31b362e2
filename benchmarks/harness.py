"""A real local server for a benchmark, on a port and in a folder of its own."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest.mock import patch

import urllib3

from tickler.aws.table import to_attributes
from tickler.engine.items import to_item
from tickler.records.record import Record
from tickler.records.signal import Signal
from tickler_cli.local.server import Options, Server, local_server

KEY = "benchmark"
MONDAY = datetime.fromisoformat("2027-01-11T07:00:00Z")


@dataclass(frozen=True)
class Rig:
    server: Server

    def call(self, method: str, path: str, **body: Any) -> Any:
        url, headers = f"{self.server.address.url}{path}", {"Authorization": f"Bearer {KEY}"}
        answer = urllib3.request(method, url, json=body or None, headers=headers, timeout=600)
        if answer.status >= 300:
            raise SystemExit(f"{method} {path}: {answer.data.decode()}")
        return answer.json()

    def remind(self, session: str, text: str, **schedule: str) -> Any:
        return self.call("POST", f"/v1/sessions/{session}/tasks", reminder=text, **schedule)

    def store(self, records: Iterator[Record]) -> None:
        """As background for a measurement, and much more quickly than the API would."""
        stack = self.server.stack
        for number, record in enumerate(records):
            placed = replace(record, token="seeded", position=f"{0:011}-{number:020}")
            stack.cloud.load(stack.resources.table, to_attributes(to_item(placed)))


@contextmanager
def scratch_home() -> Iterator[Path]:
    """So that a benchmark's server is not taken for the user's own."""
    with tempfile.TemporaryDirectory() as folder:
        homes = {f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "DATA", "STATE")}
        with patch.dict(os.environ, homes):
            yield Path(folder)


@contextmanager
def running(clock: datetime | None = None, on_signal: Callable[[Signal], None] = lambda _: None) -> Iterator[Rig]:
    with scratch_home() as folder:
        options = Options(port=0, data=folder / "data", timezone="UTC", clock=clock)
        with local_server(options, {"TICKLER_KEY": KEY}, on_signal) as server:
            yield Rig(server)
