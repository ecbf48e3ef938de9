"""What a part of the score is given."""

from collections.abc import Callable, Sequence
from datetime import datetime

import numpy as np

from recallscope.recall.arrays import Mask, Scores, best_rows
from recallscope.recall.match import Match
from recallscope.recall.weakness import with_echoes
from recallscope.records.memory import Item
from recallscope.records.recall import Fallback, Query
from recallscope.settings import Settings

_ECHOES_SOUGHT = 100  # among the best rows


class Scoring:
    """One query against the pairs, or the summaries, as they stood when it was asked."""

    def __init__(
        self, match: Match, settings: Settings, queries: Sequence[Query], allowed: Mask
    ) -> None:
        # These attributes serve the built-in parts, and may change in any release.
        self.match, self.level, self.queries, self.allowed = match, match.level, queries, allowed
        self.parts: dict[str, Scores] = {}
        self.fallbacks: list[Fallback] = []
        self._settings = settings

    @property
    def query(self) -> Query:
        """The text that is searched with, and its vector."""
        return self.match.query

    @property
    def now(self) -> datetime:
        """When it was asked."""
        return self.match.now

    @property
    def settings(self) -> Settings:
        """The settings of this search."""
        return self._settings

    @property
    def items(self) -> list[Item]:
        """What is scored. Pruned items and old versions are among them, but are never drawn."""
        return self.level.take(range(self.level.size))

    @property
    def so_far(self) -> Scores:
        """For each item, the sum of the parts that were scored before this one."""
        return sum(self.parts.values(), np.zeros(self.level.size, np.float32))

    def each(self, name: str, value: Callable[[Item], float]) -> Scores:
        """`value(item)` for each item. It is worked out once, and kept under `name`."""
        return self.level.column(f"part {name}", lambda items: [value(item) for item in items])


def said_share(scoring: Scoring) -> Scores | float:
    """How much of each row's match is taken from the user's words alone."""
    if not scoring.level.long.any():
        return 0.0
    return scoring.level.long * np.float32(dict(scoring.settings)["said_weight"])


def match_weakness(match: Match) -> Scores:
    """Each row's weakness as evidence, with echoes sought among the rows that match best."""
    return match.once(_weakness_of_best)


def _weakness_of_best(match: Match) -> Scores:
    best = best_rows(
        match.meaning + 2 * (match.words + match.exact), match.level.live, _ECHOES_SOUGHT
    )
    return with_echoes(match.level, best)
