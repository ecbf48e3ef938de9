"""Findings about single summaries, gathered by kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

import numpy as np

from recallscope.audit.drift import wording
from recallscope.audit.drift.fidelity import Comparison
from recallscope.audit.drift.findings import Finding, FindingKind, Level
from recallscope.audit.drift.history import History
from recallscope.records.memory import Summary
from recallscope.records.progress import OnProgress, Progress

_PREDECESSORS = 2
_RIVALS = 4
_READ_CHARACTERS = 8_000_000


def checked(history: History, level: Level) -> list[Summary]:
    """The latest model-written summaries, as many as can be compared in a few seconds."""
    written = history.written(level)
    sizes = (sum(len(one.text) for one in history.sources(summary)) for summary in written[::-1])
    count = sum(1 for _ in takewhile(lambda total: total <= _READ_CHARACTERS, accumulate(sizes)))
    return written[-max(count, 1) :]


def flagged(history: History, level: Level, progress: OnProgress) -> list[Finding]:
    """One finding for each kind of fault that any model-written summary of the level has."""
    written = checked(history, level)
    marks: dict[FindingKind, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for row, summary in enumerate(written):
        if row % 100 == 0:
            progress(Progress(f"Checking {wording.PLURALS[level]}", row, len(written)))
        for kind, words in _faults(history, summary, written[max(row - _PREDECESSORS, 0) : row]):
            if words:
                marks[kind][summary.id] = words
    return [
        Finding(
            kind=kind,
            level=level,
            sentence=wording.flag(history, kind, level, found, len(written)),
            items=tuple(found),
            onset=history.snapshot.get(next(iter(found))).time,
            onset_item=next(iter(found)),
            marks=found,
        )
        for kind in wording.FAULTS
        if (found := marks.get(kind))
    ]


def _faults(
    history: History, summary: Summary, earlier: Sequence[Summary]
) -> Iterator[tuple[FindingKind, tuple[str, ...]]]:
    sources = history.sources(summary)
    comparison = Comparison(summary.text, sources)
    yield "cut_off", comparison.cut_off()
    if not all(source.text for source in sources):
        return  # an expired source may have said anything
    if change := comparison.language_change():
        yield "language", change
        return  # no word of a translation is in its sources
    yield "persona", comparison.persona_leak(summary.persona, seen=summary.saw_persona)
    yield "unsupported", comparison.unsupported()
    yield "copy", next(filter(None, (comparison.copied(one.text) for one in earlier[::-1])), ())
    if comparison.fits_badly:
        rivals = (history.sources(one) for one in (*earlier[::-1], *_nearest(history, summary)))
        yield "misfit", next(filter(None, map(comparison.fits_better, rivals)), ())


def _nearest(history: History, summary: Summary) -> list[Summary]:
    """The summaries most like this one: their windows are the likeliest to fit it."""
    level, row = history.snapshot.locate(summary.id)
    likeness = np.where(level.live, level.cosine(level.vectors_of([row])[0]), -np.inf)
    likeness[row] = -np.inf
    best = np.argsort(-likeness)[:_RIVALS]
    return level.take(best[np.isfinite(likeness[best])])
