"""Finding a rare word across a typing error."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from recallscope.recall.postings import Postings
from recallscope.recall.weakness import QUESTION, weakness
from recallscope.store.level import Level

_SHORTEST = 4
_ANY_EDIT, _TWO_EDITS = 6, 9  # letters; among shorter words, one edit is often another real word
_MOST_TRIED = 6
_RARE_SHARE, _RARE_ROWS = 0.1, 10


def respellings(level: Level[Any], terms: Sequence[str]) -> dict[str, str]:
    """For the terms that no statement holds, a rare one that is spelt nearly the same."""
    index, states = Postings.of(level), level.live & (weakness(level) <= QUESTION)

    def holders(term: str) -> int:
        return int(np.count_nonzero(states[index.find(term, level.size)[0]]))

    unknown = [t for t in terms if len(t) >= _SHORTEST and t.isalpha() and not holders(t)]
    vocabulary = index.vocabulary() if 0 < len(unknown) <= _MOST_TRIED else []
    most, found = max(_RARE_SHARE * level.count, _RARE_ROWS), {}
    for term in unknown:
        edits = 1 + (len(term) >= _TWO_EDITS)
        near = process.extract(
            term, vocabulary, scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        usable = [
            (distance, -count, other)
            for other, distance, _ in near
            if _is_a_slip(term, other) and 0 < (count := holders(other)) <= most
        ]
        if usable:
            found[term] = min(usable)[2]
    return found


def _is_a_slip(typed: str, meant: str) -> bool:
    if sorted(typed) == sorted(meant):
        return True
    longest = max(len(typed), len(meant)) + (set(typed) == set(meant))  # a doubled letter
    return typed[0] == meant[0] and meant.isalpha() and longest >= _ANY_EDIT
