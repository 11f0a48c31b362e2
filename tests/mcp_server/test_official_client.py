"""The official client, against a real port."""

import asyncio

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


@pytest.fixture
def url(gateway):
    return f"{gateway.url}/v1/sessions/main/mcp?timezone=Europe/Berlin"


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_it_schedules_a_reminder_and_reads_its_result(world, api, url, mode, revision):
    headers = {"Authorization": f"Bearer {api.with_key(session='main').key}"}

    async def converse():
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            assert client.protocol_version == revision
            assert client.server_info.name == "tickler"
            assert "list_signals" in client.instructions
            assert "create_task" in [tool.name for tool in (await client.list_tools()).tools]

            unclear = await client.call_tool("create_task", {"reminder": "Call the bank.", "when": "tomorrow at 4"})
            assert unclear.is_error
            when = unclear.structured_content["error"]["candidates"][-1]
            made = await client.call_tool("create_task", {"reminder": "Call the bank.", "when": when})
            assert not made.is_error
            assert (await client.call_tool("list_signals")).structured_content["items"] == []

            world.advance("2d")

            (signal,) = (await client.call_tool("list_signals")).structured_content["items"]
            assert signal["task_id"] == made.structured_content["task"]["id"]
            assert (signal["text"], signal["fired_at"]) == ("Call the bank.", "2027-01-12T16:00:00+01:00")
            run = await client.call_tool("get_run", {"run_id": signal["run_id"]})
            assert run.structured_content["run"]["status"] == "succeeded"

    asyncio.run(converse())
