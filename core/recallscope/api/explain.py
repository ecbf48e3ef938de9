"""Explaining and tuning recall. Only a mend, and saving or removing a check, write to the store."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from recallscope.api.browse import BrowseMethods
from recallscope.audit import checks
from recallscope.audit.chances import Chances, chances, mentions_of, pool_of
from recallscope.audit.diagnose.diagnose import diagnose
from recallscope.audit.diagnose.problems import Diagnosis
from recallscope.audit.evaluation import Evaluation, evaluate
from recallscope.audit.influence import Influence, influence
from recallscope.audit.proposals import propose_checks
from recallscope.audit.replay import Replay, replay
from recallscope.audit.replayer import past_replayer, typed_replayer
from recallscope.audit.usage import Usage, usage
from recallscope.audit.why_not import Mended, WhyNot, why_not_fact, why_not_memory
from recallscope.curation.mend import apply_mend
from recallscope.errors import InputError, NotFoundError
from recallscope.profile.decisions import update_entry
from recallscope.recall.queries import check_request
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.records.recall import Check
from recallscope.store.entries import Drop


class ExplainMethods(BrowseMethods):
    """Explaining and tuning recall."""

    def why_not(
        self,
        question: str | None = None,
        *,
        fact: str | None = None,
        memory: str | None = None,
        turn: str | None = None,
        seed: int | None = None,
        **changes: Any,
    ) -> WhyNot:
        """Why a `fact`, in any words, or the `memory` with that id is or is not recalled.

        Give a `question` to try it on today's store, as the start of a conversation and with seed
        0; or a past `turn`; or neither, for the latest turn. `changes` are settings to try.
        """
        if (fact is None) == (memory is None):
            raise InputError("Name either the fact or the memory that you expected.")
        if question is not None and turn is not None:
            raise InputError("Give either a question or a turn, not both.")
        runtime, today = self._runtime, self._runtime.store.snapshot()
        if question is None:
            replayer = past_replayer(runtime, self.trace(turn))
            check_request(replayer.question, seed)
            settings = replayer.settings.changed(**changes)
        else:
            check_request(question, seed)
            settings = today.settings.changed(**changes)
            replayer = typed_replayer(
                today, runtime.embedder, settings, question, now=runtime.clock()
            )
        as_it_was = settings == replayer.settings and seed is None
        outcome = replayer.as_it_was() if as_it_was else replayer.run(settings, seed)
        if fact is not None:
            return why_not_fact(replayer, outcome, today, fact)
        return why_not_memory(replayer, outcome, today, str(memory))

    def mend(self, why: WhyNot) -> Mended:
        """Carry out the `mend` that `why_not` offered, and replay its question on today's store.

        If the entry is still not sent, it is pinned, and the question is replayed again.
        """
        if not isinstance(why, WhyNot) or why.mend is None:
            raise InputError("That answer of why_not offers no mend.")
        runtime, mend = self._runtime, why.mend
        target, steps = apply_mend(runtime, mend), [mend.done]
        after = self.why_not(why.question, memory=target)
        if after.verdict != "recalled" and mend.action not in ("restore", "pin"):
            update_entry(runtime, target, "pinned", None)
            steps.append("That was not enough, so it was pinned.")
            after = self.why_not(why.question, memory=target)
        return Mended(steps=tuple(steps), after=after)

    def replay(self, turn: str | None = None, *, seed: int | None = None, **changes: Any) -> Replay:
        """Run a turn, the latest by default, against memory as it stood, with no model call.

        `changes` are settings to try in place of the turn's own, and `seed` another draw.
        """
        replayer = past_replayer(self._runtime, self.trace(turn))
        check_request(replayer.question, seed)
        return replay(replayer, replayer.settings.changed(**changes), seed)

    def chances(
        self,
        turn: str | None = None,
        *,
        temperature: float | None = None,
        n: int | None = None,
        selection: Literal["softmax", "blend"] | None = None,
    ) -> Chances:
        """The odds of a turn's candidates, as they were or with another draw. Reads its trace."""
        trace = self.trace(turn)
        named = {"temperature": temperature, "n": n, "selection": selection}
        changes = {name: value for name, value in named.items() if value is not None}
        settings, pool = trace.settings.changed(**changes), pool_of(trace.search, trace.settings)
        if settings.n > (most := max(trace.settings.pool_size, trace.settings.n)):
            raise InputError(f"This turn pooled {most} pairs; to draw more, replay it.")
        return chances(pool, settings, mentions_of(trace.search, trace.prompt))

    def influence(
        self,
        memory: str,
        *,
        turn: str | None = None,
        seeds: int = 4,
        progress: OnProgress = ignore_progress,
    ) -> Influence:
        """Did a recalled memory matter? The model answers with and without it, for each seed."""
        runtime = self._runtime
        replayer = past_replayer(runtime, self.trace(turn))
        model = runtime.chat_model(runtime.store.snapshot().settings)
        with runtime.gate.turn():
            return influence(replayer, model, memory, seeds=seeds, progress=progress)

    def checks(self) -> list[Check]:
        """The saved checks, oldest first."""
        return list(self._runtime.store.snapshot().notes(Check).values())

    def add_check(
        self, question: str, *, fact: str = "", expected: str | Sequence[str] = ()
    ) -> Check:
        """Save that `question` should recall a `fact`, or the memories with the `expected` ids."""
        store, ids = self._runtime.store, [expected] if isinstance(expected, str) else expected
        check = checks.make_check(store.snapshot(), question, fact, ids)
        return checks.save_checks(store, [check])[0]

    def load_checks(self, file: str | os.PathLike[str]) -> list[Check]:
        """Save the checks in a JSON Lines, JSON or CSV file; any saved already are kept once."""
        return checks.save_checks(self._runtime.store, self._read_checks(file))

    def propose_checks(
        self,
        count: int = 30,
        *,
        by_model: bool | None = None,
        progress: OnProgress = ignore_progress,
    ) -> list[Check]:
        """Generate up to `count` checks from the history. None is saved until `keep_checks`.

        The chat model writes some of the questions: with `by_model`, or by default if it is ready.
        """
        runtime, snapshot = self._runtime, self._runtime.store.snapshot()
        if by_model is None:
            by_model = runtime.is_ready(snapshot.settings)
        model = runtime.chat_model(snapshot.settings) if by_model else None
        return propose_checks(snapshot, count, model, progress)

    def keep_checks(self, proposed: Sequence[Check]) -> list[Check]:
        """Save checks, such as some of the proposed ones. Those stay labelled as generated."""
        snapshot = self._runtime.store.snapshot()
        sources = [
            id
            for check in proposed
            if check.generated
            for id in (*check.expected, check.asked_in)
            if id
        ]
        if not all(snapshot.get(id).text for id in sources):
            raise InputError("A memory of those checks has been erased since; propose them again.")
        return checks.save_checks(self._runtime.store, proposed)

    def diagnose(self, *, turns: int = 300, progress: OnProgress = ignore_progress) -> Diagnosis:
        """What is wrong in the latest `turns`, as many imported pairs and the store."""
        return diagnose(self._runtime, turns, progress)

    def remove_check(self, id: str) -> None:
        """Delete a saved check."""
        with self._runtime.store.transaction() as transaction:
            if (check := transaction.snapshot.note(Check, id)) is None:
                raise NotFoundError(f"No check has the id {id!r}.")
            transaction.add(Drop.of(check))

    def evaluate(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        checks: Sequence[Check] | None = None,
        sweep: bool | Mapping[str, Sequence[Any]] = False,
        progress: OnProgress = ignore_progress,
        so_far: Callable[[Evaluation], None] | None = None,
        **changes: Any,
    ) -> Evaluation:
        """Run the saved checks, or those in a `file`, or `checks`, under `changes` of settings.

        `sweep=True` also tries other temperatures, N, weights and routes, and recommends one; a
        mapping such as `{"n": [3, 5]}` tries those values instead, in every combination.
        `so_far` is called with the result over the first checks, after each of them.
        """
        runtime, snapshot = self._runtime, self._runtime.store.snapshot()
        if file:
            checks = [*(checks or ()), *self._read_checks(file)]
        return evaluate(
            snapshot,
            runtime.embedder,
            snapshot.settings.changed(**changes),
            self.checks() if checks is None else checks,
            now=runtime.clock(),
            sweep=sweep,
            so_far=so_far,
            progress=progress,
        )

    def usage(self, kind: Literal["pair", "summary"] = "pair") -> Usage:
        """The memories that real turns recall too often, and those that they never do."""
        if kind not in ("pair", "summary"):
            raise InputError(f"kind must be pair or summary, not {kind!r:.40}.")
        return usage(self._runtime.store.snapshot(), kind)

    def _read_checks(self, file: str | os.PathLike[str]) -> list[Check]:
        path = Path(file).expanduser()
        return checks.read_checks(self._runtime.store.snapshot(), path, path.name)
