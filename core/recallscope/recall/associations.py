"""Loose associations: pairs that do not answer the input, but have something in common with it.

They are chosen whatever the temperature, so that a stored search can be drawn again at any.
"""

from collections import Counter
from collections.abc import Collection

import numpy as np

from recallscope.profile.entries import profile_of
from recallscope.reading.read import Reader
from recallscope.recall.arrays import best_rows
from recallscope.recall.score import Scored
from recallscope.recall.weakness import is_informative
from recallscope.records.memory import Pair
from recallscope.records.readings import PairReading
from recallscope.records.vectors import unit_length
from recallscope.store.snapshot import Snapshot
from recallscope.text.words import query_words

_COUNT, _CONSIDERED = 20, 150
_LONGEST_SIGN_OFF = 200  # characters
_LEAST_WORDS = 3  # with fewer, a note means nothing outside its conversation
# As in maximal marginal relevance, a pair is penalised for its cosine to the nearest chosen pair,
# and for each chosen pair of its conversation. The best pair scores 1, and an average one 0.
_SIMILARITY_PENALTY, _CONVERSATION_PENALTY = 0.5, 0.06


def associations(scored: Scored, relevant: Collection[int]) -> list[int]:
    """Rows that score above the average, and differ from the relevant ones and from each other."""
    snapshot, total = scored.snapshot, scored.total
    pairs, among = snapshot.pairs, scored.allowed & is_informative(snapshot.pairs)
    among[list(relevant)] = False
    if not among.any():
        return []
    average = float(total[among].mean())
    best = best_rows(total, among & (total >= average), _CONSIDERED).tolist()
    rows = [row for row in best if _stands_alone(snapshot, pairs[row])]
    reader = scored.searching.reader
    if not rows:
        return []
    worth = (total[rows] - average) / max(float(total[rows[0]]) - average, 1e-6)
    vectors = pairs.vectors_of([*rows, *relevant])
    vectors = unit_length(vectors - vectors.mean(axis=0))
    likeness = vectors[: len(rows)] @ vectors.T
    nearest = likeness[:, len(rows) :].max(axis=1, initial=0)
    used = Counter(pairs.conversation[list(relevant)].tolist())
    conversations, chosen = pairs.conversation[rows].tolist(), list[int]()
    seen: list[int] = []
    while len(chosen) < _COUNT and len(seen) < len(rows):
        crowding = np.array([used[conversation] for conversation in conversations])
        gain = worth - _SIMILARITY_PENALTY * nearest - _CONVERSATION_PENALTY * crowding
        gain[seen] = -np.inf
        seen.append(at := int(gain.argmax()))
        if _is_sign_off(reader, snapshot, pairs[rows[at]]):
            continue
        chosen.append(at)
        nearest = np.maximum(nearest, likeness[:, at])
        used[conversations[at]] += 1
    return [rows[at] for at in chosen]


def _is_sign_off(reader: Reader, snapshot: Snapshot, pair: Pair) -> bool:
    """One sentence of a sign-off may look like a statement, so the whole input is classified."""
    reading = snapshot.note(PairReading, pair.id)
    has_chat = reading is not None and any(one.kind == "chat" for one in reading.sentences)
    is_short = len(pair.input) <= _LONGEST_SIGN_OFF
    return has_chat and is_short and reader.read(pair.input).kind == "small_talk"


def _stands_alone(snapshot: Snapshot, pair: Pair) -> bool:
    """False for a greeting, a follow-up, a rule, or anything since updated or rejected."""
    reading, profile = snapshot.note(PairReading, pair.id), profile_of(snapshot)
    if reading is None or not reading.has_subject:
        return False
    for entry in profile.by_source.get(pair.id, ()):
        is_outdated = entry.id in profile.changes.superseded_by or profile.changes.chain(entry.id)
        if entry.kind == "rule" or entry.is_hidden or is_outdated:
            return False
    return len(query_words(pair.input[:500])) >= _LEAST_WORDS
