"""The map's regions, at three sizes, each labelled with its distinctive words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from typing import TypeVar

import numpy as np

from recallscope.records.memory import Conversation, Item, Pair
from recallscope.text.secrets import mask_secrets
from recallscope.text.telling import WordUsage, terms
from recallscope.view import Snapshot
from recallscope_workbench.layout.atlas import Map

T = TypeVar("T")
_ZOOM_FACTORS = (1, 4, 14)  # how many times more regions each zoom level has than the first
_MOST_CLUSTERED = 2000
_LEAST_MEMBERS = 3
_READ, _TITLE = 500, 80  # characters


@dataclass(frozen=True, kw_only=True)
class Region:
    """`depth` is 0 for the large ones."""

    label: str
    depth: int
    x: float
    y: float
    size: int


def regions_of(snapshot: Snapshot, drawn: Map) -> list[Region]:
    """Clusters the 2-D points, not the vectors, so that a label sits on top of its memories."""
    key = ("regions", drawn.points[:8].tobytes())
    return snapshot.cached(key, lambda: _regions(snapshot, drawn))


def telling_words(snapshot: Snapshot, drawn: Map, items: Sequence[Item], most: int) -> list[str]:
    """The words that these memories have, and the rest of the map seldom has."""
    own = Counter(word for item in items for word in terms(_text(snapshot, item)))
    return _usage(snapshot, drawn).telling(own, len(items), most)


def _regions(snapshot: Snapshot, drawn: Map) -> list[Region]:
    from scipy.cluster.hierarchy import fcluster, linkage

    rows = _evenly_sampled(range(len(drawn.points)))
    if len(rows) < 4 * _LEAST_MEMBERS:
        return []
    points = drawn.points[rows]
    held = [terms(_text(snapshot, drawn.sample.items[row])) for row in rows]
    usage = _usage(snapshot, drawn)
    tree, count = linkage(points, "ward"), int(np.clip(sqrt(len(rows) / 2), 2, 12))
    regions, named = [], [frozenset[str]()] * len(rows)
    for depth, times in enumerate(_ZOOM_FACTORS):
        clusters = fcluster(tree, count * times, "maxclust")
        for cluster in np.unique(clusters):
            if len(members := np.flatnonzero(clusters == cluster)) < _LEAST_MEMBERS:
                continue
            own = Counter(word for at in members for word in held[at] - named[at])
            if found := usage.telling(own, len(members), 2 if depth else 3):
                x, y = np.median(points[members], axis=0).tolist()
                regions.append(
                    Region(label=" · ".join(found), depth=depth, x=x, y=y, size=len(members))
                )
                for at in members:
                    named[at] |= set(found)
    return regions


def _evenly_sampled(values: Sequence[T]) -> list[T]:
    return list(values[:: max(ceil(len(values) / _MOST_CLUSTERED), 1)])


def _text(snapshot: Snapshot, item: Item) -> str:
    """The conversation's title and the text. A long reply is mostly boilerplate, so it goes."""
    text = item.text
    if isinstance(item, Pair) and item.input and len(text) > _READ:
        text = item.input
    text = mask_secrets(text[:_READ], known=snapshot.passwords)
    note = snapshot.note(Conversation, item.conversation)
    return f"{note.title[:_TITLE] if note else ''}\n{text}"


def _usage(snapshot: Snapshot, drawn: Map) -> WordUsage:
    def count_words() -> WordUsage:
        return WordUsage.of([_text(snapshot, item) for item in _evenly_sampled(drawn.sample.items)])

    return snapshot.cached("map words", count_words)
