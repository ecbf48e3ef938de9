"""The seam for parts of the score: how one describes itself, and how it is found."""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from pydantic import create_model

from recallscope.settings.fields import Group, setting
from recallscope.settings.recall import RecallSettings

GROUP = "recallscope.score_parts"
_BUILT_IN = "recallscope.recall.parts"


@dataclass(frozen=True, kw_only=True)
class ScorePart:
    """One part of the hybrid score. Its weight is the setting `<name>_weight`.

    `score` takes a `Scoring` and returns one number for each of its `items`. To replay exactly,
    it must depend on nothing else.
    """

    name: str
    label: str  # in charts and sentences
    score: Callable[[Any], Any]
    description: str = ""  # one line of help for its weight
    weight: float = 1.0  # by default
    highest: float = 10.0  # weight that may be set
    order: int = 100  # lower ones are scored first, and later ones see their sum
    scores_summaries: bool = False

    @property
    def setting(self) -> str:
        """The name of its weight."""
        return f"{self.name}_weight"


@dataclass(frozen=True, kw_only=True)
class FieldPart(ScorePart):
    """A part whose weight is a field of `RecallSettings`, which holds its default and its help."""

    field: str

    @property
    def setting(self) -> str:
        return self.field


def score_parts() -> dict[str, ScorePart]:
    """Every part that loads, by name, in the order of scoring."""
    return _load()[0]


def broken_parts() -> dict[str, str]:
    """Why each of the others does not load."""
    return _load()[1]


def label_of(name: str) -> str:
    """What a part is called on screen, even if it is no longer installed."""
    if part := score_parts().get(name):
        return part.label
    return "Relevance" if name == "rerank" else name.replace("_", " ").capitalize()


@cache
def part_weights() -> type[Group]:
    """The weights that parts bring with them, as a group of settings."""
    fields: dict[str, Any] = {
        part.setting: (float, _weight_of(part))
        for part in score_parts().values()
        if not isinstance(part, FieldPart)
    }
    return create_model("PartWeights", __base__=Group, __doc__="More parts of the score", **fields)


def _weight_of(part: ScorePart) -> Any:
    title = f"Weight of “{part.label}”"
    return setting(part.weight, title, part.description, low=0, high=part.highest, advanced=True)


@cache
def _load() -> tuple[dict[str, ScorePart], dict[str, str]]:
    modules = pkgutil.iter_modules(import_module(_BUILT_IN).__path__)
    parts: list[ScorePart] = [import_module(f"{_BUILT_IN}.{one.name}").part for one in modules]
    broken = {}
    for point in entry_points(group=GROUP):
        try:
            parts.append(_checked(point.load(), parts))
        except Exception as error:  # noqa: BLE001 - another package's fault must not stop chat
            broken[point.name] = f"{type(error).__name__}: {error!s:.200}"
    parts.sort(key=lambda part: (part.order, part.name))
    return {part.name: part for part in parts}, broken


def _checked(part: object, others: list[ScorePart]) -> ScorePart:
    if not isinstance(part, ScorePart) or not re.fullmatch(r"[a-z][a-z0-9_]*", part.name):
        raise TypeError("it is not a ScorePart with a name in lower case")
    if part.setting in RecallSettings.model_fields or any(o.name == part.name for o in others):
        raise ValueError(f"the name {part.name} is taken")
    if not 0 <= part.weight <= part.highest:
        raise ValueError(f"its weight must be from 0 to {part.highest:g}")
    return part
