"""One recall outside a turn: read, queries, score, judge and draw."""

from collections.abc import Collection, Sequence
from datetime import datetime

from recallscope.models.embedder import Embedder
from recallscope.reading.read import reader_of
from recallscope.recall.draw import draw
from recallscope.recall.judge import judge
from recallscope.recall.queries import make_queries
from recallscope.recall.score import score
from recallscope.recall.searching import Searching
from recallscope.records.memory import Pair
from recallscope.records.recall import Search
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot


def search(
    snapshot: Snapshot,
    embedder: Embedder,
    settings: Settings,
    *,
    text: str,
    now: datetime,
    seed: int,
    last_pair: Pair | None = None,
    expansion: Sequence[str] = (),
    excluded: Collection[str] = (),
) -> Search:
    """Recall for an input. `excluded` are the ids of what is already in the prompt."""
    reading = reader_of(snapshot, embedder).read(text)
    queries = make_queries(snapshot, embedder, settings, text, reading, last_pair, expansion)
    scored = score(Searching(snapshot, embedder, reading, queries, now), settings, excluded)
    return draw(judge(scored, settings), settings, seed)
