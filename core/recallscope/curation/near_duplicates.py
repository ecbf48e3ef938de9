"""Finding pairs that say nearly the same, in time that grows with the store and not its square.

Each pair gets a few MinHash keys of the user's words. Pairs that share most of their words are very
likely to share a key, and only those are compared.
"""

from collections import defaultdict
from functools import cache
from zlib import crc32

import numpy as np

from recallscope.records.memory import Pair
from recallscope.records.sides import said
from recallscope.store.level import Level, Rows
from recallscope.store.level_arrays import Column
from recallscope.text.names import key_terms, lacks
from recallscope.text.words import content_words

_ALIKE = 0.8  # the least Jaccard similarity of two pairs' words
_KEYS, _HASHES_IN_A_KEY = 10, 3  # LSH bands and rows; they miss 1 in 1,300 such duplicates
_COMPARED = 4  # a pair is compared with this many of the newest that share each key
_MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=_KEYS * _HASHES_IN_A_KEY) | 1


def near_duplicates(pairs: Level[Pair], rows: Rows) -> dict[int, list[int]]:
    """For each of the rows, live ones that say nearly the same."""
    column = pairs.incremental_index(
        "word keys", lambda: Column(np.int64, _KEYS), lambda to, new: to.extend([*map(_keys, new)])
    )
    keys, newest_first = column.values[: pairs.size], pairs.rows()[::-1]
    sharing: dict[int, set[int]] = defaultdict(set)
    for key in keys.T:
        holders = defaultdict(list)
        for row in newest_first[np.isin(key[newest_first], key[rows])].tolist():
            holders[key[row]].append(row)
        for row in rows.tolist():
            sharing[row].update(holders[key[row]][: _COMPARED + 1])
    words_of = cache(content_words)

    def is_alike(one: Pair, other: Pair) -> bool:
        if one.text == other.text:
            return True
        for mine, theirs in ((said(one), said(other)), (one.text, other.text)):
            shared, either = words_of(mine) & words_of(theirs), words_of(mine) | words_of(theirs)
            if not shared or len(shared) < _ALIKE * len(either):
                return False
        return not lacks(other.text, key_terms(one.text))

    def twins(row: int) -> list[int]:
        others = sorted(sharing[row] - {row}, key=lambda other: -pairs.first[other])
        return [other for other in others if is_alike(pairs[row], pairs[other])][:_COMPARED]

    return {row: twins(row) for row in rows.tolist()}


def _keys(pair: Pair) -> np.ndarray:
    terms = content_words(said(pair)) or {pair.text}
    hashes = np.array([crc32(term.encode()) for term in terms], np.int64)
    least = (hashes[:, None] * _MULTIPLIERS).min(axis=0)  # the products wrap around
    return np.asarray(least.reshape(_KEYS, _HASHES_IN_A_KEY).sum(axis=1))
