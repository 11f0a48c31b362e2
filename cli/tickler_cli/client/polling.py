"""Polling for runs and signals, since the API has no event stream."""

import time
from collections.abc import Iterator
from itertools import islice

from tickler_cli.client.api import Json
from tickler_cli.client.session import Session

# Most waits are short, so the first polls come quickly.
FIRST_PAUSE = 0.05
LONGEST_PAUSE = 1.0
UNFINISHED = ("queued", "running", "retrying")
# A new signal can be listed a little behind a newer one, so reading goes on past this many that are known.
OVERLAP = 10
MAX_REMEMBERED = 1_000


def poll(seconds: float = float("inf")) -> Iterator[None]:
    """Yields at once, and again after ever longer pauses until the time is up."""
    end, pause = time.monotonic() + seconds, FIRST_PAUSE
    yield
    while time.monotonic() < end:
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
        yield


def poll_run(session: Session, run_id: str) -> Iterator[Json]:
    """Yield the run's state at each poll, until it has ended."""
    for _ in poll():
        yield (run := session.get(f"runs/{run_id}"))
        if run["status"] not in UNFINISHED:
            return


class SignalFollower:
    """Gives each signal raised after it was made, once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._seen = dict.fromkeys(signal["id"] for signal in reversed(list(islice(self._newest(), OVERLAP * 2))))

    def mark_seen(self, signals: list[Json]) -> None:
        self._seen |= dict.fromkeys(signal["id"] for signal in signals)

    def fetch_new(self) -> list[Json]:
        """Oldest first."""
        new, known = [], 0
        for signal in self._newest():
            if signal["id"] not in self._seen:
                new.append(signal)
            elif (known := known + 1) >= OVERLAP:
                break
        new.reverse()
        self._seen = dict.fromkeys(list(self._seen)[-MAX_REMEMBERED:])
        self.mark_seen(new)
        return new

    def _newest(self) -> Iterator[Json]:
        return self._session.items("signals", limit=OVERLAP * 2)
