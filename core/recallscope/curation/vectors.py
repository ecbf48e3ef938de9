"""Giving vectors to the pairs that were stored while the embedder was failing."""

import numpy as np

from recallscope.records.memory import Pair
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot


def unembedded(snapshot: Snapshot) -> list[Pair]:
    """The live pairs that have no vector."""
    return snapshot.pairs.take(np.flatnonzero(snapshot.pairs.live & ~snapshot.pairs.embedded))


def fill_vectors(runtime: Runtime) -> None:
    """Embed them."""
    if not (pairs := unembedded(runtime.store.snapshot())):
        return
    puts = runtime.embed(pairs)
    with runtime.store.transaction() as transaction:
        still = set(unembedded(transaction.snapshot))
        transaction.add(*(put for put in puts if put.item in still))
