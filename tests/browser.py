"""Chromium, for the tests that need a browser."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

# The first is the same engine without the desktop browser, and is much quicker.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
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


@contextmanager
def open_window():
    """Playwright has this thread's event loop until it closes, so close it before any test that uses asyncio."""
    with sync_playwright() as playwright:
        found = next(filter(None, map(shutil.which, PROGRAMS)), playwright.chromium.executable_path)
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
