"""What a download or a command's output holds, once converted."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Format = Literal["html", "feed", "pdf", "json", "text"]


class Entry(NamedTuple):
    """One entry of a feed."""

    id: str
    text: str
    aliases: Sequence[str] = ()
    """Other ways to recognise it, for when its `id` changes."""


class Document(NamedTuple):
    text: str
    entries: list[Entry] | None = None
    """A feed's entries, newest first. None for any other document."""
    omitted: str | None = None
    """What was left out at a limit, if anything."""


class ConversionError(Exception):
    """The message is shown to the user."""


class InvalidSelector(ConversionError):
    """`select` is malformed, so trying again cannot help."""
