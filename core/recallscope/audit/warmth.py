"""The variety that a higher temperature adds, measured on open-ended requests, not on checks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

import numpy as np

from recallscope.audit.chances import mentions_of, pool_of, sent_chances, variety
from recallscope.audit.replayer import typed_replayer
from recallscope.models.embedder import Embedder
from recallscope.recall.select import Floats
from recallscope.records.vectors import unit_length
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot

_REQUESTS = (
    "Help me think of something new to try.",
    "What could I write a short piece about?",
    "Any ideas for how to spend a free day?",
)
_SAME_SUBJECT = 0.35  # the cosine of two pairs, after the store's mean vector is taken from both
_SAMPLE = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Warmth:
    """What one temperature sends for a few open-ended requests, on average."""

    temperature: float
    variety: float  # the share of what is sent that differs between two draws
    subjects: float  # that the pairs of one prompt are on


def warmth(
    snapshot: Snapshot,
    embedder: Embedder,
    settings: Settings,
    temperatures: Iterable[float],
    now: datetime,
) -> tuple[Warmth, ...]:
    """Each request is searched once, and its odds are worked out for every temperature."""
    outcomes = [
        typed_replayer(snapshot, embedder, settings, text, now=now, seed=0).run(settings)
        for text in _REQUESTS
    ]
    pools = [(pool_of(o.search, settings), mentions_of(o.search, o.prompt)) for o in outcomes]
    found = []
    for temperature in temperatures:
        warmed = settings.changed(temperature=temperature)
        odds = [(pool.ids, sent_chances(pool, warmed, mentions)) for pool, mentions in pools]
        found.append(
            Warmth(
                temperature=temperature,
                variety=fmean(variety(sent) for _, sent in odds),
                subjects=fmean(_subjects(snapshot, ids, sent) for ids, sent in odds),
            )
        )
    return tuple(found)


def _subjects(snapshot: Snapshot, ids: Sequence[str], sent: Floats) -> float:
    """The expected number of subjects sent. A pair shares the subject of the best one like it."""
    pairs, possible = snapshot.pairs, np.flatnonzero(sent)
    if not len(possible):
        return 0.0
    step = max(pairs.count // _SAMPLE, 1)
    mean = snapshot.cached("mean vector", lambda: pairs.vectors_of(pairs.rows()[::step]).mean(0))
    rows = [snapshot.locate(ids[at])[1] for at in possible.tolist()]
    vectors = unit_length(pairs.vectors_of(rows) - mean)
    is_alike = (vectors @ vectors.T >= _SAME_SUBJECT) | np.eye(len(possible), dtype=np.bool_)
    subjects, missed = is_alike.argmax(axis=1), np.ones(len(possible))
    np.multiply.at(missed, subjects, 1 - sent[possible])
    return float((1 - missed).sum())
