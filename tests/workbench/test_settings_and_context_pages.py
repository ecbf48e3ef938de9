from recallscope.api.base import snapshot_of
from recallscope.context.view import context_view
from recallscope.settings import Settings
from recallscope_workbench.figures.context import context_figure
from tests.support.pages import button, control, finish_jobs, open_page, run, words
from tests.support.stores import add_pairs

TEN = [(f"Bed {bed} holds leeks.", "Noted.") for bed in range(10)]


def test_every_setting_has_a_control(memory):
    state = open_page(memory, "settings").session_state
    missing = {name for name in Settings.model_fields if f"settings.{name}" not in state}
    # The plugin's own form holds its options, and the Drift page mutes and unmutes.
    assert missing == {"plugin_options", "muted_phrases", "muted_personas"}


def test_a_preset_is_saved_and_undone(memory):
    app = open_page(memory, "settings")
    control(app, "settings.preset").set_value("classic")
    assert control(run(app), "settings.scorer").value == memory.settings.scorer == "classic"
    button(app, "Undo").click()
    assert control(run(app), "settings.scorer").value == memory.settings.scorer == "hybrid"


def test_a_refused_value_is_explained_and_springs_back(memory):
    app = open_page(memory, "settings")
    control(app, "settings.window_overlap").set_value(9)
    assert "window_overlap must be from 0 to 5" in words(run(app))
    assert control(app, "settings.window_overlap").value == memory.settings.window_overlap == 2


def test_a_change_made_elsewhere_is_shown_and_not_overwritten(memory):
    app = open_page(memory, "settings")
    memory.configure(n=5)
    control(app, "settings.keep_recent").set_value(7)
    assert control(run(app), "settings.n").value == 5
    assert (memory.settings.n, memory.settings.keep_recent) == (5, 7)


def test_a_change_whose_callback_was_cut_short_is_saved_by_the_next_run(quick):
    app = open_page(quick, "settings")
    app.session_state["settings.n"] = 7  # a new value, for which no callback fires
    assert control(run(app), "settings.n").value == quick.settings.n == 7


def test_the_store_is_checked_and_its_extractive_summaries_rewritten(memory):
    add_pairs(memory, TEN)
    memory.summarise(extractive=True)
    app = open_page(memory, "settings")
    button(app, "Check the store").click()
    assert "The store is whole" in words(finish_jobs(run(app)))
    button(app, "Write them").click()
    assert "The model wrote 1 summary" in words(finish_jobs(run(app)))
    assert memory.summaries()[0].method == "scripted" and "has changed since" in words(app)


def test_context_shows_what_was_sent_and_what_other_options_would_have(memory, model):
    add_pairs(memory, TEN)
    memory.use_plugin("last_n", n=3)
    trace = memory.chat("Which beds?", conversation="garden").trace
    before = snapshot_of(memory).position, len(model.requests)
    app = open_page(memory, "recall", view="history")
    sent = len(trace.prompt.messages) - 1
    assert f"last_n sent {sent} of 21 blocks" in words(app) and sent < 21
    app.selectbox("context.plugin").set_value("last_n")
    run(app).number_input[0].set_value(50)
    assert "last_n would have sent 21 of 21 blocks" in words(run(app))
    assert (snapshot_of(memory).position, len(model.requests)) == before


def test_the_context_figure_lays_blocks_end_to_end(memory):
    add_pairs(memory, TEN)
    snapshot = snapshot_of(memory)
    view = context_view(memory.chat("Which beds?", conversation="garden").trace, snapshot)
    kept, dropped = context_figure({"Offered": view.before}).data
    assert (kept.name, dropped.name) == ("kept", "dropped")
    assert sum(kept.x) == min(dropped.base) == view.tokens_after
    assert dropped.base[-1] + dropped.x[-1] == view.tokens_before
