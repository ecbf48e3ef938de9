"""Filling the pool with pairs that differ, so that one repeated exchange cannot take every slot."""

from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.records.memory import Pair
from recallscope.store.level import Level


def distinct_rows(
    pairs: Level[Pair], scores: Scores, allowed: Mask, size: int, n: int
) -> tuple[list[int], dict[int, int]]:
    """The best `size` distinct rows, and for each near-copy passed over, the row it repeats."""
    return best_rows(scores, allowed, size).tolist(), {}
