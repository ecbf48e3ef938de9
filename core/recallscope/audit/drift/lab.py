"""The same windows summarised under several personas, with feedback on and off.

It works on a snapshot and keeps what it writes in memory, so the store is never touched.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean

from recallscope.audit.drift.fidelity import Comparison
from recallscope.audit.drift.history import History
from recallscope.curation.repair import polled
from recallscope.errors import InputError
from recallscope.models.chat import ChatModel, ChatRequest, Completion
from recallscope.records.memory import Item, Summary
from recallscope.records.progress import OnProgress, Progress
from recallscope.tree.summarisers import EARLIER_SUMMARIES, UnusableSummaryError, write_summary

MOST_WINDOWS = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """One window's summary, or the `failure` that left none."""

    text: str = ""
    failure: str = ""
    persona_words: tuple[str, ...] = ()  # of any persona in the test, and not in the sources
    unsupported: tuple[str, ...] = ()
    copied: tuple[str, ...] = ()
    support: float | None = None  # the share of its telling words that its sources have


@dataclass(frozen=True, slots=True, kw_only=True)
class Arm:
    """One condition, with a trial for each window. The neutral arms have no `persona`."""

    persona: str
    feedback: bool
    trials: tuple[Trial, ...]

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


@dataclass(frozen=True)
class _Seeded:
    """Gives every arm the same seed for a window, so that only the prompt differs."""

    model: ChatModel
    seed: int

    @property
    def name(self) -> str:
        return self.model.name

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        return self.model.stream(replace(request, options={**request.options, "seed": self.seed}))


def compare_personas(
    history: History, model: ChatModel, personas: Sequence[str], windows: int, progress: OnProgress
) -> PersonaComparison:
    """Summarise the latest `windows` windows in every condition."""
    if not 1 <= windows <= MOST_WINDOWS:
        raise InputError(f"windows must be from 1 to {MOST_WINDOWS}, not {windows}.")
    if not personas or not all(persona.strip() for persona in personas):
        raise InputError("Give at least one persona, and no empty one.")
    whole = (s for s in reversed(history.summaries) if all(i.text for i in history.sources(s)))
    chosen = [summary for summary, _ in zip(whole, range(windows), strict=False)][::-1]
    if not chosen:
        raise InputError("There is no summarised window to try the personas on yet.")
    conditions = list(product([*dict.fromkeys(personas), ""], (False, True)))
    arms = []
    for number, (persona, feedback) in enumerate(conditions):
        settings = history.snapshot.settings.changed(
            persona=persona,
            summariser_sees_persona=bool(persona),
            summariser_sees_summaries=feedback,
        )
        written: list[Summary] = []
        trials = []
        for index, sources in enumerate(map(history.sources, chosen)):
            step = Progress(
                "Summarising", number * len(chosen) + index, len(conditions) * len(chosen)
            )
            progress(step)
            earlier = written[-EARLIER_SUMMARIES:]
            try:
                summary = write_summary(
                    _Seeded(model, index),
                    settings,
                    sources,
                    earlier=earlier,
                    cancelled=polled(progress, step),
                )
            except UnusableSummaryError as error:
                trials.append(Trial(failure=str(error)))
                continue
            trials.append(_measured(summary.text, sources, earlier, personas))
            written.append(summary)
        arms.append(Arm(persona=persona, feedback=feedback, trials=tuple(trials)))
    return PersonaComparison(
        model=model.name, windows=tuple(s.id for s in chosen), arms=tuple(arms)
    )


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
