"""Giving entries their vectors. Until it has one, an entry is ranked by its words alone."""

from contextlib import suppress

import numpy as np

from recallscope.errors import EmbedderError, StoreError
from recallscope.reading.read import reader_of
from recallscope.records.profile import Statement
from recallscope.records.sides import Side
from recallscope.runtime import Runtime
from recallscope.store.entries import Embedding
from recallscope.store.snapshot import Snapshot

BATCH = 64


def unembedded_entries(snapshot: Snapshot) -> list[Statement]:
    """Newest first."""
    level = snapshot.profile
    bare = level.take(np.flatnonzero(level.live & ~level.embedded)[::-1])
    return [one for one in bare if one.text and not one.is_hidden and one.status != "withdrawn"]


def embed_entries(runtime: Runtime) -> int:
    """Embed a batch, and return its size."""
    if not (bare := unembedded_entries(snapshot := runtime.store.snapshot())[:BATCH]):
        return 0
    embedder = runtime.embedder
    # Embedded as queries, since an entry shares a request's subject and does not answer it.
    vectors = reader_of(snapshot, embedder).vectors([one.text for one in bare])[:, None]
    with runtime.store.transaction() as transaction:
        if embedder.name == transaction.snapshot.header.embedder:
            still = set(unembedded_entries(transaction.snapshot))
            made = zip(bare, vectors, strict=True)
            transaction.add(*(Embedding(s.id, Side.WHOLE, rows) for s, rows in made if s in still))
    return len(bare)


def try_to_embed_entries(runtime: Runtime) -> None:
    """Ignores failures, since the caller's commit succeeded and the background thread retries."""
    with suppress(EmbedderError, StoreError):
        embed_entries(runtime)
