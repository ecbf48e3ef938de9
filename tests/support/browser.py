"""The workbench as a user starts it, and Chromium to look at it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

PATIENCE_MS = 90_000


@dataclass
class Workbench:
    url: str
    process: subprocess.Popen
    log: Path

    def address(self, name="chat", **query):
        path = "" if name == "chat" else name
        return f"{self.url}/{path}" + (f"?{urlencode(query)}" if query else "")


@contextmanager
def workbench(store, *arguments, env=None, program=None):
    """Run `recallscope` on a free loopback port, from a directory that is not the repository."""
    program = program or [sys.executable, "-m", "recallscope_workbench"]
    command = [*program, "--headless", "--port", "0"]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, "--store", str(Path(store).resolve()), *arguments],
                cwd=folder,
                env={**os.environ, **(env or {})},
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        try:
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while not (found := re.search(r"is at (http://\S+) ", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.02)
            yield Workbench(found[1], process, log)
        finally:
            stop(process)


def stop(process):
    process.terminate()
    try:
        process.wait(15)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    """Chromium from PATH. Where it is missing the test is skipped, or fails in CI."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--enable-unsafe-swiftshader"]
        )
        try:
            yield browser
        finally:
            browser.close()


def new_tab(browser, *, width=1280, height=900, theme="light", **options):
    context = browser.new_context(
        viewport={"width": width, "height": height}, color_scheme=theme, **options
    )
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


def settle(tab, *, quiet_ms=300):
    """Wait until the page's script has ended and all it sent is drawn; fail on a traceback."""
    tab.evaluate("window.busyAt = performance.now()")
    tab.wait_for_function(
        """quiet => {
            const idle = document.querySelector('[data-test-script-state="notRunning"]')
                && document.querySelector('.stMainBlockContainer h1, [data-testid="stAlert"]')
                && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
            if (!idle) window.busyAt = performance.now();
            return idle && performance.now() - window.busyAt >= quiet;
        }""",
        arg=quiet_ms,
        polling=50,
    )
    faults = tab.get_by_test_id("stException").all_inner_texts()
    assert not faults, faults[0]


def visit(tab, url):
    """Load an address afresh."""
    tab.goto(url)
    settle(tab)


def navigate(tab, title):
    """Go to a page through the menu, which is quicker than loading it afresh."""
    tab.get_by_test_id("stSidebarNavLink").filter(has_text=re.compile(f"{title}$")).click()
    tab.wait_for_function("title => document.title.startsWith(title)", arg=title)
    settle(tab)
