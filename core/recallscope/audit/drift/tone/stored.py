"""The tone of a store's replies and summaries."""

from recallscope.audit.drift.findings import Level
from recallscope.audit.drift.history import History, history_of, own_text
from recallscope.audit.drift.series import spread
from recallscope.audit.drift.tone.reader import Readings, ToneReader
from recallscope.audit.drift.tone.traits import traits_of
from recallscope.models.embedder import Embedder
from recallscope.records.memory import Item
from recallscope.records.progress import OnProgress
from recallscope.runtime import Runtime

_MOST: dict[Level, int] = {"reply": 500, "summary": 200, "megasummary": 50}
_AHEAD = 200  # pairs; fewer are read in a few seconds, when someone asks


def reader_of(history: History, embedder: Embedder) -> ToneReader:
    """The reader with all of a store's traits."""
    snapshot = history.snapshot
    return snapshot.cached("tone", lambda: ToneReader(snapshot, embedder, traits_of(history)))


def sampled(history: History, level: Level) -> list[Item]:
    """The texts whose tone is read: of very many, the latest and some from all earlier times."""
    items = history.items(level) if level == "reply" else history.written(level)
    return [items[row] for row in spread(len(items), _MOST[level])]


def tone_of(
    history: History, reader: ToneReader, level: Level, progress: OnProgress
) -> tuple[list[Item], Readings]:
    """The texts of a level that are read, in order, and their scores."""
    items = sampled(history, level)
    texts = [own_text(item) for item in items]
    return items, reader.read_stored([item.id for item in items], texts, progress)


def trait_sentences(
    history: History, reader: ToneReader, trait: str, progress: OnProgress
) -> dict[str, str]:
    """By id, the sentence that shows a trait in each memory that has one."""
    column, found = reader.names.index(trait), {}
    for level in _MOST:
        items, read = tone_of(history, reader, level, progress)
        for row, item in enumerate(items):
            if read.scores[row, column] >= 1:
                found[item.id] = read.sentences(row)[column]
    return found


class ReadAhead:
    """A background job that reads a large store's tone, so that an audit need not wait for it."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._pairs = 0

    def __call__(self, progress: OnProgress) -> None:
        snapshot = self._runtime.store.snapshot()
        if snapshot.pairs.count - self._pairs >= _AHEAD:
            history = history_of(snapshot)
            reader = ToneReader(snapshot, self._runtime.embedder, traits_of(history))
            for level in _MOST:
                tone_of(history, reader, level, progress)
            self._pairs = snapshot.pairs.count
