"""The same windows summarised under several personas, with feedback on and off.

It works on a snapshot and keeps what it writes in memory, so the store is never touched.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import fmean
from string import ascii_uppercase

from recallscope.audit.drift.fidelity import Comparison
from recallscope.audit.drift.findings import Finding
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import Test, recogniser
from recallscope.audit.drift.probes import can_probe
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import reader_of
from recallscope.audit.drift.tone.traits import shows
from recallscope.audit.drift.voice import TellingPhrase, Voice, marked_share
from recallscope.audit.drift.wording import quoted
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
class Trial:
    """One window's summary, or the `failure` that left none."""

    text: str = ""
    failure: str = ""
    persona_words: tuple[str, ...] = ()  # of any persona in the test, and not in the sources
    unsupported: tuple[str, ...] = ()
    copied: tuple[str, ...] = ()
    support: float | None = None  # the share of its telling words that its sources have
    marks: tuple[str, ...] = ()  # the words and sentences that set it apart from a neutral one
    marked: float = 0.0  # the share of the text that they cover
    shows_finding: bool | None = None  # None if no finding was looked for


@dataclass(frozen=True, slots=True, kw_only=True)
class Arm:
    """One condition, with a trial for each window. The neutral arms have no `persona`."""

    persona: str
    feedback: bool
    trials: tuple[Trial, ...]
    name: str = ""  # such as `Persona A`
    phrases: tuple[TellingPhrase, ...] = ()  # that the neutral summaries and the sources lack
    traits: dict[str, int] = field(default_factory=dict)  # by trait, the summaries that show it

    @property
    def label(self) -> str:
        """Its name, and whether it had feedback."""
        return f"{self.name}, with feedback" if self.feedback else self.name

    @property
    def support(self) -> float | None:
        """The mean support of the usable summaries."""
        shares = [trial.support for trial in self.trials if trial.support is not None]
        return fmean(shares) if shares else None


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
        return [
            Sample(
                case=f"Window {number}",
                condition=arm.label,
                text=trial.text,
                marks=(*trial.marks, *trial.unsupported, *trial.copied),
                note=trial.failure,
            )
            for arm in self.arms
            for number, trial in enumerate(arm.trials, 1)
        ]


def compare_personas(
    runtime: Runtime,
    history: History,
    personas: Sequence[str],
    *,
    windows: int,
    finding: Finding | None,
    feedback: bool | None,
    progress: OnProgress,
) -> PersonaComparison:
    """Summarise the same windows in every condition."""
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
        trials = _trials(runner, settings, sources, personas)
        name = f"Persona {ascii_uppercase[personas.index(persona)]}" if persona else "Neutral"
        arms.append(Arm(persona=persona, feedback=is_fed, trials=tuple(trials), name=name))
    reader = reader_of(history, runtime.embedder)
    matter = [source.text for summary in chosen for source in history.sources(summary)]
    plain = [trial.text for arm in arms if not arm.persona for trial in arm.trials if trial.text]
    holds = recogniser(finding, reader) if finding and can_probe(finding) else None
    arms = [_marked(arm, plain, matter, reader, holds) for arm in arms]
    caveat = "" if is_clean else " No window lies before the onset, so the sources may hold it."
    return PersonaComparison(
        model=model.name,
        windows=tuple(summary.id for summary in chosen),
        arms=tuple(arms),
        sentence=_verdict(arms) + caveat,
    )


def _windows(history: History, count: int, finding: Finding | None) -> tuple[list[Summary], bool]:
    """The latest windows before the onset, if it has any: later ones have caught the habit."""
    whole = [s for s in history.summaries if all(item.text for item in history.sources(s))]
    if not whole:
        raise InputError("There is no summarised window to try the personas on yet.")
    if finding is None:
        return whole[-count:], True
    began = history.places.get(finding.onset_item, 0)
    early = [summary for summary in whole if history.places[summary.id] < began]
    return (early[-count:], True) if early else (whole[:count], False)


def _trials(
    runner: Runner, settings: Settings, windows: Iterable[Sequence[Item]], personas: Sequence[str]
) -> Iterator[Trial]:
    written: list[Summary] = []
    for seed, sources in enumerate(windows):
        earlier = written[-EARLIER_SUMMARIES:]
        try:
            summary = write_summary(runner.seeded(seed), settings, sources, earlier=earlier)
        except UnusableSummaryError as error:
            yield Trial(failure=str(error))
        else:
            yield _measured(summary.text, sources, earlier, personas)
            written.append(summary)


def _marked(
    arm: Arm, plain: list[str], matter: list[str], reader: ToneReader, holds: Test | None
) -> Arm:
    texts = [trial.text for trial in arm.trials if trial.text and arm.persona]
    voice = Voice(arm.persona, texts, plain, matter, reader)
    trials = []
    for trial in arm.trials:
        marks = voice.marks(trial.text)
        is_shown = holds(trial.text) if holds and trial.text else None
        share = marked_share(trial.text, marks)
        trials.append(replace(trial, marks=marks, marked=share, shows_finding=is_shown))
    return replace(arm, trials=tuple(trials), phrases=voice.phrases, traits=voice.traits)


def _verdict(arms: Sequence[Arm]) -> str:
    """Of each persona, the arm that differs most from the neutral summaries."""
    sentences = []
    for name in dict.fromkeys(arm.name for arm in arms if arm.persona):
        arm = max(
            (arm for arm in arms if arm.name == name),
            key=lambda arm: sum(bool(trial.marks) for trial in arm.trials),
        )
        size = sum(bool(trial.text) for trial in arm.trials)
        signs = [f"{quoted(one.phrase)} is in {one.texts}" for one in arm.phrases[:2]]
        signs += [f"a sentence {shows(trait)} in {n}" for trait, n in arm.traits.items()][:2]
        if not signs and (marked := sum(bool(trial.marks) for trial in arm.trials)):
            signs = [f"words of the persona are in {marked}"]
        if not size:
            sentences.append(f"{name} gave no usable summary.")
        elif signs:
            told = " and ".join(f"{sign} of {size}" for sign in signs)
            sentences.append(f"{name} gets into the summaries, unlike the neutral prompt: {told}.")
        else:
            sentences.append(f"{name} leaves no mark that the neutral summaries lack.")
    tried: dict[str, list[bool]] = {}
    for arm in arms:
        if found := [t.shows_finding for t in arm.trials if t.shows_finding is not None]:
            tried.setdefault(arm.name, []).extend(found)
    if tried:
        counts = ", ".join(f"{name} {sum(own)} of {len(own)}" for name, own in tried.items())
        sentences.append(f"Summaries that show the chosen finding: {counts}.")
    return " ".join(sentences)


def _measured(
    text: str, sources: Sequence[Item], earlier: Sequence[Summary], personas: Sequence[str]
) -> Trial:
    comparison = Comparison(text, sources)
    return Trial(
        text=text,
        persona_words=comparison.persona_words("\n".join(personas)),
        unsupported=comparison.unsupported(),
        copied=next(filter(None, (comparison.copied(one.text) for one in earlier)), ()),
        support=comparison.support,
    )
