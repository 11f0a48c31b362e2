"""`tickler mcp`, as a desktop host starts it."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.harness import ADMIN_KEY

pytestmark = pytest.mark.slow

TICKLER = str(Path(sys.executable).with_name("tickler"))


@pytest.mark.parametrize(
    ("mode", "revision", "options"), [("auto", "2026-07-28", []), ("legacy", "2025-11-25", ["--allow-commands"])]
)
def test_the_official_client_schedules_and_reads_the_result(world, api, gateway, commands, mode, revision, options):
    environment = {"TICKLER_URL": gateway.url, "TICKLER_KEY": ADMIN_KEY, "TZ": "Europe/Berlin"}
    server = StdioServerParameters(command=TICKLER, args=["mcp", "--session", "main", *options], env=environment)

    async def converse():
        async with Client(server, mode=mode) as client:
            assert client.protocol_version == revision
            assert "create_task" in [tool.name for tool in (await client.list_tools()).tools]
            await client.call_tool("create_task", {"reminder": "Ruf Jörg an.\n☎", "when": "tomorrow 9am"})
            command = await client.call_tool("create_task", {"command": "true", "when": "in 1 week"})
            assert command.is_error is not bool(options)

            world.advance("2d")

            (signal,) = (await client.call_tool("list_signals")).structured_content["items"]
            assert (signal["text"], signal["fired_at"]) == ("Ruf Jörg an.\n☎", "2027-01-12T09:00:00+01:00")

    asyncio.run(converse())


def test_with_no_server_it_lists_its_tools_and_tells_the_model_why_a_call_fails():
    def message(number, method, **params):
        return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})

    lines = [
        "\ufeff" + message(1, "initialize", protocolVersion="2025-03-26"),
        '{"jsonrpc": "2.0", "method": "notifications/initialized"}',
        "",
        "not JSON",
        f"[{message(2, 'tools/list')}, {message(3, 'tools/call', name='list_tasks')}]",
    ]
    ended = subprocess.run([TICKLER, "mcp"], input="\r\n".join(lines).encode(), capture_output=True, env=os.environ)

    agreed, unreadable, (listed, called) = map(json.loads, ended.stdout.splitlines())
    assert (ended.returncode, ended.stderr, agreed["result"]["protocolVersion"]) == (0, b"", "2025-03-26")
    assert (unreadable["error"]["code"], called["result"]["isError"]) == (-32700, True)
    assert "list_tasks" in [tool["name"] for tool in listed["result"]["tools"]]
    assert "tickler serve" in called["result"]["content"][0]["text"]
