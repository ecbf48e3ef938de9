"""The exchanges that a diagnosis looks at: turns with their traces, and imported pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from recallscope.audit.diagnose.problems import Problem, ProblemKind
from recallscope.audit.replayer import Outcome, Replayer, typed_replayer
from recallscope.reading.read import Reader, reader_of
from recallscope.records.memory import Pair
from recallscope.records.readings import PairReading
from recallscope.records.recall import ABOUT_THE_PAST
from recallscope.records.trace import Trace
from recallscope.runtime import Runtime
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot

_NOT_TUNING = ("day_first", "rerank", "reranker", "answer_checker")
_LONGEST_QUESTION = 600  # characters; a longer input is a task, and no question to memory


@dataclass
class Examined:
    """One input with its reply. An imported one has no `trace`."""

    runtime: Runtime
    today: Snapshot
    pair: Pair
    trace: Trace | None = None
    following: "Examined | None" = None  # in its conversation

    @property
    def reader(self) -> Reader:
        return reader_of(self.today, self.runtime.embedder)

    @cached_property
    def reading(self) -> PairReading:
        """The stored first reading, or as much of one as a diagnosis needs."""
        if stored := self.today.note(PairReading, self.pair.id):
            return stored
        found = self.reader.sentences([self.pair.input])[0]
        pushback = self.reader.pushback(self.pair.input, found)
        return PairReading(id=self.pair.id, sentences=tuple(found), pushback=pushback)

    @cached_property
    def asks_memory(self) -> bool:
        """Whether the input asks about the user, or about something that was said before."""
        has_question = any(one.kind == "question" for one in self.reading.sentences)
        if not has_question or len(self.pair.input) > _LONGEST_QUESTION:
            return False
        return self.reader.read(self.pair.input).kind in (*ABOUT_THE_PAST, "profile")

    @cached_property
    def then(self) -> Snapshot:
        """Memory as it stood when the input came."""
        if self.trace:
            return self.runtime.store.snapshot(self.trace.search.position)
        return self.today.before(self.pair.id)

    @cached_property
    def usual(self) -> Replayer:
        """The input on `then`, with no history. Bad tuning must not hide what memory held."""
        own = {name: getattr(self.today.settings, name) for name in _NOT_TUNING}
        settings = Settings(temperature=0, **own)
        return typed_replayer(
            self.then,
            self.runtime.embedder,
            settings,
            self.pair.input,
            now=self.pair.time or self.runtime.clock(),
            unsearched=self.trace.short_term.abandoned if self.trace else (),
        )

    @cached_property
    def would_send(self) -> Outcome:
        """What today's settings give for the input on `then`, at temperature 0."""
        return self.usual.run(self.today.settings.changed(temperature=0))

    def has_sent(self, pair: Pair) -> bool:
        """Whether the turn's prompt held a pair; for an import, whether today's would have."""
        prompt = self.trace.prompt if self.trace else self.would_send.prompt
        return pair.id in (*prompt.sent, *prompt.history, *(e.source for e in prompt.profile))

    def problem(
        self, kind: ProblemKind, sentence: str, needed: Pair | None = None, **more: Any
    ) -> Problem:
        """A problem of this exchange. `needed` is the pair that a right reply rests on."""
        memory = needed.id if needed else None
        if self.trace:
            return Problem(kind=kind, sentence=sentence, turn=self.pair.id, memory=memory, **more)
        is_sent = self.has_sent(needed) if needed else None
        remedies = {
            True: "Recallscope would have sent that memory.",
            False: "Recallscope would not have sent that memory either; ask why not.",
            None: "",
        }
        more |= {"imported": self.pair.id, "would_send": is_sent, "remedy": remedies[is_sent]}
        return Problem(kind=kind, sentence=sentence, memory=memory, **more)


def latest_turns(runtime: Runtime, today: Snapshot, most: int) -> list[Examined]:
    """Those of the latest turns that still have a trace, oldest first."""
    ids = [turn.id for turn in today.turns[-most:]]
    kept = runtime.store.traces(ids)
    return _linked(
        [Examined(runtime, today, _as_said(kept[id]), kept[id]) for id in ids if id in kept]
    )


def imported_rows(today: Snapshot) -> np.ndarray:
    """The live imported pairs, from the earliest."""
    pairs = today.pairs
    return pairs.in_time_order(np.flatnonzero(pairs.live & ~pairs.said_here[pairs.first]))


def latest_imports(runtime: Runtime, today: Snapshot, most: int) -> list[Examined]:
    """The latest imported pairs that have both sides, oldest first."""
    pairs = today.pairs.take(imported_rows(today)[-most:])
    # The sample's pairs are turns, whose traces may still be on their way.
    whole = (one for one in pairs if one.input and one.reply and one.origin != "sample")
    return _linked([Examined(runtime, today, one) for one in whole])


def _as_said(trace: Trace) -> Pair:
    """The stored pair may have been edited since."""
    return Pair(
        id=trace.id,
        conversation=trace.conversation,
        input=trace.input,
        reply=trace.reply,
        time=trace.time,
    )


def _linked(exchanges: list[Examined]) -> list[Examined]:
    latest: dict[str, Examined] = {}
    for one in reversed(exchanges):
        one.following = latest.get(one.pair.conversation)
        latest[one.pair.conversation] = one
    return exchanges
