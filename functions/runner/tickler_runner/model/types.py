"""What the runner sends to a model and gets back, in no provider's terms."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tickler.errors import Failure
from tickler.runtime.settings import DEFAULT_MAX_TOKENS


@dataclass(frozen=True)
class Provider:
    model: str
    """`bedrock:ID`, `anthropic:ID` or `openai:ID`."""
    url: str | None = None
    key: str | None = field(default=None, repr=False)
    max_tokens: int = DEFAULT_MAX_TOKENS
    """The most that it may write in one answer, reasoning included."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    input: dict[str, Any] | None
    """None when the arguments are not a JSON object, or were cut off."""


@dataclass(frozen=True)
class Answer:
    """Has text, calls or both. Text that was cut off at `max_tokens` ends with a line that says so."""

    text: str
    calls: tuple[ToolCall, ...]
    raw: str
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    cut_off: bool = False


@dataclass(frozen=True)
class Said:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Answered:
    """An earlier `Answer.raw`. Models that reason want their signed reasoning back with a tool's result."""

    raw: str


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    name: str
    text: str


Turn = Said | Answered | ToolResult


class TimedOut(Exception):
    """The request outlived its `timeout`. The caller knows which limit that was."""


class ToolsRefused(Failure):
    """The server takes no request that offers tools."""


class TooLong(Failure):
    """The request does not fit the model's window or, with `output_only`, asks for more output than it can write."""

    def __init__(self, detail: str, limit: int | None, *, output_only: bool) -> None:
        super().__init__(detail, permanent=True)
        self.limit = limit
        """In tokens, if the server named it."""
        self.output_only = output_only


class NoAnswer(Failure):
    """The model's turn was empty or broken. Its tokens were still spent, and count against a daily limit."""

    def __init__(self, detail: str, spent: Answer | None = None, *, permanent: bool = False) -> None:
        super().__init__(detail, permanent=permanent)
        self.input_tokens = spent.input_tokens if spent else 0
        self.output_tokens = spent.output_tokens if spent else 0
        self.cost_usd = spent.cost_usd if spent else None
