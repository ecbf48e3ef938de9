"""A forget from start to finish: withhold at once, erase, and rebuild without a model."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from recallscope.errors import EmbedderError, InputError, RecallscopeError
from recallscope.forget.erasure_set import Target
from recallscope.forget.plan import ForgetPlan, plan_forget
from recallscope.forget.rewrite import finish_erasures
from recallscope.records.memory import KINDS, State, Summary
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.sides import sides_of
from recallscope.runtime import Runtime, embed_sides
from recallscope.settings.strategies import scorer_of
from recallscope.store.entries import Move, Put
from recallscope.tree.grow import Grower
from recallscope.tree.windows import Window

_log = logging.getLogger(__name__)


def forget(
    runtime: Runtime, target: Target, progress: OnProgress, shown: ForgetPlan | None = None
) -> ForgetPlan:
    """Erase the target. If this is interrupted, it is finished when the store is next opened.

    With `shown`, it refuses to erase anything of the user's that this preview did not list.
    """
    store = runtime.store
    with runtime.gate.turn():  # interrupts any background summary
        finish_erasures(store)  # an earlier try may have failed half way
        progress(Progress("Finding what holds the text", 0))
        with store.transaction() as transaction:
            plan, erasure = plan_forget(store, transaction.snapshot, target)
            if shown and not _made_by_the_user(plan) <= _made_by_the_user(shown):
                raise InputError("The store has changed since the preview; preview it again.")
            if not plan.empty:
                store.require_space()
                transaction.add(
                    Move(tuple(pair.id for pair in plan.pairs), State.FORGOTTEN),
                    Move(tuple(summary.id for summary in plan.summaries), State.WITHHELD),
                    erasure,
                    *_embedded(runtime, plan.edited),
                )
            # By row, since a pair from an earlier format may get a new id.
            rows = [transaction.snapshot.locate(pair.id)[1] for pair in plan.redacted]
        progress(Progress("Erasing", 0))
        finish_erasures(store)
        _embed_again(runtime, rows)
        Grower(runtime, interim=True, progress=progress).grow(_was_erased)
    return plan


def finish_interrupted(runtime: Runtime) -> None:
    """Finish a forget that a crash cut off. A read-only store still opens."""
    store = runtime.store
    try:
        store.drop_leftovers()
        finish_erasures(store)
        snapshot = store.snapshot()
        withheld = [s for kind in KINDS[1:] for s in snapshot.level(kind).items(State.WITHHELD)]
        if any(not summary.text for summary in withheld):
            Grower(runtime, interim=True).grow(_was_erased)
    except RecallscopeError as error:
        _log.warning("An interrupted forget cannot be finished yet. %s", error)


def _was_erased(window: Window) -> bool:
    return window.rebuilds is not None and not window.rebuilds.text


def _made_by_the_user(plan: ForgetPlan) -> set[tuple[str, str]]:
    return {(touch.kind, touch.id) for touch in plan.touches if touch.can_keep}


def _embed_again(runtime: Runtime, rows: Sequence[int]) -> None:
    """Embed the redacted echoes again. If this fails, background work does it later."""
    pairs = runtime.store.snapshot().pairs.take(rows)
    whole = scorer_of(runtime.store.snapshot().settings).reads_whole_pairs
    if wanted := [(pair, side) for pair in pairs for side in sides_of(pair, whole=whole)]:
        with suppress(EmbedderError):
            vectors = embed_sides(runtime.embedder, wanted)
            with runtime.store.transaction() as transaction:
                now = transaction.snapshot
                transaction.add(*(one for one in vectors if now.get(one.id) in pairs))


def _embedded(runtime: Runtime, summaries: Sequence[Summary]) -> list[Put]:
    try:
        return runtime.embed(summaries) if summaries else []
    except EmbedderError:  # erasing must not depend on the embedder; keywords still find them
        return [Put(summary) for summary in summaries]
