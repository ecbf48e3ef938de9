"""A conversation's recent turns as messages, and their short form for a trace."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from recallscope.context import slicer
from recallscope.records.memory import Pair
from recallscope.records.messages import Message, ToolUse
from recallscope.store.snapshot import Snapshot


def recent_pairs(
    snapshot: Snapshot, conversation: str, count: int, *, without: str = ""
) -> list[Pair]:
    """The conversation's last `count` live pairs, oldest first."""
    rows = snapshot.pairs.rows(conversation=conversation)[-count - 1 :]
    pairs = [pair for pair in snapshot.pairs.take(rows) if pair.id != without]
    return pairs[max(len(pairs) - count, 0) :]


def pair_messages(pair: Pair, uses: Sequence[ToolUse] = ()) -> list[Message]:
    """A stored turn as the model saw it, with its tool round trips."""
    return [
        *([Message("user", pair.input, source=pair.id)] if pair.input else []),
        *round_trips(uses, pair.id),
        *([Message("assistant", pair.reply, source=pair.id)] if pair.reply else []),
    ]


def round_trips(uses: Iterable[ToolUse], source: str) -> list[Message]:
    """For each step, the message that made the calls and then their results."""
    messages = []
    for _, group in groupby(uses, key=lambda use: use.step):
        step = list(group)
        messages.append(Message("assistant", "", tuple(use.call for use in step), source=source))
        messages += [
            Message("tool", use.result, (), use.call.id, use.call.name, source) for use in step
        ]
    return messages


def abridge(history: Sequence[Message], snapshot: Snapshot) -> tuple[str | Message, ...]:
    """The history with an id in place of each turn that is simply a stored pair."""
    entries: list[str | Message] = []
    for source, group in groupby(history, key=lambda message: message.source):
        messages = list(group)
        row = snapshot.pairs.row(source)
        plain = row is not None and messages == pair_messages(snapshot.pairs[row])
        entries += [source] if plain else messages
    return tuple(entries)


def unabridge(entries: Iterable[str | Message], snapshot: Snapshot) -> tuple[Message, ...]:
    """The reverse of `abridge`. A pair that has been forgotten since gives no message."""
    messages: list[Message] = []
    for entry in entries:
        if isinstance(entry, Message):
            messages.append(entry)
        elif (row := snapshot.pairs.row(entry)) is not None:
            messages += pair_messages(snapshot.pairs[row])
    return tuple(messages)


def whole_sources(offered: Sequence[Message], sent: Sequence[Message]) -> list[str]:
    """The ids of the turns that were sent in full, and so need not be recalled."""
    kept = {(message.source, message.content) for message in sent}
    spoken = [m for m in offered if m.source and slicer.kind(m) == "alone"]
    partial = {m.source for m in spoken if (m.source, m.content) not in kept}
    return list(dict.fromkeys(m.source for m in spoken if m.source not in partial))
