"""Filling the pool with pairs that differ, so that one repeated exchange cannot take every slot."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from recallscope.recall.arrays import Mask, Rows, Scores, best_rows
from recallscope.recall.words import words
from recallscope.records.memory import Pair
from recallscope.store.level import Level

_SAME_MEANING = 0.93
_SAME_WORDS = 0.7
_COMPARED_CHARACTERS = 2000  # at each end of a long pair
_DEPTHS = (2, 16, 128)  # in pool sizes: how far down to look for pairs that differ


def distinct_rows(
    pairs: Level[Pair], scores: Scores, allowed: Mask, size: int, n: int
) -> tuple[list[int], dict[int, int]]:
    """The best `size` distinct rows, and for each near-copy passed over, the row it repeats."""
    originals = _group(pairs, _ranked(scores, allowed, size), size)
    copies = {row: original for row, original in originals.items() if row != original}
    differing = [row for row in copies if pairs[row].text != pairs[copies[row]].text]
    # The newest of a group may be a correction, so it stays if others still get a slot.
    newest = {copies[row]: row for row in sorted(differing, key=lambda row: _age(pairs, row))}
    for original, row in newest.items():
        if n > 2 and _age(pairs, row) > _age(pairs, original):
            del copies[row]
    spare = max(n - len(originals) + len(copies), 0)
    for row in [row for row in differing if row in copies][:spare]:
        del copies[row]
    return [row for row in originals if row not in copies][:size], copies


def _ranked(scores: Scores, allowed: Mask, size: int) -> Iterator[Rows]:
    done = 0
    for depth in _DEPTHS:
        rows = best_rows(scores, allowed, size * depth)[done:]
        done += len(rows)
        yield rows


def _group(pairs: Level[Pair], blocks: Iterator[Rows], size: int) -> dict[int, int]:
    """Best first, each row with the best row that it repeats, or with itself."""

    @cache
    def terms(text: str) -> frozenset[str]:
        return frozenset(words(f"{text[:_COMPARED_CHARACTERS]} {text[-_COMPARED_CHARACTERS:]}"))

    def alike(row: int, other: int) -> bool:
        ours, theirs = terms(pairs[row].text), terms(pairs[other].text)
        return len(ours & theirs) >= _SAME_WORDS * len(ours | theirs)

    originals: dict[int, int] = {}
    kept: list[int] = []
    vectors = np.zeros((size, pairs.vectors.shape[1]), np.float32)
    for row in (row for block in blocks for row in block.tolist()):
        near = np.flatnonzero(vectors @ pairs.vectors[row] >= _SAME_MEANING).tolist()
        originals[row] = next((kept[at] for at in near if alike(row, kept[at])), row)
        if originals[row] == row:
            vectors[len(kept)] = pairs.vectors[row]
            kept.append(row)
            if len(kept) == size:
                break
    return originals


def _age(pairs: Level[Pair], row: int) -> tuple[int, int]:
    return int(pairs.day[row]), int(pairs.first[row])
