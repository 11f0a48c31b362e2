"""Supervised background threads. One that fails is logged, reported by `/v1/health`, and run again."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from tickler.engine.errors import Unavailable
from tickler.runtime import telemetry

# The wait after each failure in a row. The last one repeats.
RETRY_SECONDS = (0.5, 1, 2, 5)


@dataclass(eq=False)
class _Status:
    name: str
    limit: float | None
    began: float | None = None
    """When the step under way began, on the monotonic clock."""
    error: str | None = None
    """Why the last step failed."""


class Threads:
    def __init__(self) -> None:
        self.stopped = threading.Event()
        self._statuses: list[_Status] = []

    def repeat(self, name: str, step: Callable[[], object], *, pause: float = 0, limit: float | None = None) -> None:
        """Call `step` again and again on a new thread, `pause` seconds apart, until `stop` or until it raises
        `StopIteration`.

        A step does one unit of work, such as one poll, and returns. The server is unhealthy from when a step raises
        until one returns, and while a step has run for more than `limit` seconds.
        """
        status = _Status(name, limit)
        self._statuses.append(status)
        threading.Thread(target=self._supervise, args=(status, step, pause), name=name, daemon=True).start()

    def stop(self) -> None:
        """A step under way is not waited for."""
        self.stopped.set()

    def check_health(self) -> None:
        for status in list(self._statuses):
            began = status.began
            if status.error:
                raise Unavailable(f"The {status.name} thread failed with {status.error}. tickler.log has the place")
            if began and status.limit and time.monotonic() - began > status.limit:
                raise Unavailable(f"The {status.name} thread has been stuck for over {status.limit:g} seconds")

    def _supervise(self, status: _Status, step: Callable[[], object], pause: float) -> None:
        failures, wait = 0, 0.0
        while not self.stopped.wait(wait):
            status.began = time.monotonic()
            try:
                step()
                status.error, failures, wait = None, 0, pause
            except StopIteration:
                break
            except BaseException as error:  # even SystemExit, which would end the thread in silence
                status.error = type(error).__name__
                wait = RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)]
                failures += 1
                if not self.stopped.is_set():
                    telemetry.fault("thread failed", error, worker=status.name)
            status.began = None
        self._statuses.remove(status)
