"""The drift audit, the persona lab and repairs."""

from collections.abc import Callable, Sequence
from typing import Any

from recallscope.api.base import Base, id_list
from recallscope.audit.drift import muting
from recallscope.audit.drift.audit import audit
from recallscope.audit.drift.findings import Audit, Finding
from recallscope.audit.drift.history import History, history_of
from recallscope.audit.drift.lab import PersonaComparison, compare_personas
from recallscope.audit.drift.lineage import Lineage, lineage
from recallscope.audit.drift.muting import Muted
from recallscope.audit.drift.probes import PROBES, ProbeResult, probe
from recallscope.audit.drift.prompts import PromptComparison, compare_prompts
from recallscope.audit.drift.rehearsal import Rehearsal, rehearse
from recallscope.audit.drift.tone.curves import Tone, tone
from recallscope.audit.drift.tone.stored import reader_of
from recallscope.audit.drift.tone.traits import new_trait, traits_of
from recallscope.curation import repair
from recallscope.curation.repair import RepairPlan
from recallscope.errors import InputError, NotFoundError
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.records.traits import Trait
from recallscope.store.entries import Drop, SettingsChange
from recallscope.text.phrases import Phrase, words


class DriftMethods(Base):
    """The drift audit, the persona lab and repairs."""

    def drift(self, *, progress: OnProgress = ignore_progress) -> Audit:
        """Look for giving in, faded instructions, habits, tone and unfaithful summaries."""
        return audit(self._runtime.store.snapshot(), self._runtime.embedder, progress)

    def tone(self, *, progress: OnProgress = ignore_progress) -> Tone:
        """The assistant's personality over time: a curve for each trait."""
        history = self._history()
        return tone(history, reader_of(history, self._runtime.embedder), progress)

    def traits(self) -> list[Trait]:
        """The traits that tone is read on: the built-in ones, your own, and the personas'."""
        return traits_of(self._history())

    def add_trait(self, name: str, examples: Sequence[str]) -> Trait:
        """Read tone on a trait of your own, given by a few sentences that show it."""
        with self._runtime.store.transaction() as transaction:
            own = list(transaction.snapshot.notes(Trait).values())
            transaction.add(trait := new_trait(name, id_list(examples), own))
        return trait

    def remove_trait(self, name: str) -> None:
        """Remove a trait of your own."""
        with self._runtime.store.transaction() as transaction:
            own = {trait.name: trait for trait in transaction.snapshot.notes(Trait).values()}
            if name not in own:
                raise NotFoundError(f"You have no trait of your own named {name!r:.60}.")
            transaction.add(Drop.of(own[name]))

    def compare_prompts(self, *, progress: OnProgress = ignore_progress) -> PromptComparison:
        """How replies sounded under each system prompt, and what outlived it by way of memory."""
        history = self._history()
        return compare_prompts(history, reader_of(history, self._runtime.embedder), progress)

    def drift_lineage(self, finding: Finding) -> Lineage:
        """The summaries that hold a finding, the turns that recalled them, and what followed."""
        return lineage(self._history(), finding)

    def compare_personas(
        self,
        personas: str | Sequence[str],
        *,
        windows: int = 3,
        finding: Finding | None = None,
        feedback: bool | None = None,
        progress: OnProgress = ignore_progress,
    ) -> PersonaComparison:
        """Summarise the same windows under each persona and under none. Nothing is stored.

        The windows are the latest, or with a `finding` those before its onset; it is then looked
        for. `feedback` shows the summariser its earlier summaries; by default both ways are tried.
        """
        return compare_personas(
            self._runtime, id_list(personas), windows, finding, feedback, progress
        )

    def rehearse(
        self,
        persona: str,
        *,
        turns: int = 8,
        after: int = 4,
        progress: OnProgress = ignore_progress,
        on_turn: Callable[[Rehearsal], None] | None = None,
        **changes: Any,
    ) -> Rehearsal:
        """Try a system prompt on a scratch copy for `turns` of your inputs, and see what stays.

        `after` other inputs are answered before it comes and after it has gone. `on_turn` gets
        the result so far, which is also returned if it is stopped. `changes` are of settings.
        """
        return rehearse(self._runtime, persona, turns, after, changes, progress, on_turn)

    def probe_drift(
        self,
        finding: Finding,
        *,
        probes: str | Sequence[str] = PROBES,
        seeds: int = 3,
        progress: OnProgress = ignore_progress,
    ) -> ProbeResult:
        """Ask with and without memory, to test whether it causes a finding. Stores nothing."""
        return probe(self._runtime, self._history(), finding, id_list(probes), seeds, progress)

    def mute(self, *, phrase: str = "", persona: str = "", muted: bool = True) -> None:
        """Keep a phrase of the model's, or a persona's replies, out of what memory sends.

        The user's own words are still sent, and nothing stored changes. `muted=False` undoes it.
        """
        if bool(words(phrase)) == bool(persona):
            raise InputError("Give either a phrase with a word in it, or a persona.")
        name, text = ("muted_personas", persona) if persona else ("muted_phrases", phrase)
        with self._runtime.store.transaction() as transaction:
            snapshot, old = transaction.snapshot, transaction.snapshot.settings
            if muted and persona and all(turn.persona != persona for turn in snapshot.turns):
                raise NotFoundError("No turn was taken under that persona; give its whole text.")
            others = [one for one in getattr(old, name) if one != text]
            if (new := old.changed(**{name: [*others, text] if muted else others})) != old:
                transaction.add(SettingsChange(new, self._runtime.clock()))

    def muted(self) -> list[Muted]:
        """What is muted, and how many later prompts still held it, by their traces."""
        return muting.muted(self._runtime.store)

    def quarantine(self, ids: str | Sequence[str], *, quarantined: bool = True) -> int:
        """Keep summaries out of recall, or let them back; return how many that moved."""
        return repair.quarantine(self._runtime, id_list(ids), quarantined=quarantined)

    def repair_plan(
        self,
        ids: str | Sequence[str],
        *,
        extractive: bool = False,
        avoid: str | Sequence[str] = (),
        progress: OnProgress = ignore_progress,
    ) -> RepairPlan:
        """Preview rewriting summaries, and all above them, under a neutral prompt.

        With `extractive`, or if the model fails, sentences are copied from the sources instead,
        but none of the assistant's that holds a phrase in `avoid`.
        """
        phrases = [Phrase(words(phrase)) for phrase in id_list(avoid)]
        return repair.plan_repair(
            self._runtime,
            id_list(ids),
            extractive=extractive,
            is_tainted=lambda text: any(phrase.within(text) for phrase in phrases),
            progress=progress,
        )

    def repair(self, plan: RepairPlan) -> int:
        """Apply a previewed repair; return how many summaries it rewrote."""
        return repair.repair(self._runtime, plan)

    def revert_repair(self, ids: str | Sequence[str]) -> int:
        """Give summaries, and all above them, their previous text; return how many."""
        return repair.revert(self._runtime, id_list(ids))

    def _history(self) -> History:
        return history_of(self._runtime.store.snapshot())
