"""The time, in whole seconds of UTC: SQS delays and schedules are no finer."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], datetime]


def real_time() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
