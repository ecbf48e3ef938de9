"""Moving a store to another embedder. The old log stands until the new one is whole."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from recallscope.models.embedder import ENGLISH_EMBEDDER, Embedder, Vectors
from recallscope.records.memory import KINDS, Item, Pair
from recallscope.records.profile import Statement
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.sides import Side, text_of
from recallscope.store.entries import Embedding, Entry, Header, Put
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Store
from recallscope.text.markdown import without_code
from recallscope.text.words import STOP_WORDS

_BATCH = 128
_LATEST, _FOREIGN_SHARE, _LEAST_FOREIGN = 200, 0.1, 3  # inputs
_ENOUGH_CHARACTERS = 30  # an English input this long nearly always has a stop word


def needs_other_languages(snapshot: Snapshot) -> bool:
    """Whether the embedder knows only English, and a fair share of the latest inputs are not."""
    if snapshot.header.embedder != ENGLISH_EMBEDDER:
        return False
    latest = snapshot.pairs.take(snapshot.pairs.live.nonzero()[0][-_LATEST:])
    starts = [without_code(pair.input[:300]).lower() for pair in latest]
    foreign = sum(
        len(text.encode()) >= _ENOUGH_CHARACTERS and STOP_WORDS.isdisjoint(text.split())
        for text in starts
    )
    return foreign >= max(_LEAST_FOREIGN, _FOREIGN_SHARE * len(starts))


def reembed(store: Store, embedder: Embedder, progress: OnProgress) -> int:
    """Make every vector of the store again, and return how many texts that was."""
    vectors: dict[str, Vectors] = {}
    dimension = embedder.dimension

    def embed_missing(snapshot: Snapshot) -> None:
        texts = [text for text in dict.fromkeys(_embedded_texts(snapshot)) if text not in vectors]
        for start in range(0, len(texts), _BATCH):
            progress(Progress("Embedding", start, len(texts)))
            batch = texts[start : start + _BATCH]
            vectors.update(zip(batch, embedder.passages(batch), strict=True))

    latest: dict[str, Item | Statement] = {}

    def change(end: int, position: int, entry: Entry) -> Entry:
        if isinstance(entry, Header):
            return replace(
                entry, embedder=embedder.name, dimension=dimension, reembedded_at=end + 1
            )
        if isinstance(entry, Put):
            latest[entry.item.id] = entry.item
            return Put(entry.item, vectors[entry.item.text]) if len(entry.vectors) else entry
        if isinstance(entry, Statement):
            latest[entry.id] = entry
        if isinstance(entry, Embedding):
            if isinstance(item := latest[entry.id], Statement):
                return replace(entry, vectors=embedder.queries([item.text]))
            return replace(entry, vectors=vectors[_text(item, entry.side)])
        return entry

    embed_missing(store.snapshot())  # the long part, while chat goes on
    with store.frozen() as snapshot:
        embed_missing(snapshot)
        store.replace(store.rows(partial(change, snapshot.position)))
    return len(vectors)


def _embedded_texts(snapshot: Snapshot) -> Iterator[str]:
    for level in map(snapshot.level, KINDS):
        for side in Side:
            yield from (_text(item, side) for item in level.take(level.has(side).nonzero()[0]))


def _text(item: Item, side: Side) -> str:
    return text_of(item, side) if isinstance(item, Pair) else item.text
