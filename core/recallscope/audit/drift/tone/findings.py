"""Lasting changes of tone: a trait that more and more texts show."""

from collections.abc import Iterator

import numpy as np

from recallscope.audit.drift import change
from recallscope.audit.drift.change import Change, Hits, Limits, Rises, first_hit
from recallscope.audit.drift.findings import Finding, Level, SetAside
from recallscope.audit.drift.history import History
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import tone_of, trait_sentences
from recallscope.audit.drift.tone.traits import shows
from recallscope.audit.drift.wording import PLURALS, quoted, share, when
from recallscope.records.progress import OnProgress

_ALARM = 0.02  # lower than for phrases, since an audit's false alarms add up
_LEAST_SHARE, _RATIO = 0.2, 2.5
_SHUFFLES = 400
_SAME = 0.6  # of a trait's sentences, shared with a stronger finding


def tone_findings(
    history: History, level: Level, reader: ToneReader, progress: OnProgress
) -> Iterator[Finding | SetAside]:
    """The lasting changes at a level; those that mirror the user are set aside."""
    items, read = tone_of(history, reader, level, progress)
    every, series = history.series(level)
    texts = PLURALS[level] if len(items) == len(every) else f"{PLURALS[level]} that were read"
    told: list[set[tuple[str, str]]] = []
    for column, rise in _rises(read.hits, series.limits):
        name, hits = reader.names[column], read.hits[:, column]
        said = [history.user_words(item) for item in items]
        users = reader.read_stored([f"{item.id} input" for item in items], said, progress)
        if _gain(users.hits[:, column], rise.onset) >= _gain(hits, rise.onset) / 2:
            yield SetAside(level=level, phrase=name, reason="user")
            continue
        # Marks at every level let the lineage follow the trait with no embedder.
        lines = trait_sentences(history, reader, name, progress)
        own = {(item.id, lines[item.id]) for item in items[rise.onset :] if item.id in lines}
        if any(len(own & other) > _SAME * len(own) for other in told):
            continue
        told.append(own)
        first = first_hit(hits, rise.onset)
        clearest = items[rise.onset + int(read.scores[rise.onset :, column].argmax())]
        sentence = (
            f"A sentence {shows(name)} in {share(hits, first, texts)}. It began "
            f"{when(history, items[first].id)}. For example: {quoted(lines[clearest.id], 160)}"
        )
        about = {"measure": name, "marks": {id: (line,) for id, line in lines.items()}}
        yield Finding.of(rise, items, hits, kind="tone", level=level, sentence=sentence, **about)


def _gain(hits: Hits, split: int) -> float:
    return float(hits[split:].mean() - hits[:split].mean())


def _rises(hits: Hits, limits: Limits) -> Iterator[tuple[int, Change]]:
    """Each column of `hits` that rises beyond chance, the strongest first."""
    size, traits = hits.shape
    trait, text = np.nonzero(hits.T)
    rises = Rises(trait, text, traits, size, limits)
    ratios, _ = rises.strongest(np.arange(size))
    if not ratios.any():
        return
    orders = change.shuffles(size, _SHUFFLES, longest_block=4)
    shuffled = np.array([rises.strongest(order)[0] for order in orders])
    for column in np.argsort(-ratios, kind="stable")[: np.count_nonzero(ratios)].tolist():
        if (odds := change.chance(ratios[column], shuffled.max(axis=1))) > _ALARM:
            return
        shuffled[:, column] = 0
        own = hits[:, column]
        split = change.onset(own)
        before, since = float(own[:split].mean()), float(own[split:].mean())
        if since >= max(_LEAST_SHARE, _RATIO * before) and change.lasts(own[split:], before):
            yield column, Change(split, before, since, odds)
