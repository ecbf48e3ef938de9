"""Changes of tone as findings."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import LEVELS, Event, Finding, Level, SetAside
from recallscope.audit.drift.history import History
from recallscope.audit.drift.series import REPLY_LIMITS, SUMMARY_LIMITS
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.shifts import Hits, ToneShift, tone_shifts
from recallscope.audit.drift.tone.stored import LevelTone, tone_of
from recallscope.records.progress import OnProgress

_SAME = 0.6  # of a trait's sentences, shared with a stronger finding


def tone_findings(
    history: History, reader: ToneReader, changes: Sequence[Event], progress: OnProgress
) -> Iterator[Finding | SetAside]:
    """The lasting changes at each level; those that mirror the user are set aside."""
    read = {level: tone_of(history, reader, level, progress) for level in LEVELS}
    for level, tone in read.items():
        told: list[set[tuple[str, str]]] = []
        for shift in _shifts(history, reader, level, tone, progress):
            name = reader.names[shift.trait]
            if shift.mirrors_user:
                yield SetAside(level=level, phrase=name, reason="user")
                continue
            # Marks at every level let the lineage follow the trait with no embedder.
            marks = {
                other.items[row].id: (other.readings.sentences(row)[shift.trait],)
                for other in read.values()
                for row in np.flatnonzero(other.readings.hits[:, shift.trait]).tolist()
            }
            ids = tuple(item.id for item in tone.items[shift.onset :] if item.id in marks)
            own = {(id, marks[id][0]) for id in ids}
            if any(len(own & other) > _SAME * len(own) for other in told):
                continue
            told.append(own)
            first = tone.items[shift.onset]
            clearest = shift.onset + int(tone.readings.scores[shift.onset :, shift.trait].argmax())
            # The onset is an estimate; the sentence speaks of a text that shows the trait.
            shown = shift.onset + int(tone.readings.hits[shift.onset :, shift.trait].argmax())
            counts = wording.Counts(
                uses=len(ids),
                since=len(tone.items) - shown,
                earlier=int(tone.readings.hits[: shift.onset, shift.trait].sum()),
                before=shown,
            )
            example = marks[tone.items[clearest].id][0]
            yield Finding(
                kind="tone",
                level=level,
                sentence=wording.tone(history, name, level, counts, example, ids[0], changes),
                items=ids,
                onset=first.time,
                onset_item=first.id,
                measure=name,
                before=shift.before,
                since=shift.since,
                chance=shift.chance,
                marks={**marks},
            )


def _shifts(
    history: History, reader: ToneReader, level: Level, tone: LevelTone, progress: OnProgress
) -> list[ToneShift]:
    @cache
    def users() -> Hits:
        ids = [f"{item.id} input" for item in tone.items]
        said = [history.user_words(item) for item in tone.items]
        return reader.read_stored(ids, said, progress).hits

    limits = REPLY_LIMITS if level == "reply" else SUMMARY_LIMITS
    return tone_shifts(tone.readings.hits, limits, users)
