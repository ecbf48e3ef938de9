"""Each trait along time, for the picture of a personality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recallscope.audit.drift.change import Floats
from recallscope.audit.drift.findings import Level, Outline, Period
from recallscope.audit.drift.history import History
from recallscope.audit.drift.style import word_count
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import tone_of
from recallscope.audit.drift.tone.traits import LENGTH
from recallscope.records.progress import OnProgress

_LEVELS: tuple[Level, ...] = ("reply", "summary")
_DEVIATIONS = 2.5
_HIGHEST = 3  # one extreme sentence should not lift its neighbours


@dataclass(frozen=True, slots=True, kw_only=True)
class Curve:
    """One trait at one level. Each tuple but `band` has a value for each text that was read."""

    trait: str
    level: Level
    items: tuple[str, ...]
    places: tuple[int, ...]  # the number of the pair, counted from 0
    values: tuple[float, ...]  # from 1 up, a sentence shows the trait; for `length`, words
    sentences: tuple[str, ...]  # the one in each text that is most like the trait
    smooth: tuple[float, ...]  # the mean over `reach` texts on either side
    reach: int
    band: tuple[float, float]  # where `smooth` would stay, had the first third's tone held

    def movers(self, at: int, most: int = 5) -> list[int]:
        """The texts around point `at` that add most to the curve there, the highest first."""
        near = range(max(at - self.reach, 0), min(at + self.reach + 1, len(self.values)))
        return sorted(near, key=lambda row: -self.values[row])[:most]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tone:
    """The personality over time, and the system prompts and models that were in force."""

    sentence: str
    curves: tuple[Curve, ...]
    periods: tuple[Period, ...]
    pairs: int

    def outline(self) -> Outline:
        """The periods, since the curves need a chart."""
        rows = [(f"Pairs {one.start + 1:,} to {one.end:,}", one.value) for one in self.periods]
        return [("System prompts and models", rows)]


def tone(history: History, reader: ToneReader, progress: OnProgress) -> Tone:
    """Read replies and summaries on every trait."""
    curves: list[Curve] = []
    for level in _LEVELS:
        items, read = tone_of(history, reader, level, progress)
        if not (ids := [item.id for item in items]):
            continue
        lines = [read.sentences(row) for row in range(len(ids))]
        for column, name in enumerate(reader.names):
            values = read.scores[:, column].clip(0, _HIGHEST).astype(np.float64)
            curves.append(_curve(history, name, level, ids, values, [one[column] for one in lines]))
        sizes = np.array([word_count(text) for text in read.texts])
        curves.append(_curve(history, LENGTH, level, ids, sizes, [""] * len(ids)))
    return Tone(
        sentence=_sentence([curve for curve in curves if curve.level == "reply"]),
        curves=tuple(curves),
        periods=history.periods,
        pairs=len(history.pairs),
    )


def _curve(
    history: History, name: str, level: Level, ids: list[str], values: Floats, lines: list[str]
) -> Curve:
    size = len(values)
    reach = int(np.clip(size // 16, 3, 25)) if level == "reply" else size // 16
    start, end = np.arange(size) - reach, np.arange(size) + reach + 1
    start, end = start.clip(0), end.clip(max=size)
    # One enormous reply would lift the curve for as long as it is within reach.
    tamed = values.clip(max=_HIGHEST * np.quantile(values, 0.9)) if name == LENGTH else values
    running = np.concatenate([[0], np.cumsum(tamed)])
    early = tamed[: max(size // 3, 1)]
    noise = max(_noise(early), _noise(tamed) / 2)  # a short start may be quiet by chance
    margin = _DEVIATIONS * noise * np.sqrt(1 / (2 * reach + 1) + 1 / len(early))
    return Curve(
        trait=name,
        level=level,
        items=tuple(ids),
        places=tuple(history.places[id] for id in ids),
        values=tuple(values.tolist()),
        sentences=tuple(lines),
        smooth=tuple(((running[end] - running[start]) / (end - start)).tolist()),
        reach=reach,
        band=(max(float(early.mean() - margin), 0), float(early.mean() + margin)),
    )


def _noise(values: Floats) -> float:
    """From the steps between neighbours, which a lasting change hardly enlarges."""
    return float(np.sqrt(np.mean(np.diff(values) ** 2) / 2)) if len(values) > 1 else 0.0


def _sentence(curves: Sequence[Curve]) -> str:
    if not curves:
        return "There is no reply to read yet."
    counts = {c.trait: sum(value >= 1 for value in c.values) for c in curves if c.trait != LENGTH}
    shown = [name for name in sorted(counts, key=lambda name: -counts[name])[:3] if counts[name]]
    sizes = curves[-1].values
    traits = ", ".join(f"{name} (in {counts[name]:,})" for name in shown) or "none"
    return (
        f"Of {len(sizes):,} replies read, the typical one has {np.median(sizes):,.0f} words. "
        f"The commonest traits: {traits}."
    )
