"""Finding a rare word across a typing error."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from recallscope.recall.postings import Postings
from recallscope.recall.weakness import is_informative
from recallscope.store.level import Level

_SHORTEST = 4
_ANY_EDIT, _TWO_EDITS = 6, 9  # letters; among shorter words, one edit is often another real word
_MOST_TRIED = 6
_RARE_SHARE, _RARE_ROWS = 0.1, 10


def respellings(level: Level[Any], terms: Sequence[str]) -> dict[str, str]:
    """For the terms that no statement holds, a rare one that is spelt nearly the same."""
    index = Postings.of(level)
    frequency = level.cached("term frequency", lambda: _counter(level))
    unknown = [t for t in terms if len(t) >= _SHORTEST and t.isalpha() and not frequency(t)]
    vocabulary = index.vocabulary() if 0 < len(unknown) <= _MOST_TRIED else []
    most, found = max(_RARE_SHARE * level.count, _RARE_ROWS), {}
    for term in unknown:
        edits = 2 if len(term) >= _TWO_EDITS else 1
        near = process.extract(
            term, vocabulary, scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        usable = [
            (distance, -count, other)
            for other, distance, _ in near
            if _is_typo(term, other) and 0 < (count := frequency(other)) <= most
        ]
        if usable:
            found[term] = min(usable)[2]
    return found


def _counter(level: Level[Any]) -> Callable[[str], int]:
    """Counts the statements that hold a term. A turn asks about each of its terms twice."""
    index, informative, size = Postings.of(level), level.live & is_informative(level), level.size
    return cache(lambda term: int(np.count_nonzero(informative[index.find(term, size)[0]])))


def _is_typo(typed: str, meant: str) -> bool:
    if sorted(typed) == sorted(meant):
        return True
    shortest = _ANY_EDIT - 1 if set(typed) == set(meant) else _ANY_EDIT  # a doubled letter
    return typed[0] == meant[0] and meant.isalpha() and max(len(typed), len(meant)) >= shortest
