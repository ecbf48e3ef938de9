"""Filling the pool with pairs that differ, so that one repeated exchange cannot take every slot."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain

import numpy as np

from recallscope.recall.arrays import Mask, Rows, Scores, best_rows
from recallscope.records.memory import Pair
from recallscope.store.level import Level
from recallscope.text.names import key_terms
from recallscope.text.words import words

_SAME_MEANING = 0.93
_SAME_WORDS = 0.7
_COMPARED_CHARACTERS = 2000  # at each end of a long pair
_STATEMENT_CHARACTERS = 600  # a longer input is pasted, and its numbers always differ
_TODAY = re.compile(r"(?i)\b(?:today|tonight|just|this (?:morning|afternoon|evening|week))\b|今天")
_REMEMBERED = 512
_DEPTHS = (2, 16, 128)  # in pool sizes: how far down to look for pairs that differ


def distinct_rows(
    pairs: Level[Pair], scores: Scores, allowed: Mask, size: int, n: int, *, by_wording: bool
) -> tuple[list[int], dict[int, int]]:
    """The best `size` distinct rows, and for each near-copy passed over, the row it repeats.

    Unless `by_wording` alone, two statements of different facts or events are never copies.
    """
    originals = _group(pairs, _ranked(scores, allowed, size), size, by_wording)
    copies = {row: original for row, original in originals.items() if row != original}
    differing = [row for row in copies if pairs[row].text != pairs[copies[row]].text]
    # The newest of a group may be a correction, so it stays if others still get a slot.
    newest = {copies[row]: row for row in sorted(differing, key=lambda row: _time_key(pairs, row))}
    for original, row in newest.items():
        if n > 2 and _time_key(pairs, row) > _time_key(pairs, original):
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


def _group(
    pairs: Level[Pair], blocks: Iterator[Rows], size: int, by_wording: bool
) -> dict[int, int]:
    """Best first, each row with the best row that it repeats, or with itself."""
    terms, specifics = pairs.index("wording for duplicates", _cached_readers)

    def alike(row: int, other: int) -> bool:
        one, another = pairs[row], pairs[other]
        first, second = (None if pairs.asking[r] else specifics(pairs[r]) for r in (row, other))
        if not by_wording and first != second:
            return False
        ours, theirs = terms(one), terms(another)
        shared = len(ours & theirs)
        return shared >= _SAME_WORDS * (len(ours) + len(theirs) - shared)

    originals: dict[int, int] = {}
    kept: list[int] = []
    vectors = np.zeros((size, pairs.vectors.shape[1]), np.float32)
    embedded = (zip(block.tolist(), pairs.vectors_of(block), strict=True) for block in blocks)
    for row, vector in chain.from_iterable(embedded):
        near = np.flatnonzero(vectors @ vector >= _SAME_MEANING).tolist()
        originals[row] = next((kept[at] for at in near if alike(row, kept[at])), row)
        if originals[row] == row:
            vectors[len(kept)] = vector
            kept.append(row)
            if len(kept) == size:
                break
    return originals


def _time_key(pairs: Level[Pair], row: int) -> tuple[float, int]:
    return float(pairs.effective_time[row]), int(pairs.first[row])


def _cached_readers() -> tuple[Callable[[Pair], frozenset[str]], Callable[[Pair], object]]:
    """Cached, since why-not and sweeps compare the same pairs under many settings."""
    return lru_cache(_REMEMBERED)(_terms), lru_cache(_REMEMBERED)(_specifics)


def _terms(pair: Pair) -> frozenset[str]:
    ends = f"{pair.text[:_COMPARED_CHARACTERS]} {pair.text[-_COMPARED_CHARACTERS:]}"
    return frozenset(words(ends))


def _specifics(pair: Pair) -> object:
    """The names and numbers that set a statement apart, and its date if it reports an event."""
    if len(pair.input) > _STATEMENT_CHARACTERS:
        return None
    found = frozenset(key_terms(pair.input))
    is_event = found or _TODAY.search(pair.input)
    return found, pair.time.date() if is_event and pair.time else None
