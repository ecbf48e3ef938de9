"""Markup in stored text must cause no request and run nothing, on any page."""

import os
import re
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Thread

import httpx
import pytest
from markdown_it import MarkdownIt

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.models.chat import Completion
from recallscope.models.scripted import ScriptedModel
from recallscope.records.messages import ToolCall
from recallscope.records.recall import Check
from recallscope_workbench.launch.server import PACKAGE
from recallscope_workbench.ui.links import PAGES
from tests.support.browser import chromium, navigate, new_tab, settle, stop, visit, workbench
from tests.support.maps import quick_umap  # noqa: F401
from tests.support.ollama import free_port
from tests.support.pages import finish_jobs, open_page, run
from tests.support.stores import Clock

PLACES = [*PAGES, "recall:why-not", "recall:replay", "recall:influence", "recall:history"]


@pytest.fixture(scope="module")
def canary():
    """A loopback server that notes who calls."""

    class Note(BaseHTTPRequestHandler):
        def do_GET(self):
            server.calls.append(self.path)
            self.send_error(404)

        def log_message(self, *words):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Note) as server:
        server.calls, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def markup(url, turn=0):
    """Every kind of markup. They take turns to come first, so that each survives shortening."""
    kinds = [
        f"![]({url}/markdown)",
        f'<img src="{url}/html" onerror="window.ran=1">',
        f'<a href="{url}/plotly">%{{x}}</a>',
        f"`]![]({url}/breakout)",
        "<script>window.ran=1</script>",
    ]
    at = turn % len(kinds)
    return " ".join(kinds[at:] + kinds[:at])


@pytest.fixture(scope="module")
def hostile(canary, tmp_path_factory):
    """A store with markup in every text that a user, a file or a model can supply."""
    turns = count()

    def text():
        turn = next(turns)
        return f"{markup(canary.url, turn)} Item {turn}."

    def script(request):
        if request.purpose == "chat" and request.tools and request.messages[-1].role != "tool":
            return Completion(text="", tool_calls=(ToolCall(name=text(), arguments={"a": text()}),))
        return text()

    model = ScriptedModel(script)
    model.name = markup(canary.url)
    folder = tmp_path_factory.mktemp("hostile") / "store"
    with Memory.open(folder, model=model, clock=Clock(), background=False) as memory:
        memory.configure(window_size=3, window_overlap=1, keep_recent=2, prune_batch=2)
        memory.configure(model=model.name, summariser_sees_persona=True)
        for stated in ("My cat is called Miso", "My cat is called Felix", "I live in Leeds"):
            memory.add_fact(f"{stated} {text()}")
        memory.update_entry(memory.profile()[-1].id, text=text())
        for turn in range(14):
            if turn % 7 == 0:
                memory.configure(persona=markup(canary.url, turn))
            memory.chat(text(), conversation=markup(canary.url, turn // 7), memory_tools=turn > 11)
            memory.summarise()
        memory.prune()
        runtime_of(memory).store.commit(Check(id="check", question=text(), fact=text()))
        assert memory.megasummaries() and memory.trace().tool_uses
        yield memory


def markdown_slots(message):
    """The strings in an element that Streamlit reads as Markdown."""
    plain = {"Text", "Code", "Html", "Selectbox", "MultiSelect"}
    for field, value in message.ListFields():
        if field.message_type and hasattr(value, "ListFields"):
            yield from markdown_slots(value)
        elif field.name in ("label", "help", "caption", "title"):
            yield str(value)
        elif field.name in ("body", "text", "options") and message.DESCRIPTOR.name not in plain:
            yield from [value] if isinstance(value, str) else map(str, value)


def test_no_page_hands_stored_text_to_markdown_unescaped(hostile, quick_umap):  # noqa: F811
    """Unlike a browser, this also sees tooltips and whatever is folded away."""
    app, parser, escaped = open_page(hostile, "chat"), MarkdownIt("commonmark"), 0
    own_script = (PACKAGE / "ui" / "focus.html").read_text(encoding="utf-8").strip()
    items = [hostile.pairs()[1], hostile.summaries()[0], hostile.megasummaries()[0]]
    for name, item in zip(PLACES, items * len(PLACES), strict=False):
        page, _, view = name.partition(":")
        app.switch_page(f"views/{page}.py")
        app.query_params.update(memory=item.id, detail=item.id, view=view)
        for node in finish_jobs(run(app))._tree:
            if (proto := getattr(node, "proto", None)) is None:
                continue
            if node.type == "html" and proto.body.strip() != own_script:
                assert not re.search("<(img|a|script)", proto.body), (name, proto.body)
            for slot in markdown_slots(proto):
                assert not re.search("<(img|a|script)", parser.render(slot)), (name, slot)
                escaped += r"\!\[" in slot
    assert escaped > len(PAGES)


def unfold(tab):
    """Open every section and tab of the page, and check its charts."""
    main = tab.get_by_test_id("stMainBlockContainer")
    for header in [None, *main.get_by_role("tab").all()[1:]]:
        if header:
            header.dispatch_event("click")
        main.locator("details:not([open]) > summary").evaluate_all("all => all.map(s => s.click())")
        settle(tab, quiet_ms=150)
        # Hover text is drawn only on demand, so look at what Plotly was given.
        charts = main.locator(".js-plotly-plot").evaluate_all(
            "all => JSON.stringify(all.map(plot => [plot.data, plot.layout]))"
        )
        assert not re.search("<(img|a|script)", charts)


@pytest.mark.browser
def test_markup_causes_no_request_and_runs_nothing_in_a_browser(hostile, canary, tmp_path):
    with chromium() as browser:
        # The content security policy is a second line of defence; this tests the first.
        tab = new_tab(browser, bypass_csp=True)
        with workbench(hostile.path) as app:
            outside = []

            def refuse(route):
                outside.append(route.request.url)
                route.abort()

            tab.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), refuse)

            def look(place):
                unfold(tab)
                live = f'img[src^="{canary.url}"], a[*|href^="{canary.url}"]'
                found = tab.evaluate("live => document.querySelector(live)?.outerHTML", live)
                assert not (found or tab.evaluate("window.ran") or canary.calls), (place, found)

            visit(tab, app.address(detail=hostile.summaries()[0].id))
            assert "onerror" in tab.get_by_role("dialog").inner_text()
            look("the detail panel")
            tab.keyboard.press("Escape")
            for entry in PAGES.values():
                navigate(tab, entry.title)
                look(entry.title)
            icon = tab.locator("link[rel~=icon]").get_attribute("href")
            assert not outside and not icon.startswith("https:")
        unguarded_page_calls(tab, canary, tmp_path)


def unguarded_page_calls(tab, canary, folder):
    """The positive control: plain Streamlit, given the same text, does fetch the image."""
    script, port = folder / "control.py", free_port()
    script.write_text(f"import streamlit as st\nst.markdown({markup(canary.url)!r})")
    process = subprocess.Popen(
        [sys.executable, "-m", "streamlit", "run", script, f"--server.port={port}"],
        cwd=PACKAGE.parents[1],  # for the repository's settings: loopback, and no statistics
        env={**os.environ, "STREAMLIT_SERVER_HEADLESS": "true"},
        stdout=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + 60
        while not answers(f"http://127.0.0.1:{port}") and time.monotonic() < deadline:
            time.sleep(0.1)
        tab.goto(f"http://127.0.0.1:{port}")
        while "/markdown" not in canary.calls and time.monotonic() < deadline:
            tab.wait_for_timeout(100)
        assert "/markdown" in canary.calls
    finally:
        stop(process)


def answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False
