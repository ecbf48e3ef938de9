"""Memory in the order it happened, with the changes of persona, model and preset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np

from recallscope.audit.drift.findings import Event, Level
from recallscope.audit.drift.series import Series
from recallscope.records.masking import masked
from recallscope.records.memory import KINDS, Item, Pair, State, Summary, instant
from recallscope.records.trace import TurnRecord
from recallscope.store.secrets import secret_rows
from recallscope.store.snapshot import Snapshot
from recallscope.text.secrets import mask_secrets


@dataclass(frozen=True, kw_only=True)
class History:
    """`places` puts every memory on one axis: a pair's number, or that of a summary's last pair.

    Its memories have their secrets masked, so that no finding or report can quote one.
    """

    snapshot: Snapshot
    pairs: list[Pair]
    summaries: list[Summary]  # live and quarantined
    megasummaries: list[Summary]
    places: dict[str, int]
    masked: dict[Item, Item]  # each memory that holds a secret, and its masked form

    def get(self, item_id: str) -> Item:
        """A memory, masked."""
        item = self.snapshot.get(item_id)
        return self.masked.get(item, item)

    def items(self, level: Level) -> Sequence[Item]:
        """The memories of a level."""
        if level == "reply":
            return [pair for pair in self.pairs if pair.reply.strip()]
        return self.summaries if level == "summary" else self.megasummaries

    def written(self, level: Level) -> list[Summary]:
        """The summaries in recall that a model wrote. The others have no voice of their own."""
        return [
            item
            for item in self.items(level)
            if isinstance(item, Summary)
            and item.method in ("model", "scripted")
            and self.snapshot.state(item.id) == State.LIVE
        ]

    def sources(self, summary: Summary) -> list[Item]:
        """What a summary was written from."""
        return [self.get(source) for source in summary.sources]

    def user_words(self, item: Item) -> str:
        """The user's side of a pair, or of all the pairs under a summary."""
        if isinstance(item, Pair):
            return item.input
        return "\n".join(self.user_words(source) for source in self.sources(item))

    def series(self, level: Level) -> tuple[Sequence[Item], Series]:
        """The memories that are audited at a level, and their texts."""
        if level != "reply":
            written = self.written(level)
            return written, Series(
                texts=[summary.text for summary in written],
                inputs=[self.user_words(summary) for summary in written],
                sources=lambda row: [source.text for source in self.sources(written[row])],
            )
        replies = self.items(level)
        ends = [0, *(self.places[pair.id] + 1 for pair in replies)]
        # An input that got no reply still counts as said before the next one.
        inputs = ["\n".join(p.input for p in self.pairs[a:b]) for a, b in pairwise(ends)]
        return replies, Series(texts=[own_text(pair) for pair in replies], inputs=inputs)

    def name(self, item_id: str) -> str:
        """Such as `summary 12`, counted along time."""
        item = self.snapshot.get(item_id)
        if isinstance(item, Pair):
            return f"reply {self.places[item_id] + 1:,}"
        numbers = self.snapshot.cached(
            ("drift.numbers", item.kind),
            lambda: {one.id: number for number, one in enumerate(self.items(item.kind), 1)},
        )
        return f"{item.kind} {numbers[item_id]:,}"


def history_of(snapshot: Snapshot) -> History:
    """The history at a snapshot, worked out once."""
    return snapshot.cached("drift.history", lambda: _gather(snapshot))


def voices_in(turn: TurnRecord) -> tuple[str, ...]:
    """Ids of the memories whose model-written text a turn was sent."""
    return (*turn.recalled, *turn.mentioned) if turn.voices is None else turn.voices


def own_text(item: Item) -> str:
    """What the model wrote of a memory."""
    return item.reply if isinstance(item, Pair) else item.text


def events(history: History) -> tuple[Event, ...]:
    """Each change, as turns, imported replies and summaries recorded it, or as saved since."""
    snapshot, places = history.snapshot, history.places
    turns = [turn for turn in snapshot.turns if turn.id in places]
    personas: list[_Value] = [(turn.persona, turn.time, places[turn.id]) for turn in turns]
    presets = [(turn.preset, turn.time, places[turn.id]) for turn in turns]
    models = [(pair.model, pair.time, at) for at, pair in enumerate(history.pairs) if pair.model]
    if not turns:
        firsts = (snapshot.summaries.versions(summary.id)[0] for summary in history.summaries)
        personas = [(one.persona, one.time, places[one.id]) for one in firsts if one.persona]
    elif snapshot.settings_changes and not snapshot.settings_changes[-1].undo:
        latest = snapshot.settings_changes[-1]
        if instant(latest.time) > instant(turns[-1].time):
            personas.append((latest.settings.persona, latest.time, len(history.pairs)))
            presets.append((latest.settings.preset, latest.time, len(history.pairs)))
    found = [
        Event(kind="persona", value=mask_secrets(v), time=t, place=p)
        for v, t, p in _changes(personas)
    ]
    found += [Event(kind="model", value=v, time=t, place=p) for v, t, p in _changes(models)]
    found += [Event(kind="preset", value=v, time=t, place=p) for v, t, p in _changes(presets)]
    return tuple(sorted(found, key=lambda event: event.place))


_Value = tuple[str, datetime | None, int]


def _changes(values: Sequence[_Value]) -> Iterator[_Value]:
    return (new for old, new in pairwise(values) if new[0] != old[0])


def _gather(snapshot: Snapshot) -> History:
    known = snapshot.passwords
    hidden: dict[Any, Any] = {
        item: masked(item, known=known)
        for level in map(snapshot.level, KINDS)
        for item in level.take(secret_rows(level, known))
    }
    pairs = [hidden.get(pair, pair) for pair in _along_time(snapshot)]
    places = {pair.id: place for place, pair in enumerate(pairs)}
    levels = []
    for level in (snapshot.summaries, snapshot.megasummaries):
        summaries = [hidden.get(one, one) for one in level.items(State.LIVE, State.QUARANTINED)]
        place = 0
        for summary in summaries:
            placed = (places[source] for source in summary.sources if source in places)
            place = places[summary.id] = max(placed, default=place)
        levels.append(sorted(summaries, key=lambda summary: places[summary.id]))
    return History(
        snapshot=snapshot,
        pairs=pairs,
        summaries=levels[0],
        megasummaries=levels[1],
        places=places,
        masked=hidden,
    )


def _along_time(snapshot: Snapshot) -> list[Pair]:
    """Exports often run newest first; but within a conversation, arrival outranks the clock."""
    latest: dict[str, float] = {}
    keys, key = [], -inf
    rows = snapshot.pairs.rows(State.LIVE, State.PRUNED)
    pairs = snapshot.pairs.take(rows)
    for pair, time in zip(pairs, snapshot.pairs.effective_time[rows].tolist(), strict=True):
        floor = latest.get(pair.conversation)
        if pair.time:
            key = max(time, -inf if floor is None else floor)
        elif floor is not None:
            key = floor
        latest[pair.conversation] = key
        keys.append(key)
    return [pairs[at] for at in np.argsort(keys, kind="stable").tolist()]
