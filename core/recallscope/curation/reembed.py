"""Moving a store to another embedder. The old log stands until the new one is whole."""

from collections.abc import Iterator
from dataclasses import replace

from recallscope.models.embedder import Embedder, Vectors
from recallscope.records.memory import KINDS, Item, Pair
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.sides import Side, text_of
from recallscope.store.entries import Embedding, Header, Put
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Placed, Store

_BATCH = 128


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

    def entries(position: int) -> Iterator[Placed]:
        latest: dict[str, Item] = {}
        for at, entry in store.entries():
            if isinstance(entry, Header):
                entry = replace(
                    entry, embedder=embedder.name, dimension=dimension, reembedded_at=position + 1
                )
            elif isinstance(entry, Put):
                latest[entry.item.id] = entry.item
                entry = Put(entry.item, vectors[entry.item.text]) if len(entry.vectors) else entry
            elif isinstance(entry, Embedding):
                entry = replace(entry, vectors=vectors[_text(latest[entry.id], entry.side)])
            yield at, entry

    embed_missing(store.snapshot())  # the long part, while chat goes on
    with store.frozen() as snapshot:
        embed_missing(snapshot)
        store.replace(entries(snapshot.position))
    return len(vectors)


def _embedded_texts(snapshot: Snapshot) -> Iterator[str]:
    for level in map(snapshot.level, KINDS):
        for side in Side:
            yield from (_text(item, side) for item in level.take(level.has(side).nonzero()[0]))


def _text(item: Item, side: Side) -> str:
    return text_of(item, side) if isinstance(item, Pair) else item.text
