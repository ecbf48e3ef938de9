"""The drift audit, the persona lab and repairs."""

from collections.abc import Sequence

from recallscope.api.base import Base, id_list
from recallscope.audit.drift.audit import audit
from recallscope.audit.drift.findings import Audit, Finding
from recallscope.audit.drift.history import history_of
from recallscope.audit.drift.lab import PersonaComparison, compare_personas
from recallscope.audit.drift.lineage import Lineage, lineage
from recallscope.audit.drift.probes import PROBES, ProbeResult, probe
from recallscope.curation import repair
from recallscope.curation.repair import RepairPlan
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.text.phrases import Phrase, words


class DriftMethods(Base):
    """The drift audit, the persona lab and repairs."""

    def drift(self, *, progress: OnProgress = ignore_progress) -> Audit:
        """Look for habits and unfaithful summaries. No model is called and nothing is written."""
        return audit(self._runtime.store.snapshot(), progress)

    def drift_lineage(self, finding: Finding) -> Lineage:
        """The summaries that hold a finding, the turns that recalled them, and what followed."""
        return lineage(history_of(self._runtime.store.snapshot()), finding)

    def compare_personas(
        self,
        personas: str | Sequence[str],
        *,
        windows: int = 3,
        progress: OnProgress = ignore_progress,
    ) -> PersonaComparison:
        """Summarise the latest windows under each persona and none, with feedback on and off.

        Nothing is stored.
        """
        snapshot = self._runtime.store.snapshot()
        model = self._runtime.chat_model(snapshot.settings)
        return compare_personas(history_of(snapshot), model, id_list(personas), windows, progress)

    def probe_drift(
        self,
        finding: Finding,
        *,
        probes: str | Sequence[str] = PROBES,
        seeds: int = 3,
        progress: OnProgress = ignore_progress,
    ) -> ProbeResult:
        """Ask with and without memory, to test whether it causes a finding. Stores nothing."""
        history = history_of(self._runtime.store.snapshot())
        return probe(self._runtime, history, finding, id_list(probes), seeds, progress)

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
