"""Moving a store to another embedder. The old log stands until the new one is whole."""

from collections.abc import Iterator
from dataclasses import replace

from recallscope.models.embedder import Embedder, Vectors
from recallscope.records.memory import KINDS, State
from recallscope.records.progress import OnProgress, Progress
from recallscope.store.entries import Header, Put
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Placed, Store

_BATCH = 128


def reembed(store: Store, embedder: Embedder, progress: OnProgress) -> int:
    """Embed every version of every memory again, and return how many texts that was."""
    vectors: dict[str, Vectors] = {}
    dimension = embedder.dimension

    def embed_missing(snapshot: Snapshot) -> None:
        items = (item for kind in KINDS for item in snapshot.level(kind).items(*State))
        texts = list(dict.fromkeys(i.text for i in items if i.text and i.text not in vectors))
        for start in range(0, len(texts), _BATCH):
            progress(Progress("Embedding", start, len(texts)))
            batch = texts[start : start + _BATCH]
            vectors.update(zip(batch, embedder.passages(batch), strict=True))

    def entries(position: int) -> Iterator[Placed]:
        for at, entry in store.entries():
            if isinstance(entry, Header):
                entry = replace(
                    entry, embedder=embedder.name, dimension=dimension, reembedded_at=position + 1
                )
            elif isinstance(entry, Put) and entry.item.text:
                entry = Put(entry.item, vectors[entry.item.text])
            yield at, entry

    embed_missing(store.snapshot())  # the long part, while chat goes on
    with store.frozen() as snapshot:
        embed_missing(snapshot)
        store.replace(entries(snapshot.position))
    return len(vectors)
