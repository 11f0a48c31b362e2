"""The places that signals are pushed to."""

from typing import Annotated, Literal

import typer

from tickler_cli.client.errors import CliError
from tickler_cli.client.servers import DEFAULT_SESSION
from tickler_cli.client.session import CliSession
from tickler_cli.commands.context import Cli
from tickler_client import Json, segment
from tickler_client.polling import poll

# A send gets 10 seconds, and may first wait its turn.
TEST_SECONDS = 30.0

Name = Annotated[str, typer.Argument(metavar="NAME", help="The channel's name.")]
AllSessions = Annotated[bool, typer.Option("--all-sessions", help="The tenant's channel, which every session uses.")]


def list_channels(cli: Cli) -> None:
    """List the session's channels, and those of all sessions."""
    cli.screen.data(channels := every_channel(cli))
    rows = [
        [
            channel["name"],
            channel["type"],
            "all sessions" if channel["scope"] == "tenant" else cli.session_name,
            ", ".join(channel["kinds"] or ["all"]),
            ", ".join(f"{name} {value}" for name, value in channel["settings"].items()),
        ]
        for channel in channels
    ]
    if rows:
        cli.screen.table(["NAME", "TYPE", "FOR", "SIGNALS", "SETTINGS"], rows, flexible=["SIGNALS", "SETTINGS"])
    else:
        cli.screen.line("There are no channels, so signals go to the inbox alone. See `tickler channels add --help`.")


def add(
    cli: Cli,
    name: Name,
    type: Annotated[
        Literal["webhook", "slack", "discord", "telegram", "sns"],
        typer.Argument(metavar="TYPE", help="webhook, slack, discord, telegram or sns."),
    ],
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="For webhook, slack and discord.")] = None,
    token: Annotated[str | None, typer.Option("--token", metavar="TOKEN", help="For telegram: the bot's.")] = None,
    chat_id: Annotated[str | None, typer.Option(metavar="ID", help="For telegram: the chat.")] = None,
    thread_id: Annotated[str | None, typer.Option(metavar="ID", help="For telegram: a forum's topic.")] = None,
    api_url: Annotated[str | None, typer.Option(metavar="URL", help="For telegram: another Bot API server.")] = None,
    kinds: Annotated[str | None, typer.Option(metavar="A,B", help="Only these kinds of signal.")] = None,
    all_sessions: AllSessions = False,
) -> None:
    """Add a channel, or change one.

    Example: tickler channels add team slack --url https://hooks.slack.com/services/…
    """
    wanted = None if kinds is None else kinds.replace(",", " ").split()
    given = {"url": url, "token": token, "chat_id": chat_id, "thread_id": thread_id, "api_url": api_url}
    body = {field: value for field, value in {**given, "type": type, "kinds": wanted}.items() if value is not None}
    if not all_sessions:
        cli.session.ensure_exists()
    cli.screen.data(channel := cli.client.send("PUT", _path(cli, name, all_sessions), body))
    cli.screen.line(f"Saved the channel {name}. `tickler channels test {name}` tries it.")
    show_secret(cli, channel)


def remove(cli: Cli, name: Name, all_sessions: AllSessions = False) -> None:
    """Remove a channel."""
    if not all_sessions and _is_only_shared(cli, name):
        raise CliError("not_found", f"{name} is a channel of all sessions. Add --all-sessions to remove it from them.")
    cli.client.send("DELETE", _path(cli, name, all_sessions))
    cli.screen.data({"removed": name})
    cli.screen.line(f"Removed the channel {name}.")


def send_test(cli: Cli, name: Name, all_sessions: AllSessions = False) -> None:
    """Send a test message to a channel, and say whether it arrived."""
    with cli.screen.waiting(f"Sending to {name}"):
        fault = try_channel(cli, name, all_sessions or _is_only_shared(cli, name))
    if fault:
        raise CliError("not_delivered", f"{name} did not take the message: {fault}")
    cli.screen.data({"delivered": name})
    cli.screen.line(f"{name} took the message.")


def every_channel(cli: Cli) -> list[Json]:
    """Those that this key may see."""
    me = cli.client.get("/v1/whoami")
    tenant_admin = "admin" in me["permissions"] and me["session"] is None
    return [*cli.session.items("channels"), *(cli.client.items("/v1/channels") if tenant_admin else ())]


def try_channel(cli: Cli, name: str, all_sessions: bool) -> str | None:
    """What went wrong, if anything."""
    session = CliSession(cli.client, DEFAULT_SESSION) if all_sessions else cli.session  # where the API raises the test
    session.ensure_exists()
    path = f"signals/{cli.client.post(f'{_path(cli, name, all_sessions)}/test')['id']}"
    session.post(f"{path}/answer", answer="done")  # it is no news for the inbox
    for _ in poll(TEST_SECONDS):
        for delivery in session.get(path)["deliveries"]:
            if delivery["status"] == "delivered":
                return None
            if delivery["error"]:
                return str(delivery["error"])
    return f"nothing was sent in {TEST_SECONDS:.0f} seconds"


def show_secret(cli: Cli, record: Json) -> None:
    if secret := record.get("secret"):
        cli.screen.line("Requests to it are signed with this secret, which is shown only now:")
        cli.screen.beside("  ", (secret, "bold"), whole=True)


def _is_only_shared(cli: Cli, name: str) -> bool:
    return {channel["scope"] for channel in every_channel(cli) if channel["name"] == name} == {"tenant"}


def _path(cli: Cli, name: str, all_sessions: bool) -> str:
    return f"{'/v1' if all_sessions else cli.session.path}/channels/{segment(name)}"
