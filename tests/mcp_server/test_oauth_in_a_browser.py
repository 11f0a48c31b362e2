"""The official client, given only the address, signs in through Chromium."""

import asyncio
import queue
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect

from tests.browser import open_window
from tests.harness import ADMIN_KEY
from tests.mcp_server.oauth_calls import OAuthClient
from tests.receiver import Answer

pytestmark = pytest.mark.slow


class SignInAsked(Exception):
    pass


@pytest.fixture(scope="module")
def window():
    with open_window() as context:
        yield context


@pytest.fixture
def tab(window):
    """In Tokyo. Anything that the page's policy blocks fails the test."""
    page, blocked = window.new_page(), []
    page.on("console", lambda message: "Content Security Policy" in message.text and blocked.append(message.text))
    page.blocked = blocked
    yield page
    page.close()
    assert blocked == []


@pytest.mark.parametrize(("path", "challenge"), [("/mcp", True), ("/v1/sessions/work/mcp", False)])
def test_it_signs_in_schedules_refreshes_and_is_refused_once_revoked(world, api, gateway, tab, path, challenge):
    exchanges, links, answer = [], queue.Queue(), gateway.answer

    def in_between(method, target, headers, body):
        status, answer_headers, answer_body = answer(method, target, headers, body)
        if not challenge:
            answer_headers.pop("www-authenticate", None)
        if target == "/oauth/token":
            exchanges.append(("refresh" if b"grant_type=refresh_token" in body else "code", status))
        return status, answer_headers, answer_body

    async def open_url(link):
        if exchanges:
            raise SignInAsked
        links.put(link)

    async def converse():
        async with (
            httpx2.AsyncClient(auth=BrowserAuth("My Assistant", open_url=open_url), trust_env=False) as http,
            Client(streamable_http_client(gateway.url + path, http_client=http)) as client,
        ):
            await client.call_tool("create_task", {"reminder": "Call the bank.", "when": "tomorrow 9am"})
            world.advance("2d")
            (signal,) = (await client.call_tool("list_signals")).structured_content["items"]
            assert (signal["text"], signal["fired_at"]) == ("Call the bank.", "2027-01-12T09:00:00+09:00")

            (grant,) = [each for each in api.items("/v1/keys") if each["oauth"]]
            api.delete(f"/v1/keys/{grant['id']}").ok
            await client.call_tool("list_tasks")

    gateway.answer = in_between
    with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
        conversation = pool.submit(asyncio.run, converse())
        tab.goto(links.get(timeout=60))
        expect(tab.get_by_role("heading")).to_have_text("Connect My Assistant?")
        tab.get_by_label("Your Tickler key").fill("mistyped")
        if path == "/mcp":
            tab.get_by_label("Session").fill("work")
        tab.get_by_role("button", name="Allow").click()
        expect(tab.get_by_role("alert")).to_have_text("That key is not known here.")
        tab.get_by_label("Your Tickler key").fill(ADMIN_KEY)
        tab.keyboard.press("Enter")
        error = conversation.exception(timeout=60)

    while isinstance(error, ExceptionGroup):
        (error,) = error.exceptions
    assert "SignInAsked" in str(error), repr(error)
    assert exchanges == [("code", 200), ("refresh", 200), ("refresh", 400)]
    assert [each["text"] for each in api.in_session("work").signals()] == ["Call the bank."]


def test_the_page_shows_a_name_as_text_can_be_cancelled_and_cannot_be_framed(world, gateway, tab, receiver):
    name = '<img src=x onerror="alert(1)"> {title}'
    client = OAuthClient(world, path=None, name=f"{name}\u202e", redirect=f"{receiver.url}/callback")
    link = gateway.url + client.authorize_url()
    receiver.default = Answer(body=f'<iframe src="{link}"></iframe>', headers={"Content-Type": "text/html"})

    tab.goto(link)
    expect(tab.get_by_role("heading")).to_have_text(f"Connect {name}?")
    tab.get_by_role("button", name="Cancel").click()
    tab.wait_for_url(f"{receiver.url}/callback?error=access_denied&*")

    assert tab.frames[1].locator("form").count() == 0
    assert "frame-ancestors" in tab.blocked.pop()
