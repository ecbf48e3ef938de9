import json
from dataclasses import replace

import numpy as np
import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.audit.chances import Redrawn, chances, pool_of
from recallscope.errors import EmbedderError
from recallscope.settings import described
from recallscope_workbench.figures.recall import (
    DRAWN,
    MovingFigure,
    candidates_figure,
    temperatures,
)
from recallscope_workbench.figures.tuning import sweep_figure, usage_figure
from tests.support.home_life import home_life, ids, untouched  # noqa: F401
from tests.support.pages import button, finish_jobs, open_page, run, words

CAT = "What is my cat called?"


@pytest.fixture
def memory(home_life):  # noqa: F811
    home_life.chat(CAT, seed=1, expansion_weight=0.3)
    return home_life


def click(app, label):
    button(app, label).click()
    return finish_jobs(run(app))


def type_in(app, label, value):
    inputs = (*app.text_input, *app.number_input)
    next(one for one in inputs if one.label.startswith(label)).set_value(value)


def test_the_page_shows_the_trace(memory):
    trace, app = memory.trace(), open_page(memory, "recall")
    page, table = words(app), app.dataframe[0].value
    assert "Of 26 pairs, 1 was sent." in page and "read as a question about your past" in page
    assert all(query.text in page for query in trace.search.queries)
    assert all(message.content in page for message in trace.prompt.messages)
    assert table["Score"].tolist() == [one.score for one in trace.search.candidates]
    odds = dict(zip(memory.chances().ids, memory.chances().sent, strict=True))
    assert table["Sent"].tolist() == [odds.get(c.id, 0) for c in trace.search.candidates]
    assert (table["Fate"] == "drawn").tolist() == [
        c.id in trace.prompt.recalled for c in trace.search.candidates
    ]


def test_twenty_redraws_call_no_model_embed_nothing_and_write_nothing(memory, model, monkeypatch):
    before, asked = untouched(memory), len(model.requests)
    monkeypatch.setattr(type(runtime_of(memory).embedder), "_encode", None)
    app = open_page(memory, "recall")
    for temperature in temperatures(memory.settings)[-19:]:
        app.select_slider[0].set_value(temperature)
        shown = run(app).dataframe[0].value["Sent"]
        expected = memory.chances(temperature=temperature).sent
        assert shown[shown > 0].tolist() == [chance for chance in expected if chance]
        assert json.loads(app.get("plotly_chart")[0].proto.spec)["data"][0]["x"] == [*expected[:10]]
    assert "Of 26 pairs, 1 would be sent" in words(click(app, "Redraw"))
    assert "Of 26 pairs, 1 was sent." in words(click(app, "Reset"))
    assert (untouched(memory), len(model.requests)) == (before, asked)


def test_apply_takes_effect_on_the_next_turn_and_can_be_undone(memory):
    app, was = open_page(memory, "recall"), memory.settings
    app.select_slider[0].set_value(2.0)
    next(box for box in app.selectbox if box.label == "Selection").set_value("blend")
    assert "counted in 4,000 draws" in words(run(app))
    click(app, "Apply")
    assert was.differences(memory.chat("And?").trace.settings) == {
        "temperature": 2,
        "selection": "blend",
    }
    click(open_page(memory, "recall"), "Undo")  # as after a reload
    assert memory.settings == was


def test_under_classic_a_pair_that_was_not_drawn_says_so(memory):
    memory.chat("And the cat?", preset="classic", expansion_weight=0, n=1)
    fates = set(open_page(memory, "recall").dataframe[0].value["Fate"])
    assert {"drawn", "not drawn"} <= fates and "" not in fates


def test_a_sweep_of_one_other_temperature_says_what_it_buys(memory):
    memory.add_check("What is my cat called?", expected=memory.pairs()[0].id)
    assert len(memory.evaluate(sweep={"temperature": [1.0]}).warmth) == 2


