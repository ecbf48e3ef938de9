"""Explaining and tuning recall. Only saving or removing a check writes to the store."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from recallscope.api.browse import BrowseMethods
from recallscope.audit import checks
from recallscope.audit.chances import Chances, chances, pool_of
from recallscope.audit.evaluation import Evaluation, evaluate
from recallscope.audit.influence import Influence, influence
from recallscope.audit.replay import Replay, replay
from recallscope.audit.scene import past_scene, typed_scene
from recallscope.audit.usage import Usage, usage
from recallscope.audit.why_not import WhyNot, why_not_fact, why_not_memory
from recallscope.errors import InputError, NotFoundError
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
            scene = past_scene(runtime, self.trace(turn))
            check_request(scene.question, seed)
            settings = scene.settings.changed(**changes)
        else:
            check_request(question, seed)
            settings = today.settings.changed(**changes)
            scene = typed_scene(today, runtime.embedder, settings, question, now=runtime.clock())
        as_it_was = settings == scene.settings and seed is None
        outcome = scene.as_it_was() if as_it_was else scene.run(settings, seed)
        if fact is not None:
            return why_not_fact(scene, outcome, today, fact)
        return why_not_memory(scene, outcome, today, str(memory))

    def replay(self, turn: str | None = None, *, seed: int | None = None, **changes: Any) -> Replay:
        """Run a turn, the latest by default, against memory as it stood, with no model call.

        `changes` are settings to try in place of the turn's own, and `seed` another draw.
        """
        scene = past_scene(self._runtime, self.trace(turn))
        check_request(scene.question, seed)
        return replay(scene, scene.settings.changed(**changes), seed)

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
        return chances(pool, settings)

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
        scene = past_scene(runtime, self.trace(turn))
        model = runtime.chat_model(runtime.store.snapshot().settings)
        with runtime.gate.turn():
            return influence(scene, model, memory, seeds=seeds, progress=progress)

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
        sweep: bool | Mapping[str, Sequence[Any]] = False,
        progress: OnProgress = ignore_progress,
        **changes: Any,
    ) -> Evaluation:
        """Run the saved checks, or those in a `file`, under the settings with `changes`.

        `sweep=True` also tries other temperatures, N, weights and routes, and recommends one; a
        mapping such as `{"n": [3, 5]}` tries those values instead, in every combination.
        """
        runtime, snapshot = self._runtime, self._runtime.store.snapshot()
        return evaluate(
            snapshot,
            runtime.embedder,
            snapshot.settings.changed(**changes),
            self.checks() if file is None else self._read_checks(file),
            now=runtime.clock(),
            sweep=sweep,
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
