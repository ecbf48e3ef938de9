"""The seam for scorers, judges and packers. Each is one file, named by a setting."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

_PACKAGES = {"scorer": "recall.scorers", "judge": "recall.judges", "packer": "context.packers"}


@dataclass(frozen=True, kw_only=True)
class Scorer:
    """A way to score memories, with the judge and the packer that go with it by default."""

    # Given a level, the queries, a `Searching` and a mask of the rows allowed, it returns the
    # parts of each row's score, the total for each query alone, and any fallbacks.
    score: Callable[..., Any]
    judge: str
    packer: str
    weights: Callable[[], list[str]] = list  # the settings that weigh its parts, for sweeps
    reads_whole_pairs: bool = False  # so a long reply is embedded to its end


def _names(kind: str) -> tuple[str, ...]:
    folder = Path(__file__).parents[1].joinpath(*_PACKAGES[kind].split("."))
    return tuple(module.name for module in pkgutil.iter_modules([str(folder)]))


if TYPE_CHECKING:
    ScorerName: TypeAlias = str
    JudgeName: TypeAlias = str
    PackerName: TypeAlias = str
else:
    ScorerName = Literal[tuple(sorted(_names("scorer"), key=lambda name: name != "hybrid"))]
    JudgeName = Literal[("auto", *_names("judge"))]
    PackerName = Literal[("auto", *_names("packer"))]


def scorer_of(settings: Any) -> Scorer:
    """The scorer that the settings name."""
    scorer: Scorer = _module("scorer", settings.scorer).scorer
    return scorer


def judge_of(settings: Any) -> Any:
    """The function `judge` that the settings name, or else their scorer's."""
    name = scorer_of(settings).judge if settings.judge == "auto" else settings.judge
    return _module("judge", name).judge


def packer_of(settings: Any) -> Any:
    """The function `pack` that the settings name, or else their scorer's."""
    name = scorer_of(settings).packer if settings.packer == "auto" else settings.packer
    return _module("packer", name).pack


def declines(settings: Any) -> bool:
    """Whether a turn may recall nothing because nothing is relevant."""
    return bool(settings.skip_unneeded) and judge_of(settings) is not _module("judge", "none").judge


def _module(kind: str, name: str) -> Any:
    return import_module(f"recallscope.{_PACKAGES[kind]}.{name}")
