"""The second pass of an import: committing the text of what is new, then its vectors and tree."""

from collections.abc import Iterator
from dataclasses import replace

from recallscope.formats.batches import Batch, batches
from recallscope.formats.drafts import PairDraft, Skip, SummaryDraft
from recallscope.formats.history import History
from recallscope.formats.plan import OUTDATED, PRESENT, Plan, plan_import
from recallscope.formats.report import ImportReport, report_of
from recallscope.records.memory import Conversation, Item, Pair, State, Summary
from recallscope.records.profile import Statement
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.runtime import Runtime
from recallscope.store.entries import Entry, Move, Pin, Put
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.text.secrets import mask_secrets
from recallscope.tree.grow import grow
from recallscope.upkeep.vectors import fill_vectors

_STAGE = "Storing pairs"
_UNTITLED = "Imported conversation"


def preview_history(
    snapshot: Snapshot,
    history: History,
    *,
    include_forgotten: bool = False,
    coming: list[Pair] | None = None,
) -> ImportReport:
    """What `import_history` would report. `coming` gathers what earlier files would have added."""
    plan = plan_import(snapshot, history, include_forgotten=include_forgotten, coming=coming or ())
    if coming is not None:
        coming += (one.pair for one in plan.pairs)
    return report_of(plan, snapshot)


def import_history(
    runtime: Runtime,
    history: History,
    *,
    include_forgotten: bool = False,
    wait: bool = True,
    progress: OnProgress = ignore_progress,
) -> ImportReport:
    """Add what the store lacks; with `wait`, also its vectors and summaries. Nothing is pruned."""
    before = runtime.store.snapshot()
    plan = plan_import(before, history, include_forgotten=include_forgotten)
    writer = _Writer(runtime, plan, before, progress)
    added, conversations = writer.added, plan.conversations
    while not all(map(writer.write, batches(writer.plan))):
        now = runtime.store.snapshot()
        rest = plan_import(now, history, include_forgotten=include_forgotten)
        writer = _Writer(runtime, rest, now, progress)
        writer.added = added
        conversations |= rest.conversations
    writer.write_orphaned_entries(before)
    if wait and conversations:
        fill_vectors(runtime, progress)
        grow(runtime, extractive=True, conversations=conversations, progress=progress)
    plan.skips.add(Skip("pair", PRESENT, max(len(plan.pairs) - len(added), 0)), "")
    report = report_of(replace(plan, pairs=added), before)
    return replace(report, summaries=_count_new_summaries(before, runtime.store.snapshot()))


