"""Working with an older server, since a laptop is often upgraded before its stack."""

from copy import deepcopy
from typing import Any

from tickler_client.errors import ApiError, TicklerError
from tickler_client.types import Json

# The fields added since the first release, with the values that describe a server that lacks them.
_TASK: Json = {
    **dict.fromkeys(("name", "paused_until", "nag", "channels", "watch", "cwd", "metadata")),
    "skips": [],
    "urgent": False,
    "notify": "always",
    "memory": False,
    "auto_pause": True,
}
_RUN: Json = {"task_name": None, "unchanged": False, "difference": None}
_SIGNAL: Json = {
    **dict.fromkeys(("shortened", "note", "task_name", "metadata", "nag_at", "failed_channel")),
    "format": "text",
    "late": False,
    "missed": 0,
}
# Where an answer holds further objects. Other members may be a user's own JSON, which is left alone.
_NESTED = ("items", "results", "task", "tasks", "run", "signals")


def add_missing_fields(answer: Any, session: str) -> None:
    """Give the tasks, runs, signals and settings in a session's answer the fields that the server did not send."""
    if isinstance(answer, list):
        for each in answer:
            add_missing_fields(each, session)
    elif isinstance(answer, dict):
        answer |= {name: deepcopy(value) for name, value in _defaults(answer, session).items() if name not in answer}
        for name in _NESTED:
            add_missing_fields(answer.get(name), session)


def is_unsupported(error: TicklerError) -> bool:
    """Whether the server does not know the request's route, its method or one of its fields."""
    is_unknown_route = error.code == "not_found" and error.detail.startswith("There is no route")
    return isinstance(error, ApiError) and (is_unknown_route or error.code in ("method_not_allowed", "unknown_field"))


def _defaults(found: Json, session: str) -> Json:
    """Each kind of object is known by a field that only it has."""
    if "catch_up" in found:
        return _TASK | {"session": session}
    if "attempts" in found:
        return _RUN | {"session": session, "label": found.get("kind")}
    if "deliveries" in found:
        return _SIGNAL | {"session": session}
    return {"quiet_hours": None} if "live_tasks" in found else {}
