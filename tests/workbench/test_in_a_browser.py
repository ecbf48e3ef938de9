"""The workbench as a user meets it: the real command, Chromium and a real Ollama."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from recallscope import Memory
from recallscope_workbench.ui.links import PAGES
from tests.support.browser import (
    PATIENCE_MS,
    chromium,
    navigate,
    new_tab,
    settle,
    visit,
    workbench,
)
from tests.support.ollama import ollama  # noqa: F401

pytestmark = pytest.mark.browser
expect.set_options(timeout=PATIENCE_MS)

FACT = "My cat is called Biscuit."
CHORES = ["bread", "bicycle", "ladder", "kettle", "fence", "shed", "piano", "roof", "drain", "van"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def say(tab, message):
    tab.get_by_test_id("stChatInputTextArea").fill(message)
    tab.get_by_test_id("stChatInputSubmitButton").click()


def wait_for_replies(tab, number):
    expect(tab.get_by_role("link", name="Trace")).to_have_count(number)
    settle(tab)


def query(tab):
    return {name: values[0] for name, values in parse_qs(urlsplit(tab.url).query).items()}


@pytest.mark.ollama
def test_import_chat_restart_and_see_an_old_fact_recalled(browser, ollama, tmp_path):  # noqa: F811
    said = [FACT, *(f"The {chore} needs seeing to." for chore in CHORES)]
    rows = [{"conversation": "home", "input": words, "reply": "Noted."} for words in said]
    history, store = tmp_path / "history.jsonl", tmp_path / "store"
    history.write_text("\n".join(map(json.dumps, rows)))
    with Memory.open(store, background=False) as memory:
        memory.configure(reply_tokens=10, context_tokens=2048, temperature=0.05, expansion_weight=0)
    options = ("--ollama", ollama.url, "--model", ollama.model)
    tab = new_tab(browser)

    with workbench(store, *options) as app:
        visit(tab, app.address())
        tab.get_by_role("link", name="Import a chat history").click()
        tab.locator("input[type=file]").set_input_files(history)
        tab.locator(".st-key-importing-start button:enabled").click()
        expect(tab.locator(".st-key-rs-strip")).to_contain_text("11 pairs")
        navigate(tab, "Chat")
        say(tab, "Good morning.")
        wait_for_replies(tab, 1)

    with workbench(store, *options) as app, Memory.open(store, background=False) as memory:
        visit(tab, app.address())
        say(tab, "What is my cat called?")
        wait_for_replies(tab, 2)
        trace, fact = memory.trace(), memory.pairs()[0]
        assert trace.model == ollama.model and trace.reply.strip() and trace.server_tokens
        assert fact.id in trace.prompt.recalled and fact.id not in trace.prompt.history
        assert FACT in trace.prompt.messages[-1].content
        expect(tab.get_by_test_id("stChatMessage").last).to_contain_text(FACT)
        counts = memory.retrievals()

        tab.get_by_role("link", name="Trace").last.click()
        expect(tab.get_by_role("slider").first).to_be_attached()
        settle(tab)
        assert query(tab)["turn"] == trace.id
        drawn = "JSON.stringify([...document.querySelectorAll('.js-plotly-plot')].map(p => p.data))"
        before = tab.evaluate(drawn)
        tab.get_by_role("slider").first.press("End")
        tab.wait_for_function(f"before => {drawn} !== before", arg=before)

        for entry in PAGES.values():
            navigate(tab, entry.title)
            expect(tab.locator("h1")).to_have_text(entry.title)
        tab.reload()
        settle(tab)
        assert query(tab)["turn"] == trace.id
        assert memory.retrievals() == counts and memory.settings.temperature == 0.05
        assert memory.check().ok and "Traceback" not in app.log.read_text()


@pytest.mark.ollama
def test_two_tabs_and_a_notebook_share_one_store(browser, ollama, memory):  # noqa: F811
    memory.configure(reply_tokens=4, context_tokens=2048, expansion_weight=0)
    first = memory.chat("The locker word is quince.", conversation="shared").trace
    with workbench(memory.path, "--ollama", ollama.url, "--model", ollama.model) as app:
        tabs = [new_tab(browser), new_tab(browser, theme="dark")]
        for tab, name in zip(tabs, "AB", strict=True):
            visit(tab, app.address(conversation=name))
        for tab, name in zip(tabs, "AB", strict=True):
            say(tab, f"This is tab {name}. What is my locker word?")
        for tab in tabs:
            wait_for_replies(tab, 1)
        assert sorted(pair.conversation for pair in memory.pairs()) == ["A", "B", "shared"]

        memory.chat("Hello from a notebook.", conversation="A")
        expect(tabs[0].get_by_test_id("stChatMessage").nth(2)).to_contain_text("a notebook")

        tabs[1].get_by_text(re.compile(r"^Recalled \d")).first.click()
        tabs[1].get_by_role("button", name="The locker word is quince").last.click()
        expect(tabs[1].get_by_role("dialog")).to_contain_text("The locker word is quince.")
        assert query(tabs[1])["detail"] == first.id
        memory.forget(ids=first.id)
        expect(tabs[1].get_by_role("dialog")).to_contain_text("Forgotten")
        for tab in tabs:
            expect(tab.locator("body")).not_to_contain_text("The locker word is quince. Noted.")
        assert memory.check().ok
