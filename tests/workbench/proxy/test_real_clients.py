"""Open WebUI and SillyTavern as installed, driven in Chromium. Run with `-m clients`."""

from itertools import count
from pathlib import Path

import pytest

from recallscope.api.base import snapshot_of
from recallscope_workbench.proxy.bypassed import bypassed
from tests.support.browser import chromium, new_tab
from tests.support.proxy import threads
from tests.support.real_clients import open_webui, sillytavern
from tests.support.stores import add_pairs, wait_until

pytestmark = [pytest.mark.clients, pytest.mark.timeout(1200)]
PICTURE = Path(__file__).parents[3] / "docs" / "images" / "chat.png"


@pytest.fixture
def tab(model, tmp_path):
    numbers = count(1)
    model.script = lambda request: f"This is scripted answer number {next(numbers)}."
    with chromium() as browser:
        page = new_tab(browser, width=1400)
        page.context.set_default_timeout(60_000)
        page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
        yield page
        page.screenshot(path=tmp_path / "last.png")


def reasons(memory):
    return [one.reason for one in bypassed(snapshot_of(memory).header.id)]


def answered(memory, tab, act):
    """Do something that takes a turn, and wait until the client shows the stored reply."""
    before = snapshot_of(memory).last_turn
    act()
    wait_until(lambda: tab.wait_for_timeout(100) or snapshot_of(memory).last_turn != before)
    tab.get_by_text(memory.trace().reply[-10:]).last.wait_for()
    tab.wait_for_timeout(2500)
    return memory.trace()


def test_open_webui(proxy, quick, model, server, tab, tmp_path):
    add_pairs(quick, [("My cat is Biscuit.", "")], left=True)
    server.answer = lambda body: (200, [{"embeddings": [[1, 0.5]] * len(body.get("input", ""))}])
    (tmp_path / "data").mkdir()
    (tmp_path / "lease.txt").write_text("The monthly rent is 900 crowns.")

    def say(text):
        tab.locator("#chat-input").fill(text)
        return answered(quick, tab, tab.locator("#send-message-button").click)

    with open_webui(tmp_path / "data", proxy.url, server.url) as url:
        tab.goto(url)
        tab.get_by_text("Okay, Let's Go!").click()
        assert len(say("Hi").prompt.tools) > 30
        trace = say("What is my cat called?")
        assert "Biscuit" in trace.prompt.messages[-1].content and trace.prompt.history
        tab.get_by_label("Regenerate").last.click()
        answered(quick, tab, tab.get_by_text("More Concise").click)
        for file, text in ((tmp_path / "lease.txt", "What is the rent?"), (PICTURE, "And this?")):
            tab.locator("input[type=file][multiple]").first.set_input_files(file)
            tab.wait_for_timeout(5000)
            assert file.name in say(text).prompt.messages[-1].content
    assert any(message.images for request in model.requests for message in request.messages)
    typed = ["Hi", "What is my cat called?", "What is the rent?", "And this?\n[image]"]
    assert threads(quick)[1:] == [typed]
    assert "Open WebUI asked for a title." in reasons(quick)


def test_sillytavern(proxy, quick, model, tab, tmp_path):
    def say(text):
        tab.locator("#send_textarea").fill(text)
        return answered(quick, tab, tab.locator("#send_but").click)

    def option(name):
        tab.locator("#options_button").click()
        tab.locator(f"#option_{name}").click()

    (tmp_path / "data").mkdir()
    with sillytavern(tmp_path / "data", proxy.url) as url:
        tab.goto(url)
        tab.locator("dialog[open] .popup-button-ok").click()
        for part in ("#API-status-top", "#api_button_openai", "#rightNavDrawerIcon"):
            tab.locator(part).click()
            tab.wait_for_timeout(1500)
        tab.locator(".character_select").filter(has_text="Seraphina").first.click()
        tab.wait_for_timeout(2000)
        say("I sit by the fire.")
        say("Where am I?")
        swiped = answered(quick, tab, tab.locator(".last_mes .swipe_right").click)
        continued = answered(quick, tab, lambda: option("continue"))
        assert continued.reply.startswith(swiped.reply) and continued.reply != swiped.reply
        assert "Continue" in model.requests[-1].messages[-1].content
        option("impersonate")
        wait_until(lambda: reasons(quick))
        assert "point of view" in model.requests[-1].messages[-1].content
        tab.wait_for_timeout(2500)
        say("I fall asleep.")
    assert threads(quick) == [["I sit by the fire.", "Where am I?", "I fall asleep."]]
