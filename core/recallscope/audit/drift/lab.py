"""The same windows summarised under several personas, with feedback on and off.

It works on a snapshot and keeps what it writes in memory, so the store is never touched.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from string import ascii_uppercase

from recallscope.audit.drift.findings import Finding
from recallscope.audit.drift.history import History, history_of
from recallscope.audit.drift.lineage import recogniser
from recallscope.audit.drift.probes import can_probe
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import reader_of
from recallscope.audit.drift.voice import Voice
from recallscope.audit.experiment import Runner, Sample
from recallscope.errors import InputError
from recallscope.profile.corrections import corrected
from recallscope.records.memory import Item, Summary
from recallscope.records.progress import OnProgress
from recallscope.runtime import Runtime
from recallscope.settings import Settings
from recallscope.tree.summarisers import EARLIER_SUMMARIES, UnusableSummaryError, write_summary

MOST_WINDOWS = 20
MOST_PERSONAS = 6


@dataclass(frozen=True, slots=True, kw_only=True)
class Arm:
    """One condition, with a summary of each window. The neutral arms have no `persona`."""

    name: str  # such as `Persona A`
    persona: str
    feedback: bool
    trials: tuple[Sample, ...]  # one that failed has no text, and a note that says why
    showing_finding: int = 0  # how many show the finding that was looked for


@dataclass(frozen=True, slots=True, kw_only=True)
class PersonaComparison:
    """What `model` wrote for the windows of the stored summaries `windows`."""

    model: str
    windows: tuple[str, ...]
    arms: tuple[Arm, ...]
    sentence: str = ""

    @property
    def samples(self) -> list[Sample]:
        """Every summary, by window and condition."""
        return [trial for arm in self.arms for trial in arm.trials]


def compare_personas(
    runtime: Runtime,
    personas: Sequence[str],
    windows: int,
    finding: Finding | None,
    feedback: bool | None,
    progress: OnProgress,
) -> PersonaComparison:
    """Summarise the same windows in every condition."""
    history = history_of(runtime.store.snapshot())
    if not 1 <= windows <= MOST_WINDOWS:
        raise InputError(f"windows must be from 1 to {MOST_WINDOWS}, not {windows}.")
    if not personas or not all(persona.strip() for persona in personas):
        raise InputError("Give at least one persona, and no empty one.")
    if len(personas := list(dict.fromkeys(personas))) > MOST_PERSONAS:
        raise InputError(f"Compare {MOST_PERSONAS} personas at most, not {len(personas):,}.")
    chosen, is_clean = _windows(history, windows, finding)
    model = runtime.chat_model(history.snapshot.settings)
    conditions = list(product([*personas, ""], (False, True) if feedback is None else (feedback,)))
    runner = Runner(model, "Summarising", len(conditions) * len(chosen), progress)
    sources = [[corrected(history.snapshot, one) for one in history.sources(s)] for s in chosen]
    arms = []
    for persona, is_fed in conditions:
        settings = history.snapshot.settings.changed(
            persona=persona, summariser_sees_persona=bool(persona), summariser_sees_summaries=is_fed
        )
        name = f"Persona {ascii_uppercase[personas.index(persona)]}" if persona else "Neutral"
        trials = _trials(runner, settings, sources, f"{name}, with feedback" if is_fed else name)
        arms.append(Arm(name=name, persona=persona, feedback=is_fed, trials=tuple(trials)))
    reader = reader_of(history, runtime.embedder)
    said = [source.text for summary in chosen for source in history.sources(summary)]
    arms, sentences = _compared_with_neutral(arms, said, reader)
    if finding and can_probe(finding):
        holds = recogniser(finding, reader)
        arms = [replace(arm, showing_finding=sum(map(holds, _texts(arm)))) for arm in arms]
        counts = (f"{a.trials[0].condition} {a.showing_finding} of {len(_texts(a))}" for a in arms)
        sentences.append(f"Summaries that show the chosen finding: {'; '.join(counts)}.")
    if not is_clean:
        sentences.append("No window lies before the onset, so the sources may hold it.")
    ids = tuple(summary.id for summary in chosen)
    return PersonaComparison(
        model=model.name, windows=ids, arms=tuple(arms), sentence=" ".join(sentences)
    )


def _windows(history: History, count: int, finding: Finding | None) -> tuple[list[Summary], bool]:
    """The latest windows before the onset, since the sources of later ones may hold the habit."""
    whole = [s for s in history.summaries if all(item.text for item in history.sources(s))]
    if not whole:
        raise InputError("There is no summarised window to try the personas on yet.")
    if finding is None:
        return whole[-count:], True
    began = history.places.get(finding.onset_item, 0)
    early = [summary for summary in whole if history.places[summary.id] < began]
    return (early[-count:], True) if early else (whole[:count], False)


def _trials(
    runner: Runner, settings: Settings, windows: Iterable[Sequence[Item]], condition: str
) -> Iterator[Sample]:
    written: list[Summary] = []
    for seed, sources in enumerate(windows):
        earlier, case = written[-EARLIER_SUMMARIES:], f"Window {seed + 1}"
        try:
            written.append(write_summary(runner.seeded(seed), settings, sources, earlier=earlier))
        except UnusableSummaryError as error:
            yield Sample(case=case, condition=condition, text="", note=str(error))
        else:
            yield Sample(case=case, condition=condition, text=written[-1].text)


def _texts(arm: Arm) -> list[str]:
    return [trial.text for trial in arm.trials if trial.text]


def _compared_with_neutral(
    arms: Sequence[Arm], sources: list[str], reader: ToneReader
) -> tuple[list[Arm], list[str]]:
    """The arms with each persona's voice marked, and a sentence about each persona."""
    neutral = [arm for arm in arms if not arm.persona]
    plain = [text for arm in neutral for text in _texts(arm)]
    marked, verdicts = [], defaultdict(list)
    for arm in (arm for arm in arms if arm.persona):
        voice = Voice(arm.persona, texts := _texts(arm), plain, sources, reader)
        trials = tuple(replace(trial, marks=voice.marks(trial.text)) for trial in arm.trials)
        marked.append(replace(arm, trials=trials))
        in_voice = sum(bool(trial.marks) for trial in trials)
        if not texts:
            verdict = "gave no usable summary"
        elif not in_voice:
            verdict = "leaves no mark that the neutral summaries lack"
        else:
            signs = voice.signs() or [("its wording", in_voice)]
            told = " and ".join(f"{sign} is in {count} of {len(texts)}" for sign, count in signs)
            verdict = f"gets into the summaries, unlike the neutral prompt: {told}"
        verdicts[arm.name].append((in_voice, f"{arm.name} {verdict}."))
    # Of a persona's two arms, the one with more marked summaries speaks for it.
    return [*marked, *neutral], [max(own)[1] for own in verdicts.values()]
