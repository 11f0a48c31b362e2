"""Logs and metrics. They hold ids and numbers, never what a user or a model wrote."""

import os
import traceback
from typing import Literal

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import single_metric

from tickler.records.record import Key

Metric = Literal["Lateness", "RunWait", "FailedRuns", "FailedDeliveries", "SweeperRepairs", "Tokens", "Faults"]

logger = Logger(utc=True)


def event(message: str, key: Key | None = None, **facts: object) -> None:
    logger.info(message, extra=_ids(key) | facts, stacklevel=3)


def fault(message: str, error: BaseException, key: Key | None = None, **facts: object) -> None:
    """An exception's own message may quote its input, so only its type, its AWS code and its place are logged."""
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    error = error.__cause__ or error  # an engine wraps its library's errors
    response = getattr(error, "response", None)
    code = response.get("Error", {}).get("Code") if isinstance(response, dict) else None
    about = {"error": type(error).__name__, "code": code, "operation": getattr(error, "operation_name", None)}
    logger.error(message, extra=_ids(key) | facts | about | {"frames": frames}, stacklevel=3)
    measure("Faults")


def measure(metric: Metric, value: float = 1) -> None:
    if os.environ.get("POWERTOOLS_METRICS_DISABLED") == "true":  # Powertools would build it, and then drop it
        return
    unit = "Seconds" if metric in ("Lateness", "RunWait") else "Count"
    with single_metric(name=metric, unit=unit, value=value, namespace="Tickler"):  # type: ignore[arg-type]
        pass


def _ids(key: Key | None) -> dict[str, object]:
    if key is None:
        return {}
    ids: dict[str, object] = dict(zip(("tenant", "session"), key.pk.split("#")[1:], strict=False))
    kind, _, name = key.sk.partition("#")
    return ids | ({f"{kind}_id": name} if name else {})
