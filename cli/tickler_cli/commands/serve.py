"""The options of `tickler serve`. `server_terminal` has the rest, which is slow to load."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tickler.errors import Invalid
from tickler.schedules import find_zone, parse_instant
from tickler_cli.client.servers import DEFAULT_PORT
from tickler_cli.client.timezone import local_timezone
from tickler_cli.commands.context import Cli
from tickler_cli.local.data_folder import default_folder
from tickler_cli.terminal.prompt import exit_on_signals

Workspace = Annotated[
    Path | None,
    typer.Option(exists=True, file_okay=False, metavar="DIR", help="Turn commands on, and run them here, as you."),
]
EnvFile = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, metavar="FILE", help="NAME=value lines for commands.")
]


def serve(
    cli: Cli,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port, on loopback. 0 takes any that is free.")
    ] = DEFAULT_PORT,
    data: Annotated[
        Path | None,
        typer.Option(file_okay=False, metavar="DIR", help="Where tasks are kept. The user's data folder by default."),
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of new sessions. This machine's by default.")
    ] = None,
    workspace: Workspace = None,
    env_file: EnvFile = None,
    allow_private_hosts: Annotated[
        bool, typer.Option("--allow-private-hosts", help="Let webhooks, skills and fetch reach the local network.")
    ] = False,
    clock: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop the clock at this time. POST /_local/advance moves it.")
    ] = None,
    aws_port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="Open moto on this port, for `sam local`.")
    ] = None,
    engine: Annotated[
        Literal["sqlite", "moto"] | None,
        typer.Option(help="sqlite by default. moto runs the AWS code, far more slowly; --aws-port implies it."),
    ] = None,
) -> None:
    """Run Tickler on this machine, with no AWS account.

    TICKLER_MODEL sets the model: bedrock:ID, anthropic:ID, openai:ID or external. TICKLER_MODEL_URL and
    TICKLER_MODEL_KEY say how to reach it. TICKLER_KEY is the admin key; without it, one is made and kept.
    """
    if engine == "sqlite" and aws_port is not None:
        raise Invalid("invalid_engine", "--aws-port opens moto, so it cannot be used with --engine sqlite.")
    zone = local_timezone() if timezone is None else find_zone(timezone)
    if zone is None:
        cli.screen.note(("This machine's time zone is not known, so UTC is used. Set yours with --timezone.", "yellow"))
        zone = "UTC"
    stopped_at = None if clock is None else parse_instant(clock, zone, field="--clock")
    with exit_on_signals():
        from tickler_cli.commands.server_terminal import run_server
        from tickler_cli.local.server import Options

        options = Options(
            port=port,
            data=(data or default_folder()).absolute(),
            timezone=zone,
            workspace=workspace and workspace.absolute(),
            env_file=env_file,
            allow_private_hosts=allow_private_hosts,
            clock=stopped_at,
            aws_port=aws_port,
            engine=engine or "sqlite",
        )
        run_server(cli, options)
