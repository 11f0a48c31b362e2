"""What a task remembers of the request that defined it, so that the same request made later changes nothing."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Definition:
    wording: str
    """A digest of `when`, or of `type` and `value`, as written."""
    read_at: datetime
    """When that wording was first read. "In 2 hours" and "every other Tuesday" count from then."""
    body: str
    """A digest of all the fields."""
