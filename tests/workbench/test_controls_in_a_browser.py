"""Faults that only a real browser shows: stale controls, a slow page and second clicks."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from recallscope import Memory
from recallscope.api.base import snapshot_of
from recallscope.paths import stores_folder
from recallscope.settings import Settings, described
from tests.support.browser import PATIENCE_MS, chromium, navigate, new_tab, settle, visit, workbench
from tests.support.model_server import says, server  # noqa: F401
from tests.support.stores import add_pairs, chores, wait_until

pytestmark = pytest.mark.browser
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def tab():
    with chromium() as browser:
        yield new_tab(browser)


def choose(tab, label, option):
    box = tab.get_by_test_id("stSelectbox").filter(has=tab.get_by_text(label, exact=True)).last
    box.locator("input").click()
    box.locator("input").fill(option)
    tab.get_by_role("option").filter(has_text=option).first.click()
    settle(tab)


def in_popover(tab, key, label, option):
    tab.locator(f".st-key-strip-{key} button").first.click()
    choose(tab, label, option)
    tab.keyboard.press("Escape")
    tab.locator("h1").click()
    settle(tab)


def test_settings_and_drafts_stay_with_their_store(tab):
    with (
        Memory.open(stores_folder() / "work", background=False) as work,
        Memory.open(stores_folder() / "play", background=False) as play,
    ):
        work.configure(persona="Be brief.", n=3)
        theirs = play.configure(persona="Be merry.", model="jester", n=5)
        with workbench(work.path) as app:
            visit(tab, app.address())
            in_popover(tab, "models", "Model", "clerk")
            ours = work.settings
            assert ours.model == "clerk"
            tab.get_by_test_id("stChatInputTextArea").fill("Meant for work alone")
            in_popover(tab, "stores", "Store", "play")
            expect(tab.locator(".st-key-rs-strip")).to_contain_text("jester")
            expect(tab.get_by_test_id("stChatInputTextArea")).to_have_value("")
            navigate(tab, "Settings")
            in_popover(tab, "stores", "Store", "work")
            expect(tab.locator(".st-key-rs-strip")).to_contain_text("clerk")
            assert (work.settings, play.settings) == (ours, theirs)
            assert "Traceback" not in app.log.read_text()


def test_apply_saves_what_the_screen_shows(tab, memory):
    add_pairs(memory, chores(9), left=True)
    memory.chat("Which beds did I water?", conversation="new")
    with workbench(memory.path) as app:
        visit(tab, app.address("recall"))
        for method in ("blend", "softmax"):
            choose(tab, "Selection", method)
            tab.get_by_role("button", name="Apply").first.click()
            wait_until(lambda method=method: memory.settings.selection == method, 20)
            settle(tab)


def test_a_second_click_does_nothing(tab, memory, server):  # noqa: F811
    server.answer = (200, says("Once more."))
    memory.chat("Good morning.")
    with workbench(memory.path, "--ollama", server.url) as app:
        visit(tab, app.address())
        tab.get_by_role("button", name="Regenerate").first.dblclick()
        expect(tab.get_by_test_id("stChatMessage").last).to_contain_text("Once more.")
        settle(tab)
        assert [(pair.input, pair.reply) for pair in memory.pairs()] == [
            ("Good morning.", "Once more.")
        ]

        visit(tab, app.address("memories"))
        tab.get_by_role("button", name="Add a fact").first.click()
        tab.get_by_placeholder("My sister's birthday").fill("The gate code is 4417.")
        tab.get_by_test_id("stFormSubmitButton").get_by_role("button", name="Add").first.dblclick()
        wait_until(lambda: len(memory.pairs()) > 1)
        settle(tab)
        assert [pair.input for pair in memory.pairs()] == [
            "Good morning.",
            "The gate code is 4417.",
        ]
        assert "Traceback" not in app.log.read_text()


class SlowLink:
    """Holds back what the server sends to a tab, while the tab's timed reruns still go out."""

    def __init__(self, tab):
        self.tab, self.held, self.sent = tab, None, 0
        tab.route_web_socket(re.compile("/_stcore/stream"), self._connect)

    def _connect(self, browser):
        self.browser, app = browser, browser.connect_to_server()

        def up(message):
            self.sent += 1
            app.send(message)

        def down(message):
            (browser.send if self.held is None else self.held.append)(message)

        browser.on_message(up)
        app.on_message(down)

    @contextmanager
    def lagging(self):
        """The tab sees no answer to what is done in the block for three more reruns."""
        self.held = []
        yield
        enough = self.sent + 3
        while self.sent < enough:
            self.tab.wait_for_timeout(50)
        while self.held:
            self.browser.send(self.held.pop(0))
        self.held = None
        settle(self.tab)


def test_on_a_slow_page_each_action_writes_one_change(tab, memory):
    link, start = SlowLink(tab), snapshot_of(memory).position
    memory.configure(temperature=0.7)
    entries_per_change = snapshot_of(memory).position - start
    first = memory.settings

    def box(name):
        return tab.get_by_label(described()[name].title, exact=True).and_(tab.locator("input"))

    def enter(name, value):
        box(name).fill(str(value))
        box(name).press("Enter")

    def stands_after(writes, **changes):
        assert memory.settings == first.changed(**changes)
        assert snapshot_of(memory).position == start + (1 + writes) * entries_per_change
        expect(box("n")).to_have_value(str(memory.settings.n))
        assert "Not saved" not in tab.locator("body").inner_text()

    with workbench(memory.path) as app:
        visit(tab, app.address("settings"))
        with link.lagging():
            enter("n", 7)
            wait_until(lambda: tab.wait_for_timeout(20) or memory.settings.n == 7, 20)
            enter("temperature", 0.9)
        stands_after(2, n=7, temperature=0.9)
        with link.lagging():
            tab.get_by_role("button", name="Undo").first.click()
        stands_after(3, n=7)
        with link.lagging():
            memory.configure(n=2)  # as another tab would
        stands_after(4, n=2)
        enter("n", 7)  # the very value that the replaced control held
        settle(tab)
        stands_after(5, n=7)
        with link.lagging():
            tab.get_by_role("button", name="Reset all").first.click()
        stands_after(6, temperature=Settings().temperature)
        with link.lagging():
            enter("n", 6)  # which turns the preset to "custom"
        stands_after(7, n=6, temperature=Settings().temperature)
        assert "Traceback" not in app.log.read_text()


def test_in_any_window_the_menu_opens_and_the_last_reply_is_in_view(memory):
    add_pairs(memory, chores(12))
    for _ in range(4):
        memory.chat("Which chores did I do?")
    with chromium() as browser, workbench(memory.path) as app:
        for width in (420, 800, 1280):
            tab = new_tab(browser, width=width, height=800)
            visit(tab, app.address())
            expect(tab.get_by_test_id("stChatInputTextArea")).to_be_focused()
            expect(tab.get_by_test_id("stChatMessage").last).to_be_in_viewport()
            if width == 420:
                tab.get_by_test_id("stExpandSidebarButton").click(timeout=10_000)
                navigate(tab, "Tree")
            tab.close()
