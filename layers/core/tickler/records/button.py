"""A button under a message."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Button:
    label: str
    data: str
    """What a press sends back. Telegram allows 64 bytes."""
