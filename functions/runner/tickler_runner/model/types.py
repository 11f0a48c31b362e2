"""What the runner says to a model and hears back, in no provider's terms."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tickler.errors import Failure

# Room to think and to answer, yet no more than most models allow: a higher figure is a 400, not a cap.
MAX_TOKENS = 8192


@dataclass(frozen=True)
class Provider:
    model: str
    """`bedrock:ID`, `anthropic:ID` or `openai:ID`."""
    url: str | None = None
    key: str | None = field(default=None, repr=False)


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
    """Has text, calls or both. Text that was cut off at `MAX_TOKENS` ends with a line that says so."""

    text: str
    calls: tuple[ToolCall, ...]
    raw: str
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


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


class NoAnswer(Failure):
    """The model answered with nothing of use. Its tokens were still spent, and count against a daily limit."""

    def __init__(self, detail: str, spent: Answer, *, permanent: bool = False) -> None:
        super().__init__(detail, permanent=permanent)
        self.input_tokens = spent.input_tokens
        self.output_tokens = spent.output_tokens
        self.cost_usd = spent.cost_usd
