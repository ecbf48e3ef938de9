"""The map's regions, at three sizes, each named by its telling words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import TypeVar

import numpy as np

from recallscope.records.memory import Conversation, Item, Pair
from recallscope.text.secrets import mask_secrets
from recallscope.text.telling import WordUsage, terms
from recallscope.view import Snapshot
from recallscope_workbench.layout.atlas import Map

T = TypeVar("T")
_FINER = (1, 4, 14)  # times as many regions as at first sight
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
    """Found among the points as they lie, so that a label stands where its memories do."""
    key = ("regions", drawn.points[:8].tobytes())
    return snapshot.cached(key, lambda: _regions(snapshot, drawn))


def telling_words(snapshot: Snapshot, drawn: Map, items: Sequence[Item], most: int) -> list[str]:
    """The words that these memories have, and the rest of the map seldom has."""
    own = Counter(word for item in items for word in terms(_text(snapshot, item)))
    return _usage(snapshot, drawn).telling(own, len(items), most)


def _regions(snapshot: Snapshot, drawn: Map) -> list[Region]:
    from scipy.cluster.hierarchy import fcluster, linkage

    rows = _spread(range(len(drawn.points)))
    if len(rows) < 4 * _LEAST_MEMBERS:
        return []
    points = drawn.points[rows]
    held = [terms(_text(snapshot, drawn.sample.items[row])) for row in rows]
    usage = _usage(snapshot, drawn)
    tree, count = linkage(points, "ward"), int(np.clip(sqrt(len(rows) / 2), 2, 12))
    regions, named = [], [frozenset[str]()] * len(rows)
    for depth, times in enumerate(_FINER):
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


def _spread(values: Sequence[T]) -> list[T]:
    return list(values[:: -(-len(values) // _MOST_CLUSTERED) or 1])


def _text(snapshot: Snapshot, item: Item) -> str:
    """Its conversation's title and its text, less a long reply, which is much boilerplate."""
    is_long = isinstance(item, Pair) and len(item.text) > _READ and item.input
    text = item.input if is_long and isinstance(item, Pair) else item.text
    text = mask_secrets(text[:_READ], known=snapshot.passwords)
    note = snapshot.note(Conversation, item.conversation)
    return f"{note.title[:_TITLE] if note else ''}\n{text}"


def _usage(snapshot: Snapshot, drawn: Map) -> WordUsage:
    items = _spread(drawn.sample.items)
    return snapshot.cached("map words", lambda: WordUsage.of([_text(snapshot, i) for i in items]))
