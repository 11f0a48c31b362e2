import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.console import Console
from tickler_cli.local.gateway import Gateway

QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]
# Only a failing test waits this long.
PATIENCE_MS = 30_000


@pytest.fixture(scope="package")
def window():
    """Shared, because opening one takes Chromium seconds."""
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser") or playwright.chromium.executable_path
        if not Path(found).exists():
            reason = "The web console's browser tests need Chromium on PATH, or from `playwright install chromium`."
            (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(reason)
        expect.set_options(timeout=PATIENCE_MS)
        with playwright.chromium.launch(executable_path=found, args=QUIET) as browser:
            context = browser.new_context(timezone_id="Asia/Tokyo", reduced_motion="reduce")
            context.set_default_timeout(PATIENCE_MS)
            # The page's timers fire only when a test lets time pass, so a slow machine changes nothing.
            context.clock.install(time="2026-01-01T00:00:00Z")
            context.clock.pause_at("2026-01-02T00:00:00Z")
            context.new_page()  # a window closes with its last tab
            yield context


@pytest.fixture
def api(world):
    """In the session that the console opens."""
    return world.api.in_session("default")


@pytest.fixture
def console(window, world):
    """A tab in Tokyo, not yet opened. Any fault that the browser reports in it fails the test.

    Its server has a port of its own, so it shares no storage with other tests.
    """
    gateway = Gateway(0, world.stack, world.stack.advance).start()
    console = Console(window.new_page(), gateway.url)
    yield console
    console.page.close()
    gateway.stop()
    assert console.faults == []
    assert [request.url for request in console.requests if not request.url.startswith(f"{gateway.url}/")] == []
