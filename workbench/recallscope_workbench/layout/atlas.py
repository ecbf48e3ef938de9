"""A store's map: which memories are drawn, and where. Asking for it never waits for UMAP."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from threading import Lock, Thread
from typing import Any, Literal

import numpy as np

from recallscope.records.memory import KINDS, Item, Kind, State
from recallscope.view import KEPT, Header, Level, Rows, Snapshot
from recallscope_workbench.layout.fitting import (
    Layout,
    LayoutError,
    load_layout,
    run_umap,
    save_layout,
)
from recallscope_workbench.layout.geometry import (
    Floats,
    beside_nearest,
    principal_plane,
    turned_to_match,
)

MOST_DRAWN: dict[Kind, int] = {"pair": 10_000, "summary": 1300, "megasummary": 200}
_MOST_FITTED = 2500  # UMAP lays out this many; the rest are placed next to their nearest neighbour
FEWEST_FOR_UMAP = 12
_NEWEST_SHARE = 10  # a tenth of the sample is reserved for the newest memories


@dataclass(frozen=True, kw_only=True)
class Sample:
    """The memories that are drawn. A key names one version, so an edited memory moves."""

    items: tuple[Item, ...]
    states: tuple[State, ...]
    keys: tuple[str, ...]
    vectors: Floats
    total: int  # how many memories could have been drawn


@dataclass(frozen=True, kw_only=True)
class Map:
    """A point for each sampled memory, and how those points were made."""

    sample: Sample
    points: Floats
    method: Literal["UMAP", "PCA"]
    fitted: Rows  # the rows that were laid out; the rest are placed next to the nearest one

    def place(self, vectors: Floats) -> Floats:
        """Points for other vectors, such as a turn's queries."""
        return beside_nearest(vectors, self.sample.vectors[self.fitted], self.points[self.fitted])


class Atlas:
    """The layout of one store under one embedder, and the thread that waits for a new one."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._lock = Lock()
        self._thread: Thread | None = None
        self._layout = load_layout(header)
        self._placeholder: Layout | None = None
        self.failure = ""  # why UMAP last failed; while it is set, only `refit` tries again

    @property
    def fitting(self) -> bool:
        """Whether UMAP is at work."""
        return self._thread is not None and self._thread.is_alive()

    def map(self, snapshot: Snapshot) -> Map:
        """The best map there is now. UMAP starts if half of its points were never laid out."""
        sample, layout = sample_of(snapshot), self._layout
        drawn = layout and snapshot.cached(("map", layout), lambda: _on_layout(sample, layout))
        wanted = len(sample.keys[:: _stride(sample)])
        if not self.failure and (not drawn or len(drawn.fitted) * 2 < wanted):
            self.refit(snapshot)
        return drawn or snapshot.cached("map placeholder", lambda: self._by_pca(sample))

    def refit(self, snapshot: Snapshot) -> None:
        """Start UMAP on memory as it stands, unless it is running or there is too little."""
        sample = sample_of(snapshot)
        with self._lock:
            if not self.fitting and len(sample.keys) >= FEWEST_FOR_UMAP:
                self.failure = ""
                arguments = (sample.keys[:: _stride(sample)], sample.vectors[:: _stride(sample)])
                self._thread = Thread(target=self._fit, args=arguments, name="umap", daemon=True)
                self._thread.start()

    def wait(self) -> None:
        """Return once UMAP has finished or failed."""
        if self._thread:
            self._thread.join()

    def _fit(self, keys: tuple[str, ...], vectors: Floats) -> None:
        try:
            self._layout = _aligned(keys, run_umap(vectors), self._layout or self._placeholder)
            save_layout(self._header, self._layout)
        except LayoutError as error:
            self.failure = f"UMAP failed: {str(error).rstrip('.')}."
        except OSError as error:
            self.failure = f"The layout could not be saved for next time: {error}."

    def _by_pca(self, sample: Sample) -> Map:
        layout = _aligned(sample.keys, principal_plane(sample.vectors), self._placeholder)
        self._placeholder = layout
        everything = np.arange(len(sample.keys))
        return Map(sample=sample, points=layout.points, method="PCA", fitted=everything)


_atlases: dict[tuple[str, str], Atlas] = {}


def atlas_of(snapshot: Snapshot) -> Atlas:
    """The one atlas that this process keeps for the snapshot's store."""
    header = snapshot.header
    key = (header.id, header.embedder)
    return _atlases.get(key) or _atlases.setdefault(key, Atlas(header))


