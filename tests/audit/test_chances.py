from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recallscope import Settings
from recallscope.audit.chances import chance_of_any, chances, curves, percent, pool_of, redraw
from recallscope.audit.inclusion_probability import among_first
from recallscope.errors import InputError, SettingsError
from recallscope.recall import select


def pool(size=50, rest=0):
    rng = np.random.default_rng(5)
    by_query, shares = rng.normal(size=(size, 3)), np.array([0.5, 0.3, 0.2])
    by_query = by_query[np.argsort(-by_query @ shares)]
    scores = by_query @ shares
    return select.Pool(
        ids=tuple(map(str, range(size))),
        scores=np.concatenate([scores, scores[-1] - np.sort(rng.random(rest))]),
        by_query=by_query,
        shares=shares,
        scale=select.spread(scores),
    )


def sample(pool, chosen, times):
    """Single draws by the sampler that a turn uses, from seeds that the display did not use."""
    rng = np.random.default_rng(99)
    options = {"method": chosen.selection, "n": chosen.n, "temperature": chosen.temperature}
    return np.array([select.draw(pool, **options, rng=rng) for _ in range(times)])


@pytest.mark.parametrize("method", ["softmax", "blend"])
@pytest.mark.parametrize("temperature", [0, 0.05, 0.3, 3])
def test_displayed_chances_are_the_frequencies_of_the_real_sampler(method, temperature):
    chosen = Settings(selection=method, temperature=temperature)
    shown, draws = chances(pool(), chosen), sample(pool(), chosen, 3000)
    assert shown.first == pytest.approx(np.bincount(draws[:, 0], minlength=50) / 3000, abs=0.04)
    assert shown.among == pytest.approx(np.bincount(draws.ravel(), minlength=50) / 3000, abs=0.04)
    either = np.isin(draws, [4, 6]).any(axis=1).mean()
    assert chance_of_any(pool(), chosen, {"4", "6"}) == pytest.approx(either, abs=0.04)
    shared = [len(set(a) & set(b)) for a, b in zip(draws[::2], draws[1::2], strict=True)]
    assert shown.variety == pytest.approx(1 - np.mean(shared) / 4, abs=0.03)


def test_the_unlisted_rest_of_a_whole_store_takes_its_share():
    whole, chosen = pool(rest=1500), Settings(temperature=1)
    counts = np.bincount(sample(whole, chosen, 3000).ravel(), minlength=50)[:50] / 3000
    assert chances(whole, chosen).among == pytest.approx(counts, abs=0.025)
    assert sum(chances(whole, chosen).among) == pytest.approx(counts.sum(), abs=0.06)
    assert counts.sum() < 3


@settings(max_examples=60)
@given(st.lists(st.floats(-40, 40), min_size=1, max_size=6), st.integers(0, 6))
def test_softmax_chances_equal_the_sum_over_every_order(logits, n):
    odds, exact = np.exp(np.array(logits)), np.zeros(len(logits))
    for order in permutations(range(len(logits))):
        left = np.cumsum(odds[list(order)][::-1])[::-1]
        exact[list(order[:n])] += np.prod(odds[list(order)] / left)
    assert among_first(np.array(logits), n, len(logits)) == pytest.approx(exact, abs=1e-4)


def test_entropy_runs_from_one_candidate_to_all_of_them():
    cold, hot = (chances(pool(), Settings(temperature=t)) for t in (0, 100))
    assert (cold.entropy, cold.effective, cold.variety) == (0, 1, 0)
    assert hot.entropy == pytest.approx(np.log2(50), abs=0.01)
    assert hot.effective == pytest.approx(50, abs=0.1)


def test_curves_run_from_the_best_n_to_an_even_share():
    lines = curves(pool(), Settings(), [1e-6, 100])
    assert lines[:, 0].tolist() == [1] * 4 + [0] * 46
    assert lines[:, 1] == pytest.approx(4 / 50, abs=0.005)


def test_a_percentage_never_rounds_to_certainty():
    assert [percent(p) for p in (0, 0.004, 0.83, 0.996, 1)] == [
        "0%",
        "under 1%",
        "83%",
        "over 99%",
        "100%",
    ]


@pytest.mark.parametrize("method", ["softmax", "blend"])
def test_the_slider_draws_what_a_replay_at_that_temperature_draws(home_life, method):
    trace = home_life.chat("What about the oven?", expansion_weight=1, selection=method).trace
    stored = pool_of(trace.search, trace.settings)
    recorded = [one.probability for one in trace.search.candidates if one.id in stored.ids]
    assert recorded and home_life.chances().first == pytest.approx(recorded)
    for temperature in (0, 0.3, 5):
        places = redraw(stored, trace.settings.changed(temperature=temperature), trace.search.seed)
        replayed = home_life.replay(temperature=temperature).after.search.drawn
        assert tuple(stored.ids[place] for place in places.drawn) == replayed != ()


def test_odds_that_the_trace_cannot_give_are_refused(home_life):
    home_life.chat("What about the oven?", pool_size=5)
    with pytest.raises(InputError, match="pooled 5 pairs"):
        home_life.chances(n=6)
    with pytest.raises(SettingsError, match="from 0 to 100"):
        home_life.chances(temperature=-1)
