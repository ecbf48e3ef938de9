"""Having the model write again the summaries that were only extracted."""

from collections.abc import Sequence

from recallscope.errors import InputError
from recallscope.records.memory import Summary
from recallscope.records.progress import OnProgress, Progress
from recallscope.runtime import Runtime
from recallscope.store.snapshot import KEPT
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
        for kind in TIERS
        for summary in snapshot.level(kind).items(*KEPT)
        if (summary.method == "extractive" if ids is None else summary.id in ids)
    ]
    grower, written = Grower(runtime, progress=progress), 0
    failure: UnusableSummaryError | None = None
    try:
        for done, summary_id in enumerate(wanted):
            progress(Progress("Rewriting summaries", done, len(wanted)))
            snapshot = runtime.store.snapshot()
            summary = snapshot.get(summary_id)
            assert isinstance(summary, Summary)
            window = window_of(snapshot, summary)
            # With a source's text gone, the old summary is all that is left of it.
            if not window.sources or not all(item.text for item in window.sources):
                continue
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
