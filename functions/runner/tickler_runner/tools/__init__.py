"""The tools that a model can call. Each module here is one source of tools; an executor lists the sources it uses."""

from tickler_runner.tools.source import ToolResult, ToolSource, list_tools, make_call

__all__ = ["ToolResult", "ToolSource", "list_tools", "make_call"]