class _Writer:
    """Commits batches. Another process may import, edit or forget between any two of them."""

    def __init__(
        self, runtime: Runtime, plan: Plan, before: Snapshot, progress: OnProgress
    ) -> None:
        self._runtime, self._progress, self._history = runtime, progress, plan.history
        self.plan, self._rows_seen = plan, before.pairs.size
        self._done, self._total = 0, len(plan.pairs)
        self._fingerprints = {draft.pair.fingerprint for draft in plan.pairs} - {""}
        self._last = {draft.pair.conversation: draft.pair.id for draft in plan.pairs}
        self._planned: dict[str, Item] = {draft.pair.id: draft.pair for draft in plan.pairs}
        self._planned |= {draft.summary.id: draft.summary for draft in plan.summaries}
        self._refused: set[str] = set()
        self._with_forgotten = {pair.conversation for pair in before.pairs.items(State.FORGOTTEN)}
        self._statements: dict[str, list[Statement]] = {}
        for one in plan.history.statements:
            self._statements.setdefault(one.source, []).append(one)
        self.added: list[PairDraft] = []

    def write(self, batch: Batch) -> bool:
        """Commit a batch, unless another import has made the plan out of date."""
        self._progress(Progress(_STAGE, self._done, self._total))
        summaries = self._runtime.embed([draft.summary for draft in batch.summaries])
        with self._runtime.store.transaction() as transaction:
            snapshot = transaction.snapshot
            if self._is_plan_outdated(snapshot):
                return False
            new = [draft for draft in batch.pairs if draft.pair.id not in snapshot]
            transaction.add(*(Put(draft.pair) for draft in new))
            transaction.add(*(one for draft in new for one in self._entries(draft.pair)))
            transaction.add(*self._conversations(snapshot, new))
            if pinned := tuple(draft.pair.id for draft in new if draft.pinned):
                transaction.add(Pin(pinned, True))
            for draft, put in zip(batch.summaries, summaries, strict=True):
                if self._is_wanted(snapshot, draft.summary):
                    transaction.add(*self._placeholders(snapshot, draft), put)
                    if draft.quarantined:
                        transaction.add(Move((put.item.id,), State.QUARANTINED))
        self.added += new
        self._done += len(batch.pairs)
        self._progress(Progress(_STAGE, self._done, self._total))
        return True

    def _is_plan_outdated(self, snapshot: Snapshot) -> bool:
        fresh = snapshot.pairs.take(range(self._rows_seen, snapshot.pairs.size))
        self._rows_seen = snapshot.pairs.size
        return any(
            pair.fingerprint in self._fingerprints or pair.conversation in self._last
            for pair in fresh
            if pair.id not in self._planned
        )

    def write_orphaned_entries(self, before: Snapshot) -> None:
        """Write profile entries whose pairs were pruned before the export, with placeholders."""
        exported = {draft.pair.id for draft in self._history.pairs}
        sources = [i for i in self._statements if i not in exported and i not in before]
        if not sources:
            return
        with self._runtime.store.transaction() as transaction:
            snapshot = transaction.snapshot
            for source in sources:
                first = self._statements[source][0]
                if source not in snapshot:
                    pair = Pair(id=source, conversation=first.conversation, input="", reply="")
                    transaction.add(Put(pair), Move((source,), State.EXPIRED))
                transaction.add(*self._statements[source])

    def _entries(self, pair: Pair) -> Iterator[Statement]:
        """The pair's profile entries from the export, except those whose quote was edited away."""
        for one in self._statements.get(pair.id, ()):
            if one.quote and one.quote in pair.input:
                yield replace(one, conversation=pair.conversation, time=pair.time)

    def _conversations(self, snapshot: Snapshot, drafts: list[PairDraft]) -> Iterator[Conversation]:
        """Mark a conversation as left only with its last pair, or its window would close early."""
        for name, draft in {draft.pair.conversation: draft for draft in drafts}.items():
            old = snapshot.note(Conversation, name)
            title = old.title if old else self._title(name, draft.title)
            left = draft.pair.id == self._last[name] and not draft.open
            note = Conversation(id=name, title=title, left=left)
            if note != old:
                yield note

    def _title(self, conversation: str, given: str) -> str:
        """The file's title, unless it may quote what was forgotten."""
        return (
            mask_secrets(given) if given and conversation not in self._with_forgotten else _UNTITLED
        )

    def _placeholders(self, snapshot: Snapshot, draft: SummaryDraft) -> Iterator[Entry]:
        """Expired placeholder pairs for those of a summary's sources that the export lacks."""
        summary, name = draft.summary, draft.summary.conversation
        if name and name not in self._last and snapshot.note(Conversation, name) is None:
            yield Conversation(id=name, title=self._title(name, draft.title), left=True)
        for key in summary.sources:
            if key not in snapshot and key not in self._planned:
                pair = Pair(id=key, conversation=summary.conversation, input="", reply="")
                self._planned[key] = pair
                yield from (Put(pair), Move((key,), State.EXPIRED))

    def _is_wanted(self, snapshot: Snapshot, summary: Summary) -> bool:
        stale = any(self._is_stale(snapshot, key) for key in summary.sources)
        if stale:
            self._refused.add(summary.id)
        return not stale and summary.id not in snapshot

    def _is_stale(self, snapshot: Snapshot, key: str) -> bool:
        if key not in snapshot:
            return key in self._refused
        edited = key in self._planned and snapshot.get(key).text != self._planned[key].text
        return edited or snapshot.state(key) in OUTDATED


def _count_new_summaries(before: Snapshot, after: Snapshot) -> int:
    """Counted from the store, since background work may have written some of them."""

    def count(snapshot: Snapshot) -> int:
        return len(snapshot.summaries.rows(*KEPT)) + len(snapshot.megasummaries.rows(*KEPT))

    return max(count(after) - count(before), 0)
