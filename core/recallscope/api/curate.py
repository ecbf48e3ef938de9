"""Correcting, pruning and forgetting."""

from collections.abc import Sequence
from dataclasses import replace

from recallscope.api.base import Base, id_list
from recallscope.audit.checks import broken_by
from recallscope.curation import correct, forget, prune
from recallscope.curation.forget import ForgetPlan, Target
from recallscope.curation.prune_plan import PrunePlan, plan_prune
from recallscope.errors import InputError
from recallscope.records.memory import Item, Pair
from recallscope.records.progress import OnProgress, ignore_progress


class CurateMethods(Base):
    """Correcting, pruning and forgetting."""

    def edit(
        self,
        id: str,
        *,
        input: str | None = None,
        reply: str | None = None,
        text: str | None = None,
    ) -> Item:
        """Change a pair's `input` or `reply`, or a summary's `text`. All above it is rebuilt."""
        given = {"input": input, "reply": reply, "text": text}
        return correct.edit(self._runtime, id, {k: v for k, v in given.items() if v is not None})

    def add_fact(self, text: str, *, pinned: bool = True) -> Pair:
        """Store a statement as a pair with no reply, dated now."""
        return correct.add_fact(self._runtime, text, pinned=pinned)

    def pin(self, ids: str | Sequence[str], *, pinned: bool = True) -> None:
        """Protect pairs from pruning, or lift that."""
        correct.pin(self._runtime, id_list(ids), pinned=pinned)

    def prune_plan(self, count: int | None = None, *, policy: str | None = None) -> PrunePlan:
        """Preview pruning `count` pairs: by default a batch, or enough to meet the size limit."""
        if count is not None and count < 0:
            raise InputError(f"The number of pairs to prune must be 0 or more, not {count}.")
        runtime, snapshot = self._runtime, self._runtime.store.snapshot()
        settings = snapshot.settings.changed(**({"prune_policy": policy} if policy else {}))
        count = prune.batch_size(snapshot) if count is None else count
        plan = plan_prune(snapshot, settings, runtime.clock(), count)
        ids = [candidate.pair.id for candidate in plan.candidates]
        return replace(plan, broken_checks=tuple(broken_by(runtime, snapshot, ids)))

    def prune(self, pairs: PrunePlan | str | Sequence[str] | None = None) -> int:
        """Move a plan's pairs, or those with these ids, to the trash; by default `prune_plan()`."""
        chosen = self.prune_plan() if pairs is None else pairs
        if isinstance(chosen, PrunePlan):
            chosen = [candidate.pair.id for candidate in chosen.candidates]
        return prune.prune(self._runtime, id_list(chosen))

    def trash(self) -> list[Pair]:
        """The pruned pairs that can be restored, in the order they were pruned."""
        return prune.trash(self._runtime.store.snapshot())

    def restore_pruned(self, ids: str | Sequence[str] | None = None) -> int:
        """Take these pairs, or all, out of the trash, exactly as they were."""
        return prune.restore(self._runtime, None if ids is None else id_list(ids))

    def forget_plan(
        self,
        text: str | None = None,
        *,
        ids: str | Sequence[str] = (),
        conversation: str | None = None,
        echoes: bool = False,
    ) -> ForgetPlan:
        """Preview all that `forget` would touch."""
        target = Target(text=text, ids=id_list(ids), conversation=conversation, echoes=echoes)
        return forget.plan_forget(self._runtime, target)

    def forget(
        self,
        text: str | None = None,
        *,
        ids: str | Sequence[str] = (),
        conversation: str | None = None,
        echoes: bool = False,
        progress: OnProgress = ignore_progress,
    ) -> ForgetPlan:
        """Erase for good all that holds `text`, the memories with `ids`, or a `conversation`.

        With `echoes`, later replies that repeated it go too. Summaries above are rebuilt, by
        extraction if no model answers.
        """
        target = Target(text=text, ids=id_list(ids), conversation=conversation, echoes=echoes)
        return forget.forget(self._runtime, target, progress)
