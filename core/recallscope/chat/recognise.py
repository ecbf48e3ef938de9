"""Places a client's request in memory. A client resends its history, and names no conversation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from threading import Lock

import numpy as np

from recallscope.chat.conversations import CLIENT_PREFIX, typed_turns
from recallscope.context import slicer
from recallscope.models.reasoning import ReasoningFilter
from recallscope.records.memory import Pair, State, instant, new_id
from recallscope.records.messages import Message
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot

_LOOK_BACK = 8  # turns of the history that are compared
_CANDIDATES = 64  # of the newest pairs with one input
_OPENING_SECONDS = 1800  # within which the same opening message counts as a regeneration
_STANDING = (State.LIVE, State.PRUNED)


@dataclass(frozen=True)
class Placement:
    """The conversation that a request continues, and what it corrects there."""

    conversation: str
    replaces: str = ""
    revives: str = ""  # the last stored pair of its history, which must not stay replaced


@dataclass(frozen=True)
class _Said:
    """A turn of a client's history, or a stored pair, in the form that is compared."""

    input: str
    reply: str

    @classmethod
    def of(cls, input: str, reply: str) -> "_Said":
        return cls(_squeezed(input), _squeezed(ReasoningFilter(input).strip(reply)))

    def matches(self, pair: Pair) -> bool:
        """Clients trim a reply's last sentence, or put a name before it."""
        other = _Said.of(pair.input, pair.reply)
        short, long = sorted((self.reply, other.reply), key=len)
        return self.input == other.input and (short == long or (len(short) > 15 and short in long))


@dataclass
class _Inputs:
    """Rows by the hash of their input. It grows with the store."""

    rows: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    size: int = 0
    lock: Lock = field(default_factory=Lock)

    def find(self, pairs: Level[Pair], text: str) -> list[int]:
        with self.lock:
            for row in range(self.size, pairs.size):
                self.rows[hash(_squeezed(pairs[row].input))].append(row)
            self.size = max(self.size, pairs.size)
            rows = self.rows.get(hash(text), [])[-_CANDIDATES:]
        return [row for row in reversed(rows) if row < pairs.size]


def place(
    snapshot: Snapshot, history: Sequence[Message], text: str, *, client: str, now: datetime
) -> Placement:
    """Where the message `text` belongs. `client` is whatever tells one client from another.

    When in doubt it starts a conversation, since only a replacement can hide a memory.
    """
    prefix = f"{CLIENT_PREFIX}{_digest(client)}-"
    fresh = Placement(prefix + new_id())
    said = [_said(turn) for turn in slicer.turns(history) if turn[0].role == "user"]
    said, typed = said[-2 * _LOOK_BACK :], typed_turns(snapshot)
    if not said:
        opening = _same_opening(snapshot.pairs, prefix, text, now)
        return fresh if opening in typed else replace(fresh, replaces=opening)
    for gap in range(min(len(said), _LOOK_BACK)):
        known = said[: len(said) - gap]
        readings = [
            _reading(snapshot.pairs, row, known, gap, text, typed)
            for row in _rows(snapshot.pairs, known[-1], *_STANDING, State.REPLACED)
            if snapshot.pairs[row].conversation.startswith(CLIENT_PREFIX)
        ]
        if readings:
            return max(readings, key=lambda reading: reading[0])[1] or fresh
    return fresh


def with_sources(
    snapshot: Snapshot, history: Sequence[Message], placement: Placement, turns: int
) -> tuple[Message, ...]:
    """The history's last `turns`, each marked with the id of the stored pair that it repeats."""
    pairs, used = snapshot.pairs, {placement.replaces}
    numbered = list(enumerate(slicer.turns(history)))
    marked: list[list[Message]] = []
    for number, turn in reversed(numbered[max(len(numbered) - turns, 0) :]):
        said = _said(turn)
        found = pairs.take(_rows(pairs, said, *_STANDING, State.REPLACED))
        found.sort(key=lambda pair: pair.conversation != placement.conversation)
        usable = (
            pair.id
            for pair in found
            if pair.id == placement.revives or snapshot.state(pair.id) in _STANDING
        )
        unknown = f"sent-{number}-{_digest(said.input + said.reply)}"
        source = next((id for id in usable if id not in used), unknown)
        used.add(source)
        marked.append([replace(message, source=source) for message in turn])
    return tuple(message for turn in reversed(marked) for message in turn)


def _reading(
    pairs: Level[Pair], row: int, known: Sequence[_Said], gap: int, text: str, typed: set[str]
) -> tuple[tuple[int, ...], Placement | None]:
    """How likely it is that the history reaches `row` and then `gap` turns that memory lacks."""
    pair = pairs[row]
    rows = pairs.rows(*_STANDING, conversation=pair.conversation)
    if typed:  # the client has never seen these
        rows = rows[[pair.id not in typed for pair in pairs.take(rows)]] if len(rows) else rows
    places = pairs.first[rows]
    before = pairs.take(rows[places < pairs.first[row]][-_LOOK_BACK:])
    after = rows[places > pairs.first[row]]
    compared = zip(reversed(known[:-1]), reversed(before), strict=False)
    agreeing = [said.matches(stored) for said, stored in compared]
    standing = bool(pairs.state[row] != State.REPLACED)
    placement = Placement(pair.conversation, revives=pair.id)
    if len(after) <= gap:
        return (sum(agreeing), 3 if standing else 1), placement
    if len(after) == gap + 1:
        last = pairs[after[-1]]
        regenerated = _squeezed(last.input) == _squeezed(text)
        # An edit, or a swipe back to an earlier reply, needs the turn before it to agree too.
        edited = not gap and (agreeing[0] if agreeing else len(known) == 1)
        if regenerated or edited:
            rank = 2 if regenerated and standing else 0
            return (sum(agreeing), rank, standing), replace(placement, replaces=last.id)
    return (sum(agreeing), -1), None  # a branch from further back


def _same_opening(pairs: Level[Pair], prefix: str, text: str, now: datetime) -> str:
    """The pair of a conversation that began with this message just now, and went no further."""
    for row in pairs.index("inputs", _Inputs).find(pairs, _squeezed(text)):
        pair = pairs[row]
        recent = pair.time and instant(now) - instant(pair.time) < _OPENING_SECONDS
        if pairs.live[row] and recent and pair.conversation.startswith(prefix):
            alone = np.count_nonzero(pairs.conversation == pairs.conversation[row]) == 1
            if alone and _squeezed(pair.input) == _squeezed(text):
                return pair.id
    return ""


def _rows(pairs: Level[Pair], said: _Said, *states: State) -> list[int]:
    """The rows that say the same, newest first."""
    rows = pairs.index("inputs", _Inputs).find(pairs, said.input)
    return [row for row in rows if pairs.state[row] in states and said.matches(pairs[row])]


def _said(turn: Sequence[Message]) -> _Said:
    asked = turn[0].content if turn[0].role == "user" else ""
    return _Said.of(asked, turn[-1].content if turn[-1].role == "assistant" else "")


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]
