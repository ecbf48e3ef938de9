"""Correcting, pruning and forgetting."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from recallscope.api.base import Base, id_list
from recallscope.audit.checks import broken_by
from recallscope.curation import agent_facts, correct, prune
from recallscope.curation.prune_plan import PrunePlan, plan_prune
from recallscope.errors import InputError
from recallscope.forget.erasure_set import Target
from recallscope.forget.forgetting import forget
from recallscope.forget.plan import ForgetPlan, plan_forget
from recallscope.forget.secrets import Secret, list_secrets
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
        rebuild_edited: bool = False,
    ) -> Item:
        """Change a pair's `input` or `reply`, or a summary's `text`. All above it is rebuilt.

        A summary above it that was edited by hand is kept, unless `rebuild_edited`. If it has
        words that the edit removed, it is quarantined.
        """
        given = {"input": input, "reply": reply, "text": text}
        changes = {name: value for name, value in given.items() if value is not None}
        return correct.edit(self._runtime, id, changes, rebuild_edited=rebuild_edited)

    def add_fact(
        self, text: str, *, pinned: bool = True, agent: str = "", time: datetime | None = None
    ) -> Pair:
        """Store a statement as a pair with no reply, dated `time` or now.

        Name the `agent` if a program wrote it, so that it does not count as confirmed by the user.
        """
        return correct.add_fact(self._runtime, text, pinned=pinned, agent=agent, time=time)

    def withdraw_fact(self, id: str, *, agent: str, withdrawn: bool = True) -> None:
        """Keep a fact that this `agent` stored from every prompt, or bring it back.

        Nothing is erased, and the Profile page shows it. The user's decisions cannot be overruled.
        """
        agent_facts.withdraw(self._runtime, id, agent, withdrawn=withdrawn)

    def correct_fact(self, id: str, text: str, *, agent: str) -> Pair:
        """Withdraw a fact that this `agent` stored, and store `text` in its place."""
        agent_facts.own_entries(self._runtime.store.snapshot(), id, agent)
        new = self.add_fact(text, pinned=False, agent=agent)
        if new.id != id:
            self.withdraw_fact(id, agent=agent)
        return new

    def pin(self, ids: str | Sequence[str], *, pinned: bool = True) -> None:
        """Protect pairs from pruning, or lift that."""
        correct.pin(self._runtime, id_list(ids), pinned=pinned)

    def prune_plan(
        self,
        count: int | None = None,
        *,
        policy: str | None = None,
        restored: bool = False,
        among: Sequence[str] | None = None,
    ) -> PrunePlan:
        """Preview pruning `count` pairs: by default a batch, or enough to meet the size limit.

        Pairs that were lately restored from the trash are spared, unless `restored`. With
        `among`, only the pairs with those ids are offered, and by default all of them.
        """
        if count is not None and count < 0:
            raise InputError(f"The number of pairs to prune must be 0 or more, not {count}.")
        runtime, snapshot = self._runtime, self._runtime.store.snapshot()
        settings = snapshot.settings.changed(**({"prune_policy": policy} if policy else {}))
        ids = None if among is None else id_list(among)
        if count is None:
            count = prune.batch_size(snapshot) if ids is None else len(ids)
        plan = plan_prune(snapshot, settings, runtime.clock(), count, restored=restored, among=ids)
        going = [candidate.pair.id for candidate in plan.candidates]
        return replace(plan, broken_checks=tuple(broken_by(runtime, snapshot, going)))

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

    def empty_trash(self, ids: str | Sequence[str] | None = None) -> int:
        """Delete these pruned pairs, or all, for good; return how many.

        Their summaries, profile entries and traces stay. To erase those too, use `forget`.
        """
        return prune.empty_trash(self._runtime, None if ids is None else id_list(ids))

    def secrets(self) -> list[Secret]:
        """The keys, tokens and private keys that were pasted into chats."""
        return list_secrets(self._runtime.store.snapshot())

    def forget_plan(
        self,
        text: str | None = None,
        *,
        ids: str | Sequence[str] = (),
        conversation: str | None = None,
        echoes: bool = False,
        anywhere: bool = False,
        keep: str | Sequence[str] = (),
        keep_fingerprints: bool = True,
    ) -> ForgetPlan:
        """Preview all that `forget` would touch."""
        store = self._runtime.store
        target = Target(
            text, id_list(ids), conversation, echoes, anywhere, id_list(keep), keep_fingerprints
        )
        return plan_forget(store, store.snapshot(), target)[0]

    def forget(
        self,
        text: str | ForgetPlan | None = None,
        *,
        ids: str | Sequence[str] = (),
        conversation: str | None = None,
        echoes: bool = False,
        anywhere: bool = False,
        keep: str | Sequence[str] = (),
        keep_fingerprints: bool = True,
        progress: OnProgress = ignore_progress,
    ) -> ForgetPlan:
        """Erase for good all that holds `text`, the memories with `ids`, or a `conversation`.

        Words match whole, and a name leaves the common word of its spelling; `anywhere` matches
        all. A later reply that surely repeated it loses those words; with `echoes`, every echo is
        erased whole. `keep` has the ids of what is spared. Without `keep_fingerprints`, an import
        can bring the pairs back. Given a plan, it erases no more than that showed.
        No model is waited for: summaries are rebuilt by extraction, and rewritten later.
        """
        target = Target(
            None, id_list(ids), conversation, echoes, anywhere, id_list(keep), keep_fingerprints
        )
        if not isinstance(text, ForgetPlan):
            return forget(self._runtime, replace(target, text=text), progress)
        if target != Target():
            raise InputError("A plan is carried out as it is; give the options to forget_plan.")
        return forget(self._runtime, text._target, progress, shown=text)
