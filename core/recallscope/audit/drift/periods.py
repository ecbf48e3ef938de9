"""The stretches of history under one system prompt, or one model."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Literal

from recallscope.audit.drift.history import History


@dataclass(frozen=True, slots=True, kw_only=True)
class Period:
    """Pairs `start` to `end`, counted from 0 and without `end`, under one prompt or model."""

    kind: Literal["persona", "model"]
    name: str  # such as `persona 2`, or the model's
    value: str
    start: int
    end: int


def personas_by_place(history: History) -> dict[int, str]:
    """The system prompt of each pair that a turn recorded. Imported pairs have none."""
    places = history.places
    return {places[turn.id]: turn.persona for turn in history.snapshot.turns if turn.id in places}


def persona_names(history: History) -> dict[str, str]:
    """A name for each system prompt, in the order of first use. The present one is among them."""

    def number() -> dict[str, str]:
        used = [persona for _, persona in sorted(personas_by_place(history).items())]
        seen = [summary.persona for summary in history.summaries if summary.persona]
        every = dict.fromkeys([*used, *seen, history.snapshot.settings.persona])
        return {persona: f"persona {at}" for at, persona in enumerate(every, 1)}

    return history.snapshot.cached("drift.personas", number)


def periods(history: History) -> tuple[Period, ...]:
    """Those of the system prompts, then those of the models."""
    names = persona_names(history)
    models = ((at, pair.model) for at, pair in enumerate(history.pairs) if pair.model)
    return (
        *(
            Period(kind="persona", name=names[value], value=value, start=start, end=end)
            for value, start, end in _runs(sorted(personas_by_place(history).items()))
        ),
        *(
            Period(kind="model", name=value, value=value, start=start, end=end)
            for value, start, end in _runs(models)
        ),
    )


def _runs(values: Iterable[tuple[int, str]]) -> list[tuple[str, int, int]]:
    runs = [(value, list(run)) for value, run in groupby(values, itemgetter(1))]
    return [(value, run[0][0], run[-1][0] + 1) for value, run in runs]
