"""A small typed client for Tickler's HTTP API."""

from tickler_client.client import Client
from tickler_client.errors import ApiError, TicklerError, Unreachable
from tickler_client.session import Session
from tickler_client.transport import segment
from tickler_client.types import Answer, Json, Run, RunDetail, SessionSettings, Signal, Task, TaskFields
from tickler_client.version import __version__

__all__ = [
    "Answer",
    "ApiError",
    "Client",
    "Json",
    "Run",
    "RunDetail",
    "Session",
    "SessionSettings",
    "Signal",
    "Task",
    "TaskFields",
    "TicklerError",
    "Unreachable",
    "__version__",
    "segment",
]
