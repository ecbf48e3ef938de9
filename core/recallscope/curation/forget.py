"""Forgetting: erase text everywhere, and rebuild what was derived from it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from recallscope.curation.echoes import find_echoes, marks_of, shared
from recallscope.curation.erase import Eraser, finish_erasures
from recallscope.curation.matching import Needle
from recallscope.errors import InputError, NotFoundError, RecallscopeError
from recallscope.records.memory import KINDS, Conversation, Pair, State, Summary
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.recall import Check
from recallscope.runtime import Runtime
from recallscope.store.entries import Erasure, Move
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.text.clean import clean_text
from recallscope.text.folding import fold_spacing
from recallscope.tree.grow import Grower
from recallscope.tree.lineage import ancestors
from recallscope.tree.windows import Window

_log = logging.getLogger(__name__)
_TRACES_AT_ONCE = 200


@dataclass(frozen=True, kw_only=True)
class Target:
    """What to forget: all that holds `text`, the memories with `ids`, and a whole conversation."""

    text: str | None = None
    ids: tuple[str, ...] = ()
    conversation: str | None = None
    echoes: bool = False  # also the later replies that repeated it


@dataclass(frozen=True, kw_only=True)
class ForgetPlan:
    """All that a forget touches."""

    pairs: tuple[Pair, ...]  # erased for good, whether live, in the trash or regenerated
    versions: int  # earlier versions of edited pairs that are erased, while the pair stays
    summaries: tuple[Summary, ...]  # erased, then rebuilt from what is left
    expired: int  # pairs of which only those summaries still knew; a rebuild cannot keep them
    echoes: tuple[Pair, ...]  # later replies that repeated it; erased only if among `pairs`
    traces: tuple[str, ...]  # turns whose trace quoted it; the trace goes, the turn stays
    checks: tuple[Check, ...]  # deleted
    labels: int  # conversation titles and settings, such as a persona, that lose the text

    @property
    def empty(self) -> bool:
        """Whether nothing in the store holds the text."""
        found = (self.pairs, self.versions, self.summaries, self.traces, self.checks, self.labels)
        return not any(found)


def plan_forget(runtime: Runtime, target: Target) -> ForgetPlan:
    """Work out what forgetting would touch. Reads only."""
    return _plan(runtime, runtime.store.snapshot(), target)[0]


def forget(runtime: Runtime, target: Target, progress: OnProgress) -> ForgetPlan:
    """Withhold at once, erase, and rebuild. If this is cut off, the next opening finishes it."""
    store = runtime.store
    with runtime.gate.turn():  # makes a background summary let go
        lock = store.locks.take("summarise", 5)
    try:
        finish_erasures(store)  # an earlier try may have failed half way
        progress(Progress("Finding what holds the text", 0))
        with store.transaction() as transaction:
            plan, erasure = _plan(runtime, transaction.snapshot, target)
            if not plan.empty or _anywhere_in_history(transaction.snapshot, erasure):
                transaction.add(
                    Move(tuple(pair.id for pair in plan.pairs), State.FORGOTTEN),
                    Move(tuple(summary.id for summary in plan.summaries), State.WITHHELD),
                    erasure,
                )
        finish_erasures(store)
        Grower(runtime, progress=progress, banned=Needle(erasure.text).is_in).grow(_was_erased)
    finally:
        if lock:
            lock.release()
    return plan


def finish_interrupted(runtime: Runtime) -> None:
    """Finish a forget that a crash cut off, with no model. A read-only store still opens."""
    store = runtime.store
    try:
        store.drop_leftovers()
        finish_erasures(store)
        snapshot = store.snapshot()
        withheld = [s for kind in KINDS[1:] for s in snapshot.level(kind).items(State.WITHHELD)]
        if any(not summary.text for summary in withheld) and (
            lock := store.locks.take("summarise")
        ):
            try:
                Grower(runtime, extractive=True).grow(_was_erased)
            finally:
                lock.release()
    except RecallscopeError as error:
        _log.warning("An interrupted forget cannot be finished yet. %s", error)


def _was_erased(window: Window) -> bool:
    return window.rebuilds is not None and not window.rebuilds.text


def _plan(runtime: Runtime, snapshot: Snapshot, target: Target) -> tuple[ForgetPlan, Erasure]:
    text = _checked_text(snapshot, target)
    needle = Needle(text)
    pairs = snapshot.pairs.items(*KEPT, State.REPLACED, State.EXPIRED)
    named = set(target.ids)
    doomed = {
        pair.id
        for pair in pairs
        if pair.id in named or pair.conversation == target.conversation or needle.is_in(pair.text)
    }
    echoes = _echoes(pairs, doomed, text)
    doomed |= {pair.id for pair in echoes if target.echoes}
    versions = [
        pair.id
        for pair in snapshot.pairs.items(State.SUPERSEDED)
        if pair.id not in doomed and needle.is_in(pair.text)
    ]
    _refuse_mere_copies(snapshot, named, doomed)
    erased = [pair for pair in pairs if pair.id in doomed]
    summaries = _derived(snapshot, named | doomed | set(versions), needle, erased)
    erasure = Erasure((*(pair.id for pair in erased), *(s.id for s in summaries)), text)
    eraser = Eraser(snapshot, erasure)
    notes = snapshot.notes(Conversation).values()
    sources = {i for summary in summaries for i in summary.sources if i in snapshot}
    expired = [
        i for i in sources if snapshot.state(i) == State.EXPIRED and not snapshot.get(i).text
    ]
    plan = ForgetPlan(
        pairs=tuple(erased),
        versions=len(versions),
        summaries=tuple(s for s in summaries if snapshot.state(s.id) in KEPT),
        expired=len(expired),
        echoes=tuple(echoes),
        traces=_quoting(runtime, snapshot, eraser),
        checks=tuple(filter(eraser.spoils, snapshot.notes(Check).values())),
        labels=sum(map(needle.is_in_record, [*notes, *snapshot.settings_changes])),
    )
    return plan, erasure


def _checked_text(snapshot: Snapshot, target: Target) -> str:
    if target.text is None and not target.ids and target.conversation is None:
        raise InputError("Name what to forget: a text, some ids or a conversation.")
    if target.text is not None and not fold_spacing(target.text):
        raise InputError("The text to forget is empty.")
    for item_id in target.ids:
        snapshot.locate(item_id)
    known = target.conversation is None or (
        snapshot.note(Conversation, target.conversation)
        or len(snapshot.pairs.rows(*State, conversation=target.conversation))
    )
    if not known:
        raise NotFoundError(f"No conversation has the id {target.conversation!r}.")
    return clean_text(target.text or "")


def _refuse_mere_copies(snapshot: Snapshot, named: set[str], doomed: set[str]) -> None:
    changing = {summary.id for summary in ancestors(snapshot, doomed)}
    for item in map(snapshot.get, named - changing):
        if isinstance(item, Pair) or item.method != "extractive":
            continue
        if all(snapshot.get(i).text for i in item.sources):
            raise InputError(
                "That summary only copies sentences of its pairs, so it would come back the same; "
                "forget those pairs or the text, or quarantine it."
            )


def _echoes(pairs: Sequence[Pair], doomed: set[str], text: str) -> list[Pair]:
    first = next((index for index, pair in enumerate(pairs) if pair.id in doomed), None)
    if first is None:
        return []
    needle = Needle(text)
    later = pairs[first + 1 :]
    marks = marks_of([text] if text else [pair.text for pair in pairs if pair.id in doomed])
    others = [pair for pair in later if pair.id not in doomed]
    found = {pair.id for pair in find_echoes(marks, pairs[:first], others)}
    return [
        pair
        for pair in later
        if pair.id in found or (needle.is_in(pair.reply) and not needle.is_in(pair.input))
    ]


def _derived(
    snapshot: Snapshot, ids: set[str], needle: Needle, erased: Sequence[Pair]
) -> list[Summary]:
    """The summaries that are named, hold the text in any version, or stand above either."""
    versions = [s for kind in KINDS[1:] for s in snapshot.level(kind).items(*State)]
    tainted = {s.id for s in versions if s.id in ids or needle.is_in(s.text)}
    tainted |= {summary.id for summary in ancestors(snapshot, ids | tainted)}
    # A summariser that saw earlier summaries may have copied from them.
    marks = marks_of([pair.text for pair in erased])
    for summary in versions:
        if not tainted.isdisjoint(summary.saw_summaries):
            sources = " ".join(snapshot.get(i).text for i in summary.sources if i in snapshot)
            if shared(shared(marks, summary.text), sources) != shared(marks, summary.text):
                tainted.add(summary.id)
    tainted |= {summary.id for summary in ancestors(snapshot, tainted)}
    return list({s.id: s for s in versions if s.id in tainted}.values())  # the latest of each


def _quoting(runtime: Runtime, snapshot: Snapshot, eraser: Eraser) -> tuple[str, ...]:
    ids = [turn.id for turn in snapshot.every_turn]
    found: list[str] = []
    for start in range(0, len(ids), _TRACES_AT_ONCE):
        traces = runtime.store.traces(ids[start : start + _TRACES_AT_ONCE])
        found += (trace.id for trace in traces.values() if eraser.quotes(trace))
    return tuple(found)


def _anywhere_in_history(snapshot: Snapshot, erasure: Erasure) -> bool:
    """Whether the text lives on only in a deleted check, an old title or the like."""
    return Needle(erasure.text).is_in_record(snapshot.every_note)