def test_a_sweep_reports_its_results_after_each_check(memory):
    for question in ("What is my cat called?", "What do I grow?"):
        memory.add_check(question, expected=memory.pairs()[0].id)
    seen = []
    found = memory.evaluate(sweep={"n": [0, 2]}, so_far=seen.append)
    assert [len(one.checks) for one in seen] == [1, 2] and seen[-1].trials == found.trials
    assert seen[0].current.chances == found.current.chances[:1]


@pytest.mark.parametrize(("name", "view"), [("recall", "draw"), ("recall", "replay"), ("chat", "")])
def test_apply_on_an_old_turn_saves_only_what_was_moved(memory, name, view):
    memory.use_plugin("last_n", n=9)
    tuned = memory.configure(n=7, temperature=0.9, selection="blend", pool_size=30)
    app = open_page(memory, name, view=view)
    assert button(app, "Apply").disabled and "Apply changes" not in words(app)
    if view == "replay":
        type_in(app, described()["temperature"].title, 2.0)
    else:
        app.select_slider[0].set_value(2.0)
    assert "Apply changes temperature from 0.9 to 2, from the next turn on." in words(run(app))
    click(app, "Apply")
    assert tuned.differences(memory.settings) == {"temperature": 2}
    assert button(app, "Apply").disabled
    run(run(app.switch_page("views/profile.py")).switch_page(f"views/{name}.py"))
    assert button(app, "Apply").disabled


def test_a_preset_chosen_in_replay_is_applied_whole(memory):
    tuned = memory.configure(n=7, persona="Be brief.")
    app = open_page(memory, "recall", view="replay")
    next(box for box in app.selectbox if box.label == "Start from").set_value("classic")
    click(run(app), "Apply")
    assert memory.settings == tuned.with_preset("classic")


def test_choosing_a_plugin_from_an_old_turn_keeps_its_tuned_options(memory):
    tuned = memory.use_plugin("last_n", n=9)
    app = open_page(memory, "recall", view="history")
    app.selectbox("context.plugin").set_value("last_n")
    click(run(app), "Use this from now on")
    assert memory.settings == tuned


def test_why_not_leads_to_a_remedy_and_a_check(memory, ids):  # noqa: F811
    memory.configure(n=0)
    memory.start_conversation()
    memory.chat("What is the gate code?")
    app = open_page(memory, "recall", view="why-not")
    type_in(app, "What did you expect", "the code is 4172")
    assert "Outranked. It ranked 1st" in words(click(app, "Why not?"))
    shown = words(finish_jobs(click(app, "Apply")))
    assert "This is under the new settings. Before: It ranked 1st" in shown and "Recalled." in shown
    click(app, "Save as a check")
    assert memory.settings.n == 1
    assert memory.checks()[0].expected == (ids["gate"],)
    assert "You have since changed" not in words(app)
    memory.configure(n=4)
    assert "You have since changed n to 4." in words(run(app))


def test_a_store_without_turns_takes_a_typed_question(home_life, ids):  # noqa: F811
    app = open_page(home_life, "recall")
    type_in(app, "Question", CAT)
    assert "Of 26 pairs, 1 was sent." in words(run(app))
    app.query_params.update(view="why-not", memory=ids["cat"])
    assert "Recalled. It ranked 1st of 26" in words(finish_jobs(run(app)))


def test_replay_and_influence_show_both_sides_and_change_nothing(memory):
    memory.chat(
        "What is the gate code?", conversation="again", skip_unneeded=False, brief_mentions=False
    )
    before, app = untouched(memory), open_page(memory, "recall", view="replay")
    assert "the same candidates, scores, draws and prompt" in words(app)
    type_in(app, "Pairs to recall", 6)
    assert "2 memories enter the prompt and 0 leave." in words(run(app))
    assert "+User: " in app.code[0].value
    app.query_params["view"] = "influence"
    page = words(click(run(app), "Ask the model"))
    assert "No effect stands out in 4 seeds" in page
    assert "Replies by scripted" in page
    assert untouched(memory) == before


