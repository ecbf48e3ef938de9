"""What the stages work with: the store, the models and the clock."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from threading import Lock

from filelock import FileLock

from recallscope.models.chat import ChatModel
from recallscope.models.embedder import Embedder, shared_embedder
from recallscope.models.servers import Servers
from recallscope.records.memory import Item, Pair
from recallscope.records.sides import Side, sides_of, text_of
from recallscope.settings import Settings
from recallscope.settings.strategies import scorer_of
from recallscope.store.entries import Embedding, Put
from recallscope.store.locks import Locks
from recallscope.store.store import Store


class Gate:
    """Tells background work, in any process, that someone is waiting for the model."""

    def __init__(self, locks: Locks) -> None:
        self._locks = locks
        self._mutex = Lock()
        self._turns = 0
        self._held: FileLock | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold while a user waits; a background request is dropped meanwhile."""
        with self._mutex:
            self._held = self._held or self._locks.take("turn", 0.01)
            self._turns += 1
        try:
            yield
        finally:
            with self._mutex:
                self._turns -= 1
                if self._held and not self._turns:
                    self._held.release()
                    self._held = None

    def busy(self) -> bool:
        """Whether a turn is under way."""
        with self._mutex:
            lock = None if self._turns else self._locks.take("turn")
            if lock:
                lock.release()
            return lock is None


@dataclass(kw_only=True)
class Runtime:
    """One for each open `Memory`."""

    store: Store
    servers: Servers
    clock: Callable[[], datetime]
    own_embedder: Embedder | None = None  # given by the caller, in place of the store's by name
    own_model: ChatModel | str | None = None  # given by the caller, in place of the setting
    gate: Gate = field(init=False)

    def __post_init__(self) -> None:
        self.gate = Gate(self.store.locks)

    @property
    def embedder(self) -> Embedder:
        """The store's embedder, even after another process has re-embedded it."""
        name = self.store.known_embedder
        if self.own_embedder and self.own_embedder.name == name:
            return self.own_embedder
        return shared_embedder(name, self.servers.ollama)

    def chat_model(self, settings: Settings) -> ChatModel:
        """The model that answers and summarises under `settings`."""
        if isinstance(self.own_model, str):
            return self.servers.model(settings.changed(model=self.own_model))
        return self.own_model or self.servers.model(settings)

    def is_ready(self, settings: Settings) -> bool:
        """Whether that model can answer now. A server is given two seconds to say so."""
        if isinstance(self.own_model, str):
            return self.servers.status(settings.changed(model=self.own_model)).ready
        return self.own_model is not None or self.servers.status(settings).ready

    def embed(self, items: Sequence[Item]) -> list[Put]:
        """Entries that write `items` with their whole text's vectors. Not inside a transaction."""
        embedder = self.embedder
        vectors = embedder.passages([item.text for item in items])
        return [Put(item, rows, embedder.name) for item, rows in zip(items, vectors, strict=True)]

    def embed_pair(self, pair: Pair) -> list[Put | Embedding]:
        """Entries that write a pair with the vectors that the store's scorer reads."""
        sides = sides_of(pair, whole=scorer_of(self.store.snapshot().settings).reads_whole_pairs)
        if sides == (Side.WHOLE,):
            return [*self.embed([pair])]
        return [Put(pair), *embed_sides(self.embedder, [(pair, side) for side in sides])]


def embed_sides(embedder: Embedder, wanted: Sequence[tuple[Pair, Side]]) -> list[Embedding]:
    """Entries that give stored pairs the vectors of these sides."""
    vectors = embedder.passages([text_of(pair, side) for pair, side in wanted])
    return [
        Embedding(pair.id, side, rows, embedder.name)
        for (pair, side), rows in zip(wanted, vectors, strict=True)
    ]
