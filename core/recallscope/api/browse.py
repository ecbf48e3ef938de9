"""Reading what is stored."""

from recallscope.api.base import Base
from recallscope.errors import NotFoundError
from recallscope.records.memory import Conversation, Item, Pair, Summary
from recallscope.records.trace import Trace, TurnRecord
from recallscope.tree.titles import titled


class BrowseMethods(Base):
    """Reading what is stored."""

    @property
    def path(self) -> str:
        """The store's folder or URI."""
        return self._runtime.store.location.uri

    @property
    def embedder(self) -> str:
        """The name of the model that made the store's vectors."""
        return self._runtime.store.snapshot().header.embedder

    def pairs(self, *, conversation: str | None = None) -> list[Pair]:
        """The live pairs, in the order they arrived."""
        return self._runtime.store.snapshot().pairs.items(conversation=conversation)

    def summaries(self) -> list[Summary]:
        """The live summaries, in the order they were written. Each has a `title`."""
        snapshot = self._runtime.store.snapshot()
        return [titled(snapshot, one) for one in snapshot.summaries.items()]

    def megasummaries(self) -> list[Summary]:
        """The live megasummaries, in the order they were written."""
        snapshot = self._runtime.store.snapshot()
        return [titled(snapshot, one) for one in snapshot.megasummaries.items()]

    def conversations(self) -> list[Conversation]:
        """Every conversation, oldest first."""
        return list(self._runtime.store.snapshot().notes(Conversation).values())

    def get(self, id: str) -> Item:
        """A pair, summary or megasummary. A forgotten one has no text."""
        snapshot = self._runtime.store.snapshot()
        return titled(snapshot, snapshot.get(id))

    def turns(self) -> list[TurnRecord]:
        """Every chat turn, oldest first. A turn's id is that of its pair and of its trace."""
        return list(self._runtime.store.snapshot().turns)

    def trace(self, turn: str | None = None) -> Trace:
        """The trace of a turn; of the latest by default."""
        if turn is None:
            if not (turns := self._runtime.store.snapshot().turns):
                raise NotFoundError("This store has no chat turn yet, so it has no trace.")
            turn = turns[-1].id
        return self._runtime.store.trace(turn)

    def retrievals(self) -> dict[str, int]:
        """By id, how often chat turns recalled each memory. Those never recalled are absent."""
        return dict(self._runtime.store.snapshot().retrievals)

    def mentions(self) -> dict[str, int]:
        """By id, how often chat turns mentioned each pair in brief. These are not retrievals."""
        return dict(self._runtime.store.snapshot().mentions)
