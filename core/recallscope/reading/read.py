"""The first stage of a turn: what the input wants from memory."""

from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

import numpy as np

from recallscope.models.embedder import Embedder, Vectors
from recallscope.reading.classifier import classifier
from recallscope.reading.patterns import asks, is_small_talk
from recallscope.reading.statements import read_sentences
from recallscope.records.profile import EntryKind
from recallscope.records.readings import Sentence
from recallscope.records.recall import Reading
from recallscope.store.snapshot import Snapshot
from recallscope.text.markdown import without_code
from recallscope.text.passages import ends

_READ_CHARACTERS = 400
_REMEMBERED = 4096
_NEEDS_NO_MEMORY = ("small_talk", "task")
_DOUBT = 0.08  # taken from those two, so that a close call errs toward recalling
_SENDS_MUCH, _SURE = frozenset(("overview", "resume", "profile")), 0.42
_APPLIES = 0.35  # the least score of a need or a constraint
_DESPITE = 0.6  # of a need, for an input that seems to need no memory
_GROUPS = {"plans": 0.55}  # all of these are sent together, so the need must be plain
_CORRECTS = 0.6


class Reader:
    """Reads texts with one embedder, and remembers the results."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self.read = lru_cache(_REMEMBERED)(self._read)
        self.corrects = lru_cache(_REMEMBERED)(self._corrects)
        self._vectors: dict[str, Vectors] = {}

    def vector(self, text: str) -> Vectors:
        """One row."""
        return self.vectors([text])

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, embedded as a query."""
        if len(known := self._vectors) > _REMEMBERED:
            known = self._vectors = {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._embedder.queries(new), strict=True))
        return np.array([known[text] for text in texts])

    def sentences(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """For each message, what each of its sentences does."""
        return read_sentences(texts, self._embedder, self.vectors)

    def constraints(self, texts: Sequence[str], vectors: Vectors) -> list[frozenset[str]]:
        """For each statement, the subjects on which it limits what is right for the user."""
        scores = classifier("constraints", self._embedder).scores(texts, vectors)
        return [frozenset(_applying(one, _APPLIES)) for one in scores]

    def _read(self, text: str) -> Reading:
        """What kind of input this is, and which of the user's circumstances it depends on."""
        if is_small_talk(text) and not asks(text):
            return Reading(kind="small_talk", confidence=1.0)
        does = {one.kind for one in self.sentences([text])[0]}
        if "forget" in does:
            return Reading(kind="forget", confidence=1.0)
        text = ends(without_code(text).strip() or text, _READ_CHARACTERS)
        kinds, needs = self._scores("kinds", text), self._scores("needs", text)
        kind = max(kinds, key=lambda kind: kinds[kind] - _DOUBT * (kind in _NEEDS_NO_MEMORY))
        if kind in _SENDS_MUCH and kinds[kind] < _SURE:
            kind = max(kinds.keys() - _SENDS_MUCH, key=lambda kind: (kinds[kind], kind))
        # Otherwise the model would be told that memory has no answer, when nothing was asked of it.
        if kind in ("fact", "list", *_SENDS_MUCH) and "question" not in does:
            if "about_wording" in does:
                kind = "task"
            elif not (does.isdisjoint(get_args(EntryKind)) or asks(text)):
                kind = "personal"
        return Reading(
            kind=kind,
            confidence=round(min(max(kinds[kind], 0.0), 1.0), 2),
            needs=_applying(needs, _DESPITE if kind in _NEEDS_NO_MEMORY else _APPLIES),
        )

    def _corrects(self, opening: str) -> bool:
        """Whether a message that opens like this corrects the one before it."""
        return self._scores("corrections", opening)["corrects"] >= _CORRECTS

    def _scores(self, name: str, text: str) -> dict[str, float]:
        return classifier(name, self._embedder).scores([text], self.vector(text))[0]


def reader_of(snapshot: Snapshot, embedder: Embedder) -> Reader:
    """A store's reader. It goes when the store is reloaded, so it keeps no forgotten text."""
    return snapshot.pairs.index(f"reader on {id(embedder)}", lambda: Reader(embedder))


def _applying(scores: dict[str, float], least: float) -> tuple[str, ...]:
    bars = {name: max(least, _GROUPS.get(name, 0)) for name in scores if name != "none"}
    return tuple(name for name, bar in bars.items() if scores[name] >= bar)