def test_a_memory_is_said_never_to_win_only_once_it_was_due_a_win(memory):
    app = open_page(memory, "tuning", view="usage")
    assert "too few turns to be due" in words(app) and not app.dataframe
    for number in range(12):
        memory.chat(CAT, conversation=f"chat {number}", temperature=0, skip_unneeded=False)
    listed = run(app).dataframe[-1].value
    assert set(listed["Wins"]) == {0} and min(listed["Even share"]) >= 1
    assert len(listed) < memory.usage().never_count


def test_a_turn_whose_search_failed_says_so_everywhere(memory, monkeypatch):
    def broken(*arguments):
        raise EmbedderError("The embedder failed.")

    memory.start_conversation()
    with monkeypatch.context() as patch:
        patch.setattr(type(runtime_of(memory).embedder), "queries", broken)
        memory.chat(f"{CAT} Tell me again.")  # a text that has not been embedded before
    assert "Nothing was drawn: the search failed." in words(open_page(memory, "recall"))
    assert "because the embedder failed" in memory.why_not(fact="Miso").sentence
    replay = memory.replay()
    assert (replay.exact, len(replay.after.search.drawn)) == (False, 4)
    assert "its search failed" in replay.notes[0]
    assert memory.chances().ids == ()


def test_tuning_runs_a_new_check_and_applies_what_the_sweep_recommends(memory):
    memory.configure(n=0)
    app = open_page(memory, "tuning")
    type_in(app, "This question", "What is the gate code?")
    type_in(app, "should recall", "4172")
    assert "Recall is 0%" in words(click(app, "Save the check"))
    click(click(app, "Find better settings"), "Apply")
    assert "Recall is 100%" in words(finish_jobs(app))
    app.query_params["view"] = "usage"
    assert f"In 1 turn, {len(memory.retrievals())} of 27 pairs" in words(run(app))


def test_curves_that_run_together_share_a_label(memory):
    trace = memory.trace()
    first, second, *rest = trace.search.candidates
    tied = replace(trace.search, candidates=(first, replace(second, score=first.score), *rest))
    figure = candidates_figure(tied, trace.settings, snapshot_of(memory))
    labels = [one.text for one in figure.layout.annotations]
    assert labels[0].startswith("1, 2")
    assert sorted(", ".join(labels).split(", ")) == ["1", "2", "3", "4", "5"]


def test_the_chart_draws_the_trace_and_moves_in_place(memory):
    trace = memory.trace()
    figure = candidates_figure(trace.search, trace.settings, snapshot_of(memory))
    shown = [one for one in trace.search.candidates if one.fate != "near_duplicate"][:10]
    parts = [bars.x for bars in figure.data[2:] if bars.type == "bar"]
    assert np.sum(parts, axis=0) == pytest.approx([one.score for one in shown], abs=1e-4)
    assert (
        figure.data[0].x == chances(pool_of(trace.search, trace.settings), trace.settings).sent[:10]
    )
    assert [c == DRAWN for c in figure.data[0].marker.color] == [c.fate == "drawn" for c in shown]
    hot = trace.settings.changed(temperature=5)
    odds = chances(pool_of(trace.search, hot), hot)
    moving = MovingFigure(figure)
    moving.move([*range(10)], odds, Redrawn([7], [7]), hot)
    sent, marker, *_ = moving.to_dict()["data"]
    assert (sent["x"], marker["x"]) == ([*odds.sent[:10]], [5, 5])
    assert sent["marker"]["color"].index(DRAWN) == 7


def test_the_tuning_charts_hold_every_trial_and_every_memory(memory):
    memory.add_check(CAT, fact="Miso")
    found = memory.evaluate(sweep={"n": [1, 2], "route": ["pairs", "summaries"]})
    tokens = [x for points in sweep_figure(found).data if points.xaxis == "x2" for x in points.x]
    assert set(tokens) == {trial.tokens for trial in (found.current, *found.trials)}
    assert sum(sum(bars.y) for bars in usage_figure(memory.usage()).data) == 27
