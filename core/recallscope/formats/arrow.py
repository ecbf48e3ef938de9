"""Memories as one typed table with vectors, for other tools."""

from typing import Any

import numpy as np
import pyarrow as pa

from recallscope.records.memory import KINDS, Conversation, State, instant
from recallscope.store.snapshot import Snapshot


def to_arrow(snapshot: Snapshot) -> pa.Table:
    """The live pairs, summaries and megasummaries. One that is not embedded yet has no vector."""
    levels = [(level, level.rows(State.LIVE)) for level in map(snapshot.level, KINDS)]
    items = [item for level, rows in levels for item in level.take(rows)]
    titles = {id: note.title for id, note in snapshot.notes(Conversation).items()}

    def column(name: str, kind: Any) -> Any:
        return pa.array([getattr(item, name, None) for item in items], kind)

    times = [round(instant(item.time) * 1e6) if item.time else None for item in items]
    vectors = np.concatenate([level.vectors_of(rows) for level, rows in levels])
    missing = ~np.concatenate([level.embedded[rows] for level, rows in levels])
    columns = {
        **{name: column(name, pa.string()) for name in ("id", "kind", "conversation")},
        "title": pa.array([titles.get(item.conversation) for item in items], pa.string()),
        "time": pa.array(times, pa.timestamp("us", "UTC")),
        **{name: column(name, pa.large_string()) for name in ("text", "input", "reply")},
        "model": column("model", pa.string()),
        "sources": column("sources", pa.list_(pa.string())),
        "retrievals": pa.array([snapshot.retrievals[item.id] for item in items], pa.int64()),
        "pinned": pa.array([item.id in snapshot.pinned for item in items], pa.bool_()),
        "vector": pa.FixedSizeListArray.from_arrays(
            pa.array(vectors.ravel()), snapshot.header.dimension, mask=pa.array(missing)
        ),
    }
    return pa.table(columns, metadata={"embedder": snapshot.header.embedder})
