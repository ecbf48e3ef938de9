"""The map's regions, at three sizes, each named by its telling words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt
from typing import TypeVar

import numpy as np

from recallscope.records.memory import Conversation, Item, Pair
from recallscope.text.secrets import mask_secrets
from recallscope.text.words import STOP_WORDS, content_words, words
from recallscope.view import Snapshot
from recallscope_workbench.layout.atlas import Map

T = TypeVar("T")
_FINER = (1, 4, 14)  # times as many regions as at first sight
_MOST_CLUSTERED = 2000
_LEAST_MEMBERS = 3
_READ, _TITLE = 500, 80  # characters
# A word names a thing where it follows an article or the like, or has a capital in mid-sentence.
_THING = re.compile(
    r"\b(?i:an?|the|my|our|your|his|her|their|of|for|about|on|with) (?=(\w+)(?: (\w+)\b[.,?!])?)"
    r"|(?<=[a-z,] )([A-Z]\w+)"
)
_NO_THING = 0.15  # the weight of a word that never does


@dataclass(frozen=True, kw_only=True)
class Region:
    """`depth` is 0 for the large ones."""

    label: str
    depth: int
    x: float
    y: float
    size: int


@dataclass(frozen=True)
class _Usage:
    """Of `size` memories, how many have each word, and how many name a thing by it."""

    size: int
    having: Counter[str]
    naming: Counter[str]


def regions_of(snapshot: Snapshot, drawn: Map) -> list[Region]:
    """Found among the points as they lie, so that a label stands where its memories do."""
    key = ("regions", drawn.points[:8].tobytes())
    return snapshot.cached(key, lambda: _regions(snapshot, drawn))


def telling_words(snapshot: Snapshot, drawn: Map, items: Sequence[Item], most: int) -> list[str]:
    """The words that these memories have, and the rest of the map seldom has."""
    own = Counter(word for item in items for word in _terms(_text(snapshot, item)))
    return _telling(own, len(items), _usage(snapshot, drawn), most)


def _regions(snapshot: Snapshot, drawn: Map) -> list[Region]:
    from scipy.cluster.hierarchy import fcluster, linkage

    rows = _spread(range(len(drawn.points)))
    if len(rows) < 4 * _LEAST_MEMBERS:
        return []
    points = drawn.points[rows]
    terms = [_terms(_text(snapshot, drawn.sample.items[row])) for row in rows]
    usage = _usage(snapshot, drawn)
    tree, count = linkage(points, "ward"), int(np.clip(sqrt(len(rows) / 2), 2, 12))
    regions, named = [], [frozenset[str]()] * len(rows)
    for depth, times in enumerate(_FINER):
        clusters = fcluster(tree, count * times, "maxclust")
        for cluster in np.unique(clusters):
            if len(members := np.flatnonzero(clusters == cluster)) < _LEAST_MEMBERS:
                continue
            own = Counter(word for at in members for word in terms[at] - named[at])
            if found := _telling(own, len(members), usage, 2 if depth else 3):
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


def _terms(text: str) -> set[str]:
    return {word for word in content_words(text) - STOP_WORDS if not word[0].isdigit()}


def _usage(snapshot: Snapshot, drawn: Map) -> _Usage:
    def count() -> _Usage:
        texts = [_text(snapshot, item) for item in _spread(drawn.sample.items)]
        things = (" ".join(map(" ".join, _THING.findall(text))) for text in texts)
        having, naming = (Counter(w for t in some for w in _terms(t)) for some in (texts, things))
        return _Usage(len(texts), having, naming)

    return snapshot.cached("map words", count)


def _telling(own: Counter[str], size: int, usage: _Usage, most: int) -> list[str]:
    def weight(word: str) -> float:
        having = max(usage.having[word], 1)
        inside, overall = own[word] / size, having / usage.size
        thing = min(_NO_THING + 3 * usage.naming[word] / having, 1)
        return thing * inside * log(inside / overall) ** 2 if inside > overall else 0.0

    by_stem: dict[str, str] = {}
    for word in sorted(sorted(w for w in own if own[w] > 1), key=weight, reverse=True):
        if len(by_stem) == most or not weight(word):
            break
        by_stem.setdefault(" ".join(words(word)), word)
    return list(by_stem.values())
