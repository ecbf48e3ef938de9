"""Clicks and the lasso, which only a browser can make."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PATIENCE_MS, chromium, navigate, new_tab, settle, visit, workbench

_WHERE = """([name, index]) => {
    const plot = document.querySelector('.js-plotly-plot'), box = plot.getBoundingClientRect();
    const trace = plot._fullData.find(each => each.name === name), layout = plot._fullLayout;
    return [
        box.x + layout.xaxis._offset + layout.xaxis.l2p(trace.x[index]),
        box.y + layout.yaxis._offset + layout.yaxis.l2p(trace.y[index]),
    ];
}"""


def click(tab, name, index):
    x, y = tab.evaluate(_WHERE, [name, index])
    tab.mouse.move(x, y, steps=3)
    # A click goes to the point that is hovered, which may still be one on the way.
    tab.locator(".hovertext", has_text=re.compile(f"^{name}")).wait_for()
    tab.mouse.click(x, y)


def sees(tab, text):
    expect(tab.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)
    settle(tab)


@pytest.mark.browser
def test_a_click_or_a_lasso_shows_the_text(sample, sample_layout):
    with workbench(sample.path) as app, chromium() as browser:
        tab = new_tab(browser, height=1100)
        visit(tab, app.address("tree"))
        click(tab, "Summary", 2)
        sees(tab, sample.summaries()[2].text)

        navigate(tab, "Map")
        sees(tab, "laid out by UMAP")
        click(tab, "Megasummary", 0)
        sees(tab, sample.megasummaries()[0].text)

        tab.locator('[data-title="Lasso Select"]').click()
        settle(tab)
        box = tab.locator(".nsewdrag").bounding_box()
        corners = [(0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99)]
        path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
        tab.mouse.move(*path[0])
        tab.mouse.down()
        for corner in path[1:]:
            tab.mouse.move(*corner, steps=3)
        tab.mouse.up()
        sees(tab, "227 memories selected")
