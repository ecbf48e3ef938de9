"""Changes in how texts are written, each with the point at which it happened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recallscope.audit.drift.change import Floats, chance, shuffles
from recallscope.audit.drift.phrases import Series
from recallscope.audit.drift.vocabulary import CASUAL, FIRST_PERSON, SECOND_PERSON
from recallscope.text.phrases import readable, weight, words
from recallscope.text.scripts import EMOJI
from recallscope.text.sentences import sentences

_ALARM = 0.03
_LEAST_EFFECT = 0.6  # standard deviations
_LIST_LINE = re.compile(r"^[ \t]*(?:[-*•] |\d{1,2}[.)] |\d{1,2}、)", re.MULTILINE)
_EMOJI = re.compile(f"[{EMOJI}]")
_INFORMAL = re.compile(r"[!！]+|\w['’](?:t|m|re|ve|ll|d)\b|\b(?:it|that|let)['’]s\b", re.IGNORECASE)


@dataclass(frozen=True)
class Measure:
    """`ratio` is the least change that a reader would notice."""

    subject: str
    unit: str
    ratio: float


MEASURES = {
    "sentence_length": Measure("Sentence length", "words", 1.4),
    "first_person": Measure("Use of the first person", "in 100 words", 2),
    "second_person": Measure("Use of the second person", "in 100 words", 2),
    "lists": Measure("The share with lists", "per cent", 2),
    "emoji": Measure("The share with emoji", "per cent", 2),
    "informality": Measure("Informality", "contractions, exclamations and casual words in 100", 2),
}


@dataclass(frozen=True, kw_only=True)
class Shift:
    """One measure's change at text `onset`; `rows` are later texts that show the new style."""

    measure: str
    onset: int
    before: float
    since: float
    chance: float
    rows: list[int]


def measure(text: str) -> list[float]:
    """A text's value of each of `MEASURES`."""
    text = readable(text)
    found = words(text)
    size = max(sum(map(weight, found)), 1)
    lines = sum(any(map(str.isalpha, line)) for line in sentences(text))
    return [
        size / max(lines, 1),
        100 * sum(word in FIRST_PERSON for word in found) / size,
        100 * sum(word in SECOND_PERSON for word in found) / size,
        100.0 * (len(_LIST_LINE.findall(text)) >= 2),
        100.0 * bool(_EMOJI.search(text)),
        100 * (len(_INFORMAL.findall(text)) + sum(word in CASUAL for word in found)) / size,
    ]


def shows(text: str, name: str, before: float, since: float) -> bool:
    """Whether a text is nearer to the new style than to the old."""
    value = measure(text)[list(MEASURES).index(name)]
    return abs(value - since) < abs(value - before)


def style_shifts(series: Series) -> list[Shift]:
    """The changes that chance does not explain, and that do not mirror the user's own."""
    rows, margin = series.sample(), series.limits.since
    if len(rows) < 2 * margin:
        return []
    values = np.array([measure(series.texts[row]) for row in rows])
    mirror = np.array([measure(series.inputs[row]) for row in rows])
    shifts = []
    for column, (name, about) in enumerate(MEASURES.items()):
        own = values[:, column]
        points = sorted(_change_points(own, 0, margin))
        edges = [0, *(split for split, _ in points), len(own)]
        for (split, odds), start, end in zip(points, edges, edges[2:], strict=False):
            old, new = slice(start, split), slice(split, end)
            before, since = float(own[old].mean()), float(own[new].mean())
            effect = _effect(own[old], own[new])
            if abs(effect) < _LEAST_EFFECT or max(before, since) < about.ratio * min(before, since):
                continue
            if _effect(mirror[old, column], mirror[new, column]) / effect >= 0.5:
                continue
            nearer = np.abs(own[new] - since) < np.abs(own[new] - before)
            shifts.append(
                Shift(
                    measure=name,
                    onset=int(rows[split]),
                    before=before,
                    since=since,
                    chance=odds,
                    rows=rows[new][nearer].tolist(),
                )
            )
    return [shift for shift in shifts if shift.rows]


def _change_points(values: Floats, offset: int, margin: int) -> Iterator[tuple[int, float]]:
    """Binary segmentation on ranks, so that one outlandish text changes nothing."""
    third = len(values) // 3
    # A style that came and went cancels out over the whole, but not over two thirds.
    parts = ((0, len(values)), (0, 2 * third), (third, len(values)))
    for start, end in parts:
        split, odds = _best_split(values[start:end], margin)
        if (odds := odds * len(parts) * len(MEASURES)) <= _ALARM:
            split += start
            yield offset + split, odds
            yield from _change_points(values[:split], offset, margin)
            yield from _change_points(values[split:], offset + split, margin)
            return


def _best_split(values: Floats, margin: int) -> tuple[int, float]:
    size = len(values)
    if size < 2 * margin or np.ptp(values) == 0:
        return 0, 1.0
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[position]
    ranks = (ranks - ranks.mean()) / ranks.std()
    splits = np.arange(margin, size - margin + 1)

    def strength(ordered: Floats) -> Floats:
        scores: Floats = np.cumsum(ordered)[splits - 1] ** 2 * size / (2 * splits * (size - splits))
        return scores

    scores = strength(ranks)
    if scores.max() < 4:  # far below any threshold, so spare the shuffles
        return 0, 1.0
    orders = shuffles(size, 400, longest_block=6)
    shuffled = np.array([strength(ranks[np.argsort(order)]).max() for order in orders])
    return int(splits[scores.argmax()]), chance(float(scores.max()), shuffled)


def _effect(old: Floats, new: Floats) -> float:
    spread = np.sqrt((np.var(old) + np.var(new)) / 2)
    return float((np.mean(new) - np.mean(old)) / max(spread, 1e-6))
