import pytest

from recallscope.api.base import snapshot_of
from recallscope.audit.drift.history import history_of
from recallscope.audit.drift.presence import presence
from recallscope_workbench.figures.drift import heat_map, timeline
from recallscope_workbench.ui.jobs import _jobs
from tests.support.browser import chromium, new_tab, settle, visit, workbench
from tests.support.drift import LOG
from tests.support.pages import button, finish_jobs, open_page, words
from tests.support.stores import add_pairs


def settled(app):
    """One job leads to the next: the audit, then a lineage."""
    finish_jobs(app)
    while any(job.running for jobs in _jobs.values() for job in jobs.values()):
        finish_jobs(app)
    return finish_jobs(app)


def press(app, label):
    button(app, label).click().run()
    return words(settled(app))


def test_the_timeline_and_the_heat_map_show_the_audit(keeper, finding):
    audit, history = keeper.drift(), history_of(snapshot_of(keeper))
    figure = timeline(audit, history)
    assert figure.data[audit.findings.index(finding)].x == (10, 18, 26, 34, 38)
    assert figure.layout.shapes[0].x0 == 8.5
    found = presence(audit, history)
    assert list(found[LOG].values()) == ["added"] + ["sourced"] * 4
    assert (keeper.summaries()[0].id, 0) in map(tuple, heat_map(found, history).data[0].customdata)


@pytest.mark.parametrize(
    ("view", "answer"),
    [
        ("changes", "Too little history"),
        ("trace", "Too little history"),
        ("stance", "No claim has been challenged"),
        ("persona", "No system prompt"),
        ("experiments", "This needs a finding"),
        ("undo", "Too little history"),
    ],
)
def test_a_short_history_gets_an_answer_in_every_view(memory, view, answer):
    add_pairs(memory, [("hello", "Hi.")])
    assert answer in words(settled(open_page(memory, "drift", view=view)))


def test_looking_tracing_and_experimenting_write_nothing(keeper):
    position = snapshot_of(keeper).position
    traced = press(settled(open_page(keeper, "drift")), "Open Trace")
    assert "This is a correlation" in traced and "Phrases in the summaries" in traced
    app = settled(open_page(keeper, "drift", view="experiments"))
    assert "Persona A gets into the summaries" in press(app, "Compare personas")
    assert "The suspect summaries bring it out" in press(app, "Ask the questions")
    assert "After it is gone" in press(app, "Rehearse")
    assert "Typical phrases" in words(settled(open_page(keeper, "drift", view="persona")))
    assert snapshot_of(keeper).position == position


def test_a_preview_does_not_outlive_the_choice_that_it_was_made_for(keeper):
    app = settled(open_page(keeper, "drift", view="undo"))
    assert "Apply 6 rewrites" in press(app, "Preview a neutral rewrite")
    app.multiselect[0].select(keeper.summaries()[-1].id).run()
    assert "Apply" not in words(settled(app))
    assert "Apply 1 rewrite" in press(app, "Preview a neutral rewrite")


def test_the_page_previews_applies_and_reverts_a_repair(keeper):
    app = settled(open_page(keeper, "drift", view="undo"))
    assert "Summary 1 now" in press(app, "Preview a neutral rewrite")
    assert f"“{LOG}” opens all 5 summaries" not in press(app, "Apply 6 rewrites")
    assert f"“{LOG}” opens all 5 summaries" in press(app, "Revert")
    assert "Quarantined 6 summaries" in press(app, "Quarantine")
    assert keeper.drift().examined["summary"] == 0
    assert f"“{LOG}” opens all 5 summaries" in press(app, "Release")


@pytest.mark.browser
def test_a_click_on_a_curve_or_the_timeline_shows_the_words(keeper):
    with workbench(keeper.path) as app, chromium() as browser:
        tab = new_tab(browser, height=1500)
        visit(tab, app.address("drift"))
        tab.locator(".js-plotly-plot .scatterlayer .point").nth(20).click(force=True)
        tab.get_by_text("What moved praise in").wait_for()
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Report").click()
        assert "personality over time" in download.value.path().read_text(encoding="utf-8")
        # The second click comes while the first view is still being drawn.
        for view in ("Persona", "Trace"):
            tab.get_by_role("radio", name=view).click()
        tab.get_by_text("Phrases in the summaries").wait_for()
        settle(tab)
        assert "view=trace" in tab.url
        timeline = tab.locator(".st-key-drift-timeline .scatterlayer .trace").first
        timeline.locator(".point").nth(2).click(force=True)
        tab.get_by_role("button", name="Summary 3 ·").wait_for()
        assert tab.locator("mark").all_inner_texts() == [LOG, LOG]
