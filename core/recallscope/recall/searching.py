"""One input against one snapshot: what every stage of its recall works from."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar

from recallscope.models.embedder import Embedder
from recallscope.reading.read import reader_of
from recallscope.recall.match import Match
from recallscope.records.recall import Query, Reading
from recallscope.settings import Settings
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot

T = TypeVar("T")


class Searching:
    """Caches the work that does not depend on weights, so trying other settings is quick."""

    def __init__(
        self,
        snapshot: Snapshot,
        embedder: Embedder,
        reading: Reading,
        queries: Sequence[Query],
        now: datetime,
        abandoned: Sequence[str] = (),
    ) -> None:
        self.abandoned = frozenset(abandoned)  # the pairs of a turn or branch that is replaced
        self.snapshot, self.embedder, self.now = snapshot, embedder, now
        self.reading, self.queries = reading, tuple(queries)
        self.reader = reader_of(snapshot, embedder)
        self._cache: dict[object, Any] = {}

    def match(self, level: Level[Any], query: Query, settings: Settings) -> Match:
        """What a query finds in a level."""
        kind = self.reading.kind if query.kind == "input" else ""
        return self.once(
            (level, query.kind, query.text, settings.day_first),
            lambda: Match(level, query, self.now, kind, self.reader, day_first=settings.day_first),
        )

    def once(self, key: object, compute: Callable[[], T]) -> T:
        """A value that is worked out once for this input."""
        if key not in self._cache:
            self._cache[key] = compute()
        value: T = self._cache[key]
        return value
