from datetime import datetime, timedelta, timezone

import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

from recallscope.api.base import snapshot_of
from recallscope.errors import InputError
from recallscope_workbench import notebook as nb
from recallscope_workbench.cards import card_of
from recallscope_workbench.notebook.displays import register
from tests.support.stores import add_pairs

HOSTILE = "<img src=x onerror=alert(1)> \x1b[2J valve"


class Shell:
    display_formatter = DisplayFormatter()


def shown(value):
    register(Shell)
    return Shell.display_formatter.format(value)[0]


def test_frames_agree_with_the_store(sample):
    pairs, summaries, turns = nb.pairs(sample), nb.summaries(sample), nb.turns(sample)
    assert pairs.state.value_counts().to_dict() == {"live": 199, "pruned": 3}
    assert summaries.kind.value_counts().to_dict() == {"summary": 23, "megasummary": 2}
    assert pairs.retrievals.sum() + summaries.retrievals.sum() == turns.recalled.map(len).sum()
    plan = sample.prune_plan(5)
    assert list(nb.prune_candidates(plan).index) == [each.pair.id for each in plan.candidates]


def test_candidates_add_up_and_follow_the_temperature(sample):
    search, frame = sample.trace().search, nb.candidates(sample)
    assert set(frame[frame.fate == "drawn"].index) == set(search.drawn)
    parts = frame[list(search.candidates[0].parts)].sum(axis=1)
    assert list(parts) == pytest.approx(list(frame.score), abs=1e-3)
    assert frame.among.sum() == pytest.approx(4, abs=0.01)
    assert nb.candidates(sample, temperature=0)["first"].iloc[0] == 1
    assert nb.candidates(sample, temperature=10)["first"].iloc[0] < 0.1


def test_times_keep_the_speakers_clock_and_unknown_stays_unknown(memory):
    said = datetime(2024, 3, 10, 0, 30, tzinfo=timezone(timedelta(hours=8)))
    add_pairs(memory, [("Fern", "")], start=said)
    add_pairs(memory, [("Undated", "")], start=None)
    frame = nb.pairs(memory)
    assert (frame.time.iloc[0], frame.local_time.iloc[0].day) == (said, 10)
    assert frame.time.iloc[1] is pd.NaT


def test_an_empty_store_gives_empty_frames_and_charts(memory):
    for call in (nb.pairs, nb.summaries, nb.turns, nb.prune_candidates):
        assert call(memory).empty and "time" in call(memory)
    for call in (nb.tree_chart, nb.map_chart, nb.timeline_chart, nb.drift_chart, nb.phrases_chart):
        assert not any(len(trace.x) for trace in call(memory).data)
    assert not any(len(trace.x) for trace in nb.prune_chart(memory).data)


def test_every_chart_has_data_and_none_writes(sample, quick_umap):
    position = snapshot_of(sample).position
    # One needs a finding, and the other a dispute, which the sample lacks.
    others = ("lineage_chart", "stance_chart")
    calls = [name for name in nb.__all__ if name.endswith("_chart") and name not in others]
    results = (
        sample.why_not(fact="allergic to walnuts"),
        sample.usage(),
        sample.context(),
        sample.evaluate(),
        sample.prune_plan(),
    )
    figures = [getattr(nb, name)(sample) for name in calls] + list(map(nb.chart, results))
    figures.append(nb.lineage_chart(sample, sample.drift().findings[0]))
    assert all(any(len(trace.x) for trace in figure.data) for figure in figures)
    assert snapshot_of(sample).position == position


def test_bad_arguments_are_named(memory):
    with pytest.raises(InputError, match="page must be from 1 to 1"):
        nb.tree_chart(memory, page=2)
    with pytest.raises(InputError, match="level, time"):
        nb.map_chart(memory, colour="mood")
    with pytest.raises(InputError, match="no chart of a str"):
        nb.chart("text")


def test_a_failed_layout_is_a_warning_and_the_axes_say_pca(sample, quick_umap):
    quick_umap("sys.exit('no room')")
    with pytest.warns(UserWarning, match="no room"):
        assert nb.map_chart(sample).layout.xaxis.title.text == "PCA 1"


def test_the_slider_redraws_without_a_model_or_a_write_until_it_is_applied(sample, model):
    position = snapshot_of(sample).position
    controls, sentence, figure = nb.temperature_slider(sample).children
    slider, _, apply = controls.children
    assert apply.disabled
    slider.value = 2.0
    assert not apply.disabled
    assert figure.data[0].x[:10] == pytest.approx(sample.chances(temperature=2).sent[:10])
    assert "T = 2" in sentence.value
    assert snapshot_of(sample).position == position and not model.requests
    apply.click()
    assert sample.settings.temperature == 2


def test_displays_are_short_and_show_text_as_text(memory):
    memory.configure(persona=HOSTILE)
    (pair,) = add_pairs(memory, [(HOSTILE, "Noted.")], left=True)
    memory.summarise(extractive=True)
    memory.add_check(HOSTILE, expected=pair.id)
    turn = memory.chat(HOSTILE, conversation="other")
    values = (
        memory,
        pair,
        memory.summaries()[0],
        memory.recall("valve"),
        turn,
        turn.trace,
        memory.why_not(memory=pair.id),
        memory.replay(n=0),
        memory.evaluate(),
    )
    for value in values:
        assert type(value) in card_of.registry
        page, plain = shown(value)["text/html"], shown(value)["text/plain"]
        assert "&lt;img" in page and "<img" not in page
        assert "\x1b" not in plain and len(plain) < 2000


def test_a_closed_memory_says_so(memory):
    memory.close()
    assert "closed" in shown(memory)["text/html"]


def test_a_traces_card_lists_every_fallback(memory, model):
    model.script = lambda request: "1. Pebble is a cat.\n2. Her age is asked."
    trace = memory.chat("How old is my cat?", expansion_weight=1).trace
    assert [one.stage for one in trace.fallbacks] == ["expansion"]
    assert trace.fallbacks[0].reason in card_of(trace).text()
