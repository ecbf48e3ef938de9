"""Memory in the order it happened, with the changes of persona and model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from math import inf
from typing import Any

import numpy as np

from recallscope.audit.drift.findings import Cause, Event, Level, Period
from recallscope.audit.drift.series import Series
from recallscope.records.masking import masked
from recallscope.records.memory import KINDS, Item, Pair, State, Summary
from recallscope.records.trace import TurnRecord
from recallscope.store.secrets import secret_rows
from recallscope.store.snapshot import Snapshot
from recallscope.text.secrets import mask_secrets

_CAUSES: tuple[Cause, ...] = ("persona", "model")


@dataclass(frozen=True, kw_only=True)
class History:
    """All memories in order, with secrets masked so that no finding or report can quote one."""

    snapshot: Snapshot
    pairs: list[Pair]
    summaries: list[Summary]  # live and quarantined
    megasummaries: list[Summary]
    places: dict[str, int]  # by id, a pair's number, or that of a summary's last pair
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
        return self.snapshot.cached(("drift.series", level), lambda: self._series(level))

    def _series(self, level: Level) -> tuple[Sequence[Item], Series]:
        if level != "reply":
            written = self.written(level)
            return written, Series(
                texts=[summary.text for summary in written],
                inputs=[self.user_words(summary) for summary in written],
                sources=lambda row: [source.text for source in self.sources(written[row])],
            )
        replies = [pair for pair in self.pairs if pair.reply.strip()]
        ends = [0, *(self.places[pair.id] + 1 for pair in replies)]
        # An input that got no reply still counts as said before the next one.
        inputs = ["\n".join(p.input for p in self.pairs[a:b]) for a, b in pairwise(ends)]
        texts, talks = [pair.reply for pair in replies], [pair.conversation for pair in replies]
        return replies, Series(texts=texts, inputs=inputs, conversations=talks)

    @cached_property
    def personas(self) -> dict[int, str]:
        """By place, the system prompt of each pair that a turn recorded. Imports have none."""
        turns = (turn for turn in self.snapshot.turns if turn.id in self.places)
        return dict(sorted((self.places[turn.id], turn.persona) for turn in turns))

    @cached_property
    def persona_names(self) -> dict[str, str]:
        """A name for each system prompt, the present one included, in the order of first use."""
        seen = [summary.persona for summary in self.summaries if summary.persona]
        every = dict.fromkeys([*self.personas.values(), *seen, self.snapshot.settings.persona])
        return {persona: f"persona {number}" for number, persona in enumerate(every, 1)}

    @cached_property
    def periods(self) -> tuple[Period, ...]:
        """The stretches under one system prompt, and then those under one model."""
        firsts = (self.snapshot.summaries.versions(one.id)[0] for one in self.summaries)
        # Where no turn was recorded, only the summaries know the system prompt.
        personas = self.personas or {self.places[s.id]: s.persona for s in firsts if s.persona}
        models = {place: pair.model for place, pair in enumerate(self.pairs) if pair.model}
        found = []
        for kind in _CAUSES:
            values = personas if kind == "persona" else models
            for value, run in groupby(values, values.__getitem__):
                places = list(run)
                name = self.persona_names.get(value, kind) if kind == "persona" else value
                found.append(Period(kind, name, value, start=places[0], end=places[-1] + 1))
        return tuple(found)

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """Each change of system prompt or model, in order."""
        started = [new for old, new in pairwise(self.periods) if old.kind == new.kind]
        return tuple(
            Event(p.kind, mask_secrets(p.value), self.pairs[p.start].time, place=p.start)
            for p in sorted(started, key=lambda period: period.start)
        )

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
    """Pairs sorted by time, except that each conversation keeps the order in which it came."""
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
