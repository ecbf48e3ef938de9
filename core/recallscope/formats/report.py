"""What an import did, or would do."""

from dataclasses import dataclass
from datetime import datetime

from recallscope.formats.drafts import Unit
from recallscope.formats.plan import Plan
from recallscope.records.memory import Pair, instant
from recallscope.store.snapshot import Snapshot

_EXAMPLES = 20


@dataclass(frozen=True, kw_only=True)
class Skipped:
    """`count` pairs, messages or other units left out for one reason. `place` is the first's."""

    unit: Unit
    count: int
    reason: str
    place: str


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """The outcome of an import; from a preview, what it would be."""

    file: str
    formats: tuple[str, ...]
    added: int  # pairs
    skipped: int  # pairs; `skips` has the reasons, and the messages that are part of no pair
    summaries: int  # taken from the file or written; a preview counts only the first kind
    conversations: int  # that the added pairs belong to
    start: datetime | None  # of the earliest added pair
    end: datetime | None
    undated: int
    examples: tuple[Pair, ...]  # the first added pairs
    skips: tuple[Skipped, ...]
    notes: tuple[str, ...]  # on how the file was read
    over_limit: int  # pairs above the store's size limit afterwards; an import prunes none
    encodings: tuple[str, ...] = ()  # in which the files were read


def report_of(plan: Plan, before: Snapshot) -> ImportReport:
    """The report on a plan that was made against `before`."""
    pairs = [draft.pair for draft in plan.pairs]
    times = [pair.time for pair in pairs if pair.time]
    skips = tuple(
        Skipped(unit=unit, count=count, reason=reason, place=plan.skips.places[unit, reason])
        for (unit, reason), count in plan.skips.counts.most_common()
    )
    return ImportReport(
        file=plan.history.name,
        formats=tuple(plan.history.formats),
        added=len(pairs),
        skipped=sum(skip.count for skip in skips if skip.unit == "pair"),
        summaries=len(plan.summaries),
        conversations=len({pair.conversation for pair in pairs}),
        start=min(times, key=instant, default=None),
        end=max(times, key=instant, default=None),
        undated=len(pairs) - len(times),
        examples=tuple(pairs[:_EXAMPLES]),
        skips=skips,
        notes=tuple(plan.history.notes),
        encodings=tuple(plan.history.encodings),
        over_limit=max(before.pairs.count + len(pairs) - before.settings.max_pairs, 0),
    )
