"""Having the model write again the summaries that were only extracted."""

import time
from collections.abc import Sequence
from statistics import fmean

from recallscope.errors import InputError
from recallscope.records.memory import Summary
from recallscope.records.progress import OnProgress, Progress
from recallscope.runtime import Runtime
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.tree.commit import save
from recallscope.tree.grow import Grower
from recallscope.tree.summarisers import UnusableSummaryError
from recallscope.tree.windows import TIERS, window_of


def rewrite(runtime: Runtime, ids: Sequence[str] | None, progress: OnProgress) -> int:
    """Rewrite these summaries, or all extractive ones, and return how many were.

    One whose rewrite comes back unusable stays as it is; if all do, that is an error.
    """
    snapshot = runtime.store.snapshot()
    if ids is not None and not all(isinstance(snapshot.get(i), Summary) for i in ids):
        raise InputError("Only summaries and megasummaries can be rewritten.")
    wanted = [
        summary.id
        for summary in _newest_first(snapshot)
        if (summary.method == "extractive" if ids is None else summary.id in ids)
    ]
    grower, written, start = Grower(runtime, progress=progress), 0, time.monotonic()
    failure: UnusableSummaryError | None = None
    try:
        for done, summary_id in enumerate(wanted):
            left = (time.monotonic() - start) / done * (len(wanted) - done) if done else None
            progress(Progress("Rewriting summaries", done, len(wanted), seconds_left=left))
            snapshot = runtime.store.snapshot()
            summary = snapshot.get(summary_id)
            assert isinstance(summary, Summary)
            if not _has_its_sources(snapshot, summary):
                continue
            window = window_of(snapshot, summary)
            try:
                if rewritten := grower.write(window):
                    written += save(runtime, [(window, rewritten)])
            except UnusableSummaryError as error:
                failure = error
    finally:
        Grower(runtime).grow(lambda window: window.rebuilds is not None)
    if failure and not written:
        raise failure
    return written


def extracted(snapshot: Snapshot) -> list[Summary]:
    """The summaries that `rewrite` would have the model write."""
    return [
        summary
        for summary in _newest_first(snapshot)
        if summary.method == "extractive" and _has_its_sources(snapshot, summary)
    ]


def rewriting_time(snapshot: Snapshot, model: str) -> float | None:
    """Seconds for all that are `extracted`, at the model's pace; None until it has written one."""
    took = [one.seconds for one in _newest_first(snapshot) if one.model == model and one.seconds]
    return len(extracted(snapshot)) * fmean(took) if took else None


def _newest_first(snapshot: Snapshot) -> list[Summary]:
    """Summaries before the megasummaries that are written from them."""
    return [one for kind in TIERS for one in snapshot.level(kind).items(*KEPT)[::-1]]


def _has_its_sources(snapshot: Snapshot, summary: Summary) -> bool:
    """With a source's text gone, the old summary is all that is left of it."""
    sources = window_of(snapshot, summary).sources
    return bool(sources) and all(item.text for item in sources)
