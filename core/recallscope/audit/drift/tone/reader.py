"""Reads texts for their tone, and keeps the scores so that each text is embedded once."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from zipfile import BadZipFile
from zlib import crc32

import numpy as np

from recallscope.audit.drift.change import Hits, Ints
from recallscope.audit.drift.tone import traits as known
from recallscope.audit.drift.tone.model import ToneModel
from recallscope.audit.drift.vocabulary import FIRST_PERSON, SECOND_PERSON, scripts
from recallscope.models.embedder import ENGLISH_EMBEDDER, Embedder, Vectors
from recallscope.paths import cache_folder
from recallscope.permissions import make_private_folder, open_private
from recallscope.records.memory import new_id
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.records.traits import Trait
from recallscope.store.snapshot import Snapshot
from recallscope.text.phrases import readable, words
from recallscope.text.sentences import sentences
from recallscope.text.words import content_words

_VERSION = 1
_BATCH = 16  # texts
_KEPT_TEXTS = 5000
_KEPT_VECTORS = 12_000
_FIRST, _LAST, _BETWEEN = 2, 2, 2  # the sentences that are read of a text
_LONGEST = 240  # characters
_PERSONAL = FIRST_PERSON | SECOND_PERSON


def tone_lines(text: str) -> list[str]:
    """The sentences in which tone shows most: the two ends, and those off the text's topic."""
    lines = [line[:_LONGEST] for line in sentences(readable(text)) if any(map(str.isalpha, line))]
    if len(lines) <= _FIRST + _BETWEEN + _LAST:
        return lines
    content = [content_words(line) for line in lines]
    uses = Counter(word for found in content for word in found)

    def off_topic(at: int) -> float:
        line, found = lines[at], content[at]
        own = (sum(uses[word] == 1 for word in found) + 1) / (len(found) + 1)
        is_sentence = line[-1] in ".!?*。！？" and not line[0].islower()
        is_personal = not _PERSONAL.isdisjoint(words(line))
        return own + is_sentence + 0.3 * is_personal - 0.5 * any(map(str.isdigit, line))

    between = sorted(range(_FIRST, len(lines) - _LAST), key=off_topic)[-_BETWEEN:]
    return [*lines[:_FIRST], *(lines[at] for at in sorted(between)), *lines[-_LAST:]]


@dataclass(frozen=True)
class Readings:
    """By text and trait, the highest score of a sentence, and which sentence that was."""

    texts: Sequence[str]
    scores: Vectors
    lines: Ints  # -1 where the text had no sentence that could be read

    @property
    def hits(self) -> Hits:
        return self.scores >= 1

    def sentences(self, row: int) -> list[str]:
        """For each trait, the text's sentence that is most like it."""
        lines = tone_lines(self.texts[row])
        return [lines[at] if at >= 0 else "" for at in self.lines[row]]


class ToneReader:
    """Scores texts on a list of traits, with a store's embedder."""

    def __init__(self, snapshot: Snapshot, embedder: Embedder, traits: Sequence[Trait]) -> None:
        self._traits = list(traits)
        self.names = [trait.name for trait in traits]
        self._snapshot, self._embedder = snapshot, embedder
        # Kept as an index of the store, so that forgetting a text drops its vectors too.
        self._vectors: dict[str, Vectors] = snapshot.pairs.index(f"tone {embedder.name}", dict)

    def read(self, texts: Sequence[str]) -> Readings:
        """Score texts that are not stored."""
        lines = [[self._legible(line) for line in tone_lines(text)] for text in texts]
        flat = [line for group in lines for line in group if line]
        scored = iter(self._model.scores(self._embed(flat)) if flat else ())
        scores = np.zeros((len(texts), len(self._traits)), np.float32)
        best = np.full(scores.shape, -1)
        for row, group in enumerate(lines):
            if places := [at for at, line in enumerate(group) if line]:
                own = np.array([next(scored) for _ in places])
                scores[row], best[row] = own.max(axis=0), np.array(places)[own.argmax(axis=0)]
        return Readings(texts, scores, best)

    def read_stored(
        self, ids: Sequence[str], texts: Sequence[str], progress: OnProgress = ignore_progress
    ) -> Readings:
        """Score memories. The cache on disk holds their ids and scores, and no text or vector."""
        # A few bits of the text notice an edit, and are too few to confirm a guess at it.
        keys = [f"{id} {crc32(text.encode()) % 4096}" for id, text in zip(ids, texts, strict=True)]
        kept = self._kept
        missing = [row for row, key in enumerate(keys) if key not in kept]
        try:
            for start in range(0, len(missing), _BATCH):
                progress(Progress("Reading the tone", start, len(missing)))
                rows = missing[start : start + _BATCH]
                found = self.read([texts[row] for row in rows])
                table = np.stack([found.scores, found.lines], axis=1).astype(np.float32)
                kept.update(zip((keys[row] for row in rows), table, strict=True))
        finally:
            if missing:
                self._save()
        kept.update({key: kept.pop(key) for key in dict.fromkeys(keys)})  # the last to be dropped
        table = np.array([kept[key] for key in keys]).reshape(len(keys), 2, len(self._traits))
        return Readings(texts, table[:, 0].astype(np.float32), table[:, 1].astype(np.int64))

    def _legible(self, line: str) -> str:
        """An embedder that knows only English gives noise for other scripts."""
        if line.isascii() or self._embedder.name != ENGLISH_EMBEDDER:
            return line
        counts = scripts(line)
        return line if 2 * counts["Latin script"] > counts.total() else ""

    @cached_property
    def _model(self) -> ToneModel:
        return ToneModel(self._traits, self._embed)

    def _embed(self, lines: Sequence[str]) -> Vectors:
        found = {line: self._vectors.get(line) for line in lines}
        if new := [line for line, vector in found.items() if vector is None]:
            found.update(zip(new, vectors := self._embedder.queries(new), strict=True))
            if len(self._vectors) < _KEPT_VECTORS:
                self._vectors.update(zip(new, vectors, strict=True))
        return np.array([found[line] for line in lines], np.float32)

    @cached_property
    def _stamp(self) -> str:
        made_of = (_VERSION, self._embedder.name, known.ordinary(), self._traits)
        return sha256(f"{self._snapshot.erased_at} {made_of!r}".encode()).hexdigest()[:8]

    @property
    def _path(self) -> Path:
        name = sha256(self._snapshot.header.id.encode()).hexdigest()[:32]
        return cache_folder() / "tone" / f"{name}.npz"

    @cached_property
    def _kept(self) -> dict[str, Vectors]:
        with (
            suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
            self._path.open("rb") as file,
            np.load(file) as saved,
        ):
            if saved["stamp"] == self._stamp:
                return dict(zip(saved["keys"].tolist(), saved["table"], strict=True))
        return {}

    def _save(self) -> None:
        keys = list(self._kept)[-_KEPT_TEXTS:]
        partial = self._path.with_suffix(f".{new_id()}.npz")
        with suppress(OSError):  # without the cache, the next audit only takes longer
            make_private_folder(partial.parent)
            table = np.array([self._kept[key] for key in keys])
            with open_private(partial) as file:
                np.savez(file, stamp=self._stamp, keys=np.array(keys), table=table)
            partial.replace(self._path)
