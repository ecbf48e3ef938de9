"""The samplers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope.recall.select import Pool, draw, draw_many, first_chances, spread


def pool_of(by_query, *, standardise=False):
    by_query = np.array(by_query, np.float64).reshape(len(by_query), -1)
    scores = by_query.mean(axis=1)
    return Pool(
        ids=tuple(map(str, range(len(scores)))),
        scores=scores,
        by_query=by_query,
        shares=np.full(by_query.shape[1], 1 / by_query.shape[1]),
        scale=spread(scores) if standardise else 1.0,
    )


def rng():
    return np.random.default_rng(0)


def test_softmax_draws_without_replacement_at_the_stated_chances():
    pool = pool_of(np.log([6, 3, 1]))
    assert first_chances(pool, 1) == pytest.approx([0.6, 0.3, 0.1])
    picks = draw_many(pool, method="softmax", n=2, temperature=1, rng=rng(), times=40_000)
    assert np.bincount(picks[:, 0]) / 40_000 == pytest.approx([0.6, 0.3, 0.1], abs=0.01)
    assert (picks == [0, 1]).all(axis=1).mean() == pytest.approx(0.6 * 0.75, abs=0.01)


def test_standardised_chances_do_not_depend_on_the_scale_of_the_scores():
    scores = np.array([0.83, 0.82, 0.80, 0.79])
    narrow, wide = (pool_of(each, standardise=True) for each in (scores, scores * 50 - 7))
    assert first_chances(narrow, 0.3) == pytest.approx(first_chances(wide, 0.3))
    assert first_chances(pool_of(scores), 0.3)[0] < 0.3 < first_chances(narrow, 0.3)[0]


@pytest.mark.parametrize("method", ["softmax", "blend"])
def test_temperature_zero_takes_the_best(method):
    pool = pool_of([[3, 3], [5, 0], [0, 4], [1, 1]])
    assert draw(pool, method=method, n=3, temperature=0, rng=rng()) == [0, 1, 2]


def test_blend_takes_the_best_match_of_a_random_mix():
    # With even odds for every mix w, the first wins for 0.4 < w < 0.6 and the last never does.
    pool = pool_of([[3, 3], [5, 0], [0, 5], [2, 2]])
    assert first_chances(pool, 1, method="blend") == pytest.approx([0.2, 0.4, 0.4, 0], abs=0.03)


@given(
    scores=st.lists(st.tuples(st.floats(-50, 50), st.floats(-50, 50)), min_size=1, max_size=8),
    method=st.sampled_from(["softmax", "blend"]),
    n=st.integers(0, 10),
    temperature=st.floats(0, 100),
)
def test_a_draw_never_repeats_and_chances_add_up(scores, method, n, temperature):
    pool = pool_of(scores, standardise=True)
    picks = draw(pool, method=method, n=n, temperature=temperature, rng=rng())
    assert len(set(picks)) == len(picks) == min(n, len(scores))
    assert first_chances(pool, temperature, method=method).sum() == pytest.approx(1)
