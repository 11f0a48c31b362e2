"""One request to a language model. The model library takes seconds to import, so it is loaded on first use."""

from tickler_runner.model.request import ask
from tickler_runner.model.types import (
    Answer,
    Answered,
    NoAnswer,
    Provider,
    Said,
    TimedOut,
    Tool,
    ToolCall,
    TooLong,
    ToolResult,
    ToolsRefused,
    Turn,
)

__all__ = [
    "Answer",
    "Answered",
    "NoAnswer",
    "Provider",
    "Said",
    "TimedOut",
    "TooLong",
    "Tool",
    "ToolCall",
    "ToolResult",
    "ToolsRefused",
    "Turn",
    "ask",
]
