"""The user's time zone, as this machine has it."""

import os
import re
import warnings

from tickler.errors import Refusal
from tickler.schedules import find_zone

# In TZ, UTC+2 is two hours behind UTC. Which way its author meant it cannot be known.
_POSIX_OFFSET = re.compile(r"(UTC|GMT) ?[+-]", re.IGNORECASE)


def local_timezone() -> str | None:
    """None if the machine names no zone, or one that is not known."""
    import tzlocal

    name: str | None = os.environ.get("TZ", "").removeprefix(":")
    try:
        if not name or name.startswith("/"):
            with warnings.catch_warnings(action="ignore"):
                name = tzlocal.get_localzone_name()
        return find_zone(name) if name and not _POSIX_OFFSET.match(name) else None
    except (Refusal, LookupError, OSError, ValueError):
        return None
