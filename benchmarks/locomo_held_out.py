"""Leave one history out: choose the weights on the others, and score them on that one."""

from collections.abc import Sequence
from datetime import datetime
from itertools import product

import numpy as np

from benchmarks.locomo_bench import DEPTHS, Case, show
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.recall.hybrid import Matches, hybrid_parts
from recallscope.recall.queries import make_queries
from recallscope.settings import Settings

_MATCH = list(product((1.5, 2.5, 3.5), (0.25, 0.5, 0.75)))  # keyword and neighbour weights
_ADDED = list(product((1.5, 3, 4.5), (0.4, 0.8, 1.2)))  # date and detail weights


def held_out(cases: Sequence[Case]) -> None:
    """Print each history's recall under the weights that did best on all the others."""
    grids = [_grid(case) for case in cases]
    weights = [(*match, *added) for match, added in product(_MATCH, _ADDED)]
    results = []
    for case, grid in zip(cases, grids, strict=True):
        others = np.concatenate([other for other in grids if other is not grid], axis=1)
        best = int(others.mean(axis=(1, 2)).argmax())
        results.append(grid[best])
        show(f"{case.history.name} held out, weights {weights[best]}", grid[best])
    show("All, each held out", np.concatenate(results))


def _grid(case: Case) -> np.ndarray:
    """Recall by weights, question and depth."""
    pairs, embedder = snapshot_of(case.memory).pairs, runtime_of(case.memory).embedder
    history, matches = case.history, Matches(datetime.now())
    evidence = np.array([[q.recall([one]) for one in history.exchanges] for q in history.questions])
    queries = [
        make_queries(embedder, Settings(), q.text, pairs=pairs)[0] for q in history.questions
    ]
    grid = []
    for keyword, neighbour in _MATCH:
        settings = Settings(
            keyword_weight=keyword, neighbour_weight=neighbour, date_weight=1, detail_weight=1
        )
        each = [hybrid_parts(pairs, [query], settings, matches, pairs.live)[0] for query in queries]
        parts = {name: np.array([one[name] for one in each]) for name in each[0]}
        match = sum(values for name, values in parts.items() if name not in ("date", "detail"))
        for date, detail in _ADDED:
            order = np.argsort(-(match + date * parts["date"] + detail * parts["detail"]), axis=1)
            gained = np.take_along_axis(evidence, order, axis=1).cumsum(axis=1)
            grid.append(gained[:, [k - 1 for k in DEPTHS]])
    return np.array(grid)
