"""The table's copy on disk. A write is here before its caller hears that it succeeded."""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from tickler.errors import Conflict
from tickler_cli.local.moto_engine.mock_aws import AwsCall
from tickler_cli.local.moto_engine.writes import WireItem, writes_in

# NORMAL survives the death of the process. A power cut may cost the last moments, but never the file.
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS items (pk TEXT, sk TEXT, item TEXT NOT NULL, PRIMARY KEY (pk, sk));
"""


class Journal:
    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        self._database = sqlite3.connect(path, check_same_thread=False)  # the cloud's lock guards it
        self._path = path

    def open(self) -> Iterator[WireItem]:
        """Make it ready for writing, and give what it holds."""
        try:
            self._database.executescript(_SCHEMA)
            yield from (json.loads(item) for (item,) in self._database.execute("SELECT item FROM items"))
        except (sqlite3.DatabaseError, ValueError) as error:
            self.close()
            detail = f"{self._path} cannot be read ({error}). Restore it from a backup, or start with another --data."
            raise Conflict("corrupt_data", detail) from None

    def watch(self, call: AwsCall) -> None:
        with self._database:
            for key, item in writes_in(call):
                if item is None:
                    self._database.execute("DELETE FROM items WHERE pk = ? AND sk = ?", key)
                else:
                    self._database.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?)", (*key, json.dumps(item)))

    def close(self) -> None:
        self._database.close()
