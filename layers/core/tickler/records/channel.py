"""A place that signals are pushed to. It is stored on its session or tenant."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Scope = Literal["session", "tenant"]


@dataclass(frozen=True, kw_only=True)
class Channel:
    name: str
    type: str
    settings: dict[str, str] = field(repr=False)
    """What its type needs, secrets included."""
    kinds: tuple[str, ...] | None = None
    created_at: datetime
    quiet_until: datetime | None = None
    """Its receiver asked, with Retry-After, to be sent nothing before this."""

    @property
    def reaches_people(self) -> bool:
        return self.type != "webhook"

    def wants(self, kind: str) -> bool:
        return self.kinds is None or kind in self.kinds


@dataclass(frozen=True)
class Route:
    """Names a channel. A session and its tenant may each have one of the same name."""

    scope: Scope
    name: str
