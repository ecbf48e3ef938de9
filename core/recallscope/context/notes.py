"""Excerpts as the model reads them: in time order, under one heading for each day of a chat."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

from recallscope.context.excerpts import Excerpt
from recallscope.context.recalled import heading
from recallscope.records.memory import Item, Pair, instant


@dataclass(frozen=True)
class Note:
    """What is sent of one memory. A summary's text is its `said`."""

    item: Item
    arrival: int
    said: Excerpt
    reply: Excerpt

    @property
    def is_whole(self) -> bool:
        return self.said.whole and self.reply.whole


def heading_key(item: Item) -> object:
    """Equal for pairs that can stand under one heading."""
    return (
        (item.conversation, item.time and item.time.date()) if isinstance(item, Pair) else item.id
    )


def lay_out(notes: Iterable[Note]) -> str:
    """The recalled text."""
    lines: list[str] = []
    under: object = None
    for note in _in_order(notes):
        if (key := heading_key(note.item)) != under:
            lines += ["", heading(note.item)]
            under = key
        if isinstance(note.item, Pair):
            sides = (("User", note.said.text), ("Assistant", note.reply.text))
            lines += [f"{speaker}: {text}" for speaker, text in sides if text]
        else:
            lines.append(note.said.text)
    return "\n".join(lines[1:])


def _in_order(notes: Iterable[Note]) -> list[Note]:
    """Summaries first. Within a conversation arrival decides, since a clock can jump back."""
    latest: dict[object, float] = {}
    keys = {}
    for note in (notes := sorted(notes, key=lambda note: note.arrival)):
        item = note.item
        thread = item.conversation if isinstance(item, Pair) else (item.id,)
        latest[thread] = max(latest.get(thread, -inf), instant(item.time) if item.time else -inf)
        keys[item.id] = (isinstance(item, Pair), latest[thread], note.arrival)
    return sorted(notes, key=lambda note: keys[note.item.id])