def sample_of(snapshot: Snapshot) -> Sample:
    """All memories that have a vector, or a bounded sample that changes little as more arrive."""

    def gather() -> Sample:
        levels = [snapshot.level(kind) for kind in KINDS]
        drawable = [np.flatnonzero(level.in_state(*KEPT) & level.embedded) for level in levels]
        chosen = [
            (level, _choose(level, rows, MOST_DRAWN[kind]))
            for kind, level, rows in zip(KINDS, levels, drawable, strict=True)
        ]
        items = tuple(item for level, rows in chosen for item in level.take(rows.tolist()))
        positions = np.concatenate([level.log_position[rows] for level, rows in chosen]).tolist()
        return Sample(
            items=items,
            states=tuple(State(s) for level, rows in chosen for s in level.state[rows].tolist()),
            keys=tuple(f"{item.id}@{at}" for item, at in zip(items, positions, strict=True)),
            vectors=np.concatenate([level.vectors_of(rows) for level, rows in chosen]),
            total=sum(map(len, drawable)),
        )

    return snapshot.cached("map sample", gather)


def locate(snapshot: Snapshot, drawn: Map, ids: Iterable[str]) -> list[tuple[Item, Floats]]:
    """The point of each memory that has a vector, whether or not it is in the sample."""
    rows = snapshot.cached(
        "map rows", lambda: {item.id: row for row, item in enumerate(drawn.sample.items)}
    )
    found = []
    for item_id in ids:
        if item_id in rows:
            found.append((drawn.sample.items[rows[item_id]], drawn.points[rows[item_id]]))
        elif item_id in snapshot and len(drawn.fitted):
            level, row = snapshot.locate(item_id)
            if level.embedded[row] and level.state[row] in KEPT:
                found.append((level[row], drawn.place(level.vectors_of([row]))[0]))
    return found


def _stride(sample: Sample) -> int:
    return max(ceil(len(sample.keys) / _MOST_FITTED), 1)


def _choose(level: Level[Any], rows: Rows, most: int) -> Rows:
    if len(rows) <= most:
        return rows
    # Sampling by a hash of the row is stable: a new memory displaces at most one other.
    hashes = level.first[rows].astype(np.int64) * 2654435761 % 2**32
    hashes[-(most // _NEWEST_SHARE) :] = -1
    return np.sort(rows[np.argpartition(hashes, most)[:most]])


def _shared(keys: Sequence[str], layout: Layout) -> tuple[Rows, Floats]:
    """The rows of `keys` that `layout` has, and their points there."""
    places = {key: place for place, key in enumerate(layout.keys)}
    rows = [row for row, key in enumerate(keys) if key in places]
    return np.array(rows, np.intp), layout.points[[places[keys[row]] for row in rows]]


def _aligned(keys: tuple[str, ...], points: Floats, before: Layout | None) -> Layout:
    return Layout(keys, turned_to_match(points, *_shared(keys, before)) if before else points)


def _on_layout(sample: Sample, layout: Layout) -> Map | None:
    fitted, known = _shared(sample.keys, layout)
    if len(fitted) < FEWEST_FOR_UMAP:
        return None
    points = np.zeros((len(sample.keys), 2), np.float32)
    points[fitted] = known
    new = np.setdiff1d(np.arange(len(points)), fitted)
    points[new] = beside_nearest(sample.vectors[new], sample.vectors[fitted], known)
    return Map(sample=sample, points=points, method="UMAP", fitted=fitted)
