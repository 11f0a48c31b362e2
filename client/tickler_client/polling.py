"""Polling for runs and signals, since the API has no event stream."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice

from tickler_client.transport import Routes
from tickler_client.types import Signal

# Most waits are short, so the first polls come quickly.
FIRST_DELAY = 0.05
LONGEST_DELAY = 1.0
UNFINISHED = ("queued", "running", "retrying")
# A new signal can be listed a little behind a newer one, so reading goes on past this many that are known.
OVERLAP = 10
MAX_REMEMBERED = 1_000


def poll(seconds: float = float("inf")) -> Iterator[None]:
    """Yield at once, and again after ever longer delays until the time is up."""
    end, delay = time.monotonic() + seconds, FIRST_DELAY
    yield
    while time.monotonic() < end:
        time.sleep(delay)
        delay = min(delay * 1.5, LONGEST_DELAY)
        yield


class SignalFollower:
    """Returns each signal that a session raises after the follower is made, once."""

    def __init__(self, session: Routes) -> None:
        self._session = session
        self._seen = dict.fromkeys(signal["id"] for signal in reversed(list(islice(self._newest(), OVERLAP * 2))))

    def mark_seen(self, signals: Iterable[Signal]) -> None:
        self._seen |= dict.fromkeys(signal["id"] for signal in signals)

    def fetch_new(self) -> list[Signal]:
        """Return the signals not yet seen, oldest first."""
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

    def _newest(self) -> Iterator[Signal]:
        return self._session.items("signals", limit=OVERLAP * 2)
