"""Where an MCP server that is a command runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, runtime_checkable


@runtime_checkable
class Workspace(Protocol):
    """A command back end whose commands are processes on this machine. A stack's is not one."""

    workspace: Path

    def environment(self, variables: Mapping[str, str]) -> dict[str, str]: ...
