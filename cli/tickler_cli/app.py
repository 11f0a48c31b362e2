"""The command line with every command loaded, to run in the same process."""

from tickler_cli.command_table import build_app

app = build_app()
