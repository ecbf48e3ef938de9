"""Undoing drift: keeping summaries out of recall, or rewriting them under a neutral prompt."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recallscope.errors import InputError, ModelError
from recallscope.profile.corrections import corrected
from recallscope.records.memory import Item, Pair, State, Summary
from recallscope.records.progress import OnProgress, Progress
from recallscope.runtime import Runtime
from recallscope.settings import Settings
from recallscope.settings.tree import SUMMARY_PROMPT
from recallscope.store.entries import Move
from recallscope.store.snapshot import Snapshot
from recallscope.text.sentences import sentences
from recallscope.tree.lineage import ancestors
from recallscope.tree.summarisers import UnusableSummaryError, extractive_summary, write_summary

_REPAIRABLE = (State.LIVE, State.QUARANTINED)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rewrite:
    """One summary as it is, and as it would be."""

    before: Summary
    after: Summary


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairPlan:
    """Rewrites that are not applied yet, summaries before megasummaries."""

    rewrites: tuple[Rewrite, ...]
    position: int  # of the store, when they were written
    skipped: tuple[str, ...] = ()  # ids of summaries whose sources have expired

    def __str__(self) -> str:
        lines = [f"Summaries to rewrite: {len(self.rewrites):,}. Nothing has changed yet."]
        for one in self.rewrites:
            lines += ["", f"Before: {one.before.text}", f"After: {one.after.text}"]
        if self.skipped:
            lines += ["", f"Left alone, since their sources have expired: {len(self.skipped):,}."]
        return "\n".join(lines)


def polled(progress: OnProgress, step: Progress) -> Callable[[], bool]:
    """Lets a progress callback stop a request half-way, which it does by raising."""

    def cancelled() -> bool:
        progress(step)
        return False

    return cancelled


def quarantine(runtime: Runtime, ids: Sequence[str], *, quarantined: bool) -> int:
    """Take summaries out of recall, or let them back; return how many that moved."""
    state = State.QUARANTINED if quarantined else State.LIVE
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        moving = tuple(s.id for s in _repairable(snapshot, ids) if snapshot.state(s.id) != state)
        if moving:
            transaction.add(Move(moving, state))
    return len(moving)


def plan_repair(
    runtime: Runtime,
    ids: Sequence[str],
    *,
    extractive: bool,
    is_tainted: Callable[[str], bool],
    progress: OnProgress,
) -> RepairPlan:
    """Write new texts for the summaries and all above them, and store nothing.

    Extraction copies no sentence of the model's that `is_tainted`, or the habit would come back.
    """
    snapshot = runtime.store.snapshot()
    neutral = snapshot.settings.changed(
        summary_prompt=SUMMARY_PROMPT,
        summariser_sees_persona=False,
        summariser_sees_summaries=False,
    )
    chosen = _with_ancestors(snapshot, _repairable(snapshot, ids))
    # Without all its sources, a rewrite would lose what only the summary still knows.
    whole = [one for one in chosen if all(snapshot.get(source).text for source in one.sources)]
    writer = _Writer(runtime, neutral, is_tainted, extractive=extractive)
    written: dict[str, Item] = {}
    rewrites = []
    for done, old in enumerate(whole):
        step = Progress("Rewriting summaries", done, len(whole))
        progress(step)
        sources = [written.get(source) or snapshot.get(source) for source in old.sources]
        written[old.id] = new = replace(writer.write(sources, polled(progress, step)), id=old.id)
        rewrites.append(Rewrite(before=old, after=new))
    skipped = tuple(summary.id for summary in chosen if summary.id not in written)
    return RepairPlan(rewrites=tuple(rewrites), position=snapshot.position, skipped=skipped)


def repair(runtime: Runtime, plan: RepairPlan) -> int:
    """Apply a plan whole, unless what it was written from has changed since."""
    puts = runtime.embed([rewrite.after for rewrite in plan.rewrites])
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        if not all(_is_fresh(snapshot, one.before, plan.position) for one in plan.rewrites):
            raise InputError("Those summaries have changed since the preview; preview it again.")
        ids = [put.item.id for put in puts]
        handled = [*ids, *plan.skipped]
        transaction.add(*puts, *_withhold_stale(ancestors(snapshot, ids), but=handled))
    return len(puts)


def revert(runtime: Runtime, ids: Sequence[str]) -> int:
    """Bring back the previous text of the summaries and of all above them; return how many."""
    seen = runtime.store.snapshot()
    chosen = _with_ancestors(seen, _repairable(seen, ids))
    restored: dict[str, Summary] = {}
    for summary in chosen:
        if previous := _previous(seen, summary, restored):
            restored[summary.id] = previous
        elif summary.id in ids and summary.method == "manual":
            raise InputError(f"That {summary.kind} was edited by hand; only a repair is reverted.")
        elif summary.id in ids:
            raise InputError(
                f"That {summary.kind} has no earlier text that its present sources gave."
            )
    puts = runtime.embed(list(restored.values()))
    with runtime.store.transaction() as transaction:
        snapshot = transaction.snapshot
        if not all(_is_fresh(snapshot, summary, seen.position) for summary in chosen):
            raise InputError("Those summaries were changed elsewhere just now; look again.")
        transaction.add(*puts, *_withhold_stale(ancestors(snapshot, restored), but=restored))
    return len(puts)


def revertible(snapshot: Snapshot) -> list[Summary]:
    """The summaries that were rewritten, and whose previous text can come back."""
    restored: dict[str, Summary] = {}
    found = []
    for level in (snapshot.summaries, snapshot.megasummaries):
        rows = level.rows(*_REPAIRABLE)
        for summary in level.take(rows[level.first[rows] != rows]):
            if previous := _previous(snapshot, summary, restored):
                restored[summary.id] = previous
                found.append(summary)
    return found


@dataclass
class _Writer:
    """Asks the model until it cannot be reached. An extractive fallback records its reason."""

    runtime: Runtime
    settings: Settings
    is_tainted: Callable[[str], bool]
    extractive: bool
    outage: str = ""  # why the model cannot be reached

    def write(self, sources: Sequence[Item], cancelled: Callable[[], bool]) -> Summary:
        snapshot = self.runtime.store.snapshot()
        reason, known = self.outage, snapshot.passwords
        if not (self.extractive or self.outage):
            try:
                model = self.runtime.chat_model(self.settings)
                shown = [corrected(snapshot, source) for source in sources]
                return write_summary(model, self.settings, shown, known=known, cancelled=cancelled)
            except ModelError as error:
                reason = str(error)
                self.outage = "" if isinstance(error, UnusableSummaryError) else reason
        cleaned = [self._cleaned(source) for source in sources]
        return replace(extractive_summary(cleaned, self.settings, known), fallback=reason)

    def _cleaned(self, item: Item) -> Item:
        def clean(text: str) -> str:
            return "\n".join(line for line in sentences(text) if not self.is_tainted(line))

        if isinstance(item, Pair):
            return replace(item, reply=clean(item.reply))
        return replace(item, text=clean(item.text))


def _repairable(snapshot: Snapshot, ids: Sequence[str]) -> list[Summary]:
    summaries = []
    for item in map(snapshot.get, dict.fromkeys(ids)):
        if isinstance(item, Pair):
            raise InputError("Only summaries are repaired; edit, prune or forget a pair instead.")
        if (state := snapshot.state(item.id)) not in _REPAIRABLE:
            raise InputError(f"That {item.kind} is {state.name.lower()}, so it cannot be repaired.")
        summaries.append(item)
    return summaries


def _with_ancestors(snapshot: Snapshot, summaries: list[Summary]) -> list[Summary]:
    above = [s for s in ancestors(snapshot, [one.id for one in summaries]) if s.method != "manual"]
    found = {s.id: s for s in (*summaries, *above) if snapshot.state(s.id) in _REPAIRABLE}
    return sorted(found.values(), key=lambda summary: summary.kind == "megasummary")


def _withhold_stale(above: list[Summary], *, but: Iterable[str]) -> list[Move]:
    handled = set(but)
    stale = tuple(
        summary.id for summary in above if summary.id not in handled and summary.method != "manual"
    )
    return [Move(stale, State.WITHHELD)] if stale else []


def _is_fresh(snapshot: Snapshot, summary: Summary, position: int) -> bool:
    if snapshot.get(summary.id) != summary or snapshot.state(summary.id) not in _REPAIRABLE:
        return False
    if snapshot.header.erased_at > position:  # the new text may hold what was forgotten
        return False
    places = map(snapshot.locate, (summary.id, *summary.sources))
    return all(level.log_position[row] <= position for level, row in places)


def _previous(
    snapshot: Snapshot, summary: Summary, restored: Mapping[str, Summary]
) -> Summary | None:
    """The version that the present one replaced, unless its sources then said something else."""
    if summary.method == "manual":  # an edit by hand is no repair
        return None
    level, row = snapshot.locate(summary.id)
    kept: list[int] = []
    for version in np.flatnonzero(level.first == level.first[row]):
        if len(kept) > 1 and level[kept[-2]] == level[version]:
            kept.pop()  # this version reverted the one before it
        else:
            kept.append(int(version))
    if len(kept) < 2:
        return None
    previous: Summary = level[kept[-2]]
    if not previous.text or previous.sources != summary.sources:
        return None
    then = int(level.log_position[kept[-2]])
    for source in previous.sources:
        if _text_at(snapshot, source, then) != (restored.get(source) or snapshot.get(source)).text:
            return None
    return previous


def _text_at(snapshot: Snapshot, item_id: str, position: int) -> str | None:
    level, row = snapshot.locate(item_id)
    if level.log_position[row] > position:
        rows = np.flatnonzero((level.first == level.first[row]) & (level.log_position <= position))
        return level[rows[-1]].text if len(rows) else None
    return str(level[row].text)
