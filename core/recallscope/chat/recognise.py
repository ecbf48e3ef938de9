"""Places a client's request in memory. A client resends its history, and names no conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from itertools import takewhile

import numpy as np
from rapidfuzz.distance import Indel

from recallscope.chat.conversations import CLIENT_PREFIX, client_of, typed_turns
from recallscope.context import slicer
from recallscope.models.reasoning import ReasoningFilter
from recallscope.records.memory import Conversation, Pair, State, instant, new_id
from recallscope.records.messages import Message
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot

_LOOK_BACK = 8  # turns of the history that are compared
_CANDIDATES = 64  # the most pairs with the same input that are compared
_OPENING_SECONDS = 1800  # within which an opening message may be a second try at another
_SIDE_BY_SIDE_SECONDS = 120
_EDITED = 0.75  # the least similarity at which a first message counts as an edit of the last one
_CURRENT = (State.LIVE, State.PRUNED)


@dataclass(frozen=True)
class Placement:
    """The conversation that a request continues, and what it corrects there."""

    conversation: str
    replaces: str = ""
    revives: str = ""  # the last stored pair of its history, which must not stay replaced
    abandons: tuple[str, ...] = ()  # pairs that it must not recall, though they stay in memory


@dataclass(frozen=True)
class _TurnText:
    """A turn of a client's history, or a stored pair, in the form that is compared."""

    input: str
    reply: str

    @classmethod
    def of(cls, input: str, reply: str) -> "_TurnText":
        return cls(input.strip(), "".join(ReasoningFilter(input).strip(reply).split()))

    def matches(self, pair: Pair) -> bool:
        return self.has_input_of(pair) and self.has_reply_of(pair)

    def has_input_of(self, pair: Pair) -> bool:
        """A client may have put a paragraph of its own after the input, for that turn only."""
        is_start = pair.input.strip().startswith(f"{self.input}\n\n")
        return is_start or _squeezed(self.input) == _squeezed(pair.input)

    def has_reply_of(self, pair: Pair) -> bool:
        """Clients trim a reply's last sentence, or put a name before it."""
        short, long = sorted((self.reply, _TurnText.of(pair.input, pair.reply).reply), key=len)
        return short == long or (len(short) > 12 and short in long)


def _with_input(pairs: Level[Pair], text: str) -> list[int]:
    """The latest rows whose input has the same first paragraph, the last first."""
    keys = pairs.column("input keys", lambda items: [_key(one.input) for one in items], np.int64)
    return [int(row) for row in np.flatnonzero(keys == _key(text))[::-1][:_CANDIDATES]]


def client_prefix(client: str) -> str:
    """How the ids of a client's conversations start."""
    return f"{CLIENT_PREFIX}{_digest(client)}-"


def recognise(
    snapshot: Snapshot,
    history: Sequence[Message],
    text: str,
    *,
    client: str,
    model: str,
    now: datetime,
    is_one_chat: bool = False,
) -> Placement:
    """Where the message `text` belongs. `client` is whatever tells one client from another.

    When in doubt it starts a conversation, since only a replacement can hide a memory. With
    `is_one_chat`, `client` names a single chat, so a second opening is another try at the first.
    """
    prefix, pairs = client_prefix(client), snapshot.pairs
    fresh = Placement(prefix + new_id())
    said = [_turn_text(turn) for turn in slicer.turns(history) if turn[0].role == "user"]
    said, typed = said[-2 * _LOOK_BACK :], typed_turns(snapshot)
    if not said and is_one_chat:
        earlier = _latest_conversation(snapshot, prefix)
        if len(own := pairs.items(conversation=earlier)) == 1 and own[0].id not in typed:
            return replace(fresh, replaces=own[0].id)
        return replace(fresh, abandons=_abandoned(snapshot, earlier, own))
    if not said:
        return _opening(snapshot, fresh, text, model, now)
    for gap in range(min(len(said), _LOOK_BACK)):
        known = said[: len(said) - gap]
        rows = _rows(pairs, known[-1], *_CURRENT, State.REPLACED)
        rows = [row for row in rows if pairs[row].conversation.startswith(CLIENT_PREFIX)]
        rows = rows or ([] if gap else _with_edited_reply(snapshot, known[-1], prefix))
        if ranked := [_ranked_placement(snapshot, row, known, gap, text, typed) for row in rows]:
            _, best = max(ranked, key=lambda one: one[0])
            abandons = best.abandons + _reworded(pairs, best, said[len(known) :])
            conversation = best.conversation or fresh.conversation
            return replace(best, conversation=conversation, abandons=abandons)
    return fresh


def answered_again(snapshot: Snapshot, placed: Placement, turn: Sequence[Message]) -> Placement:
    """The placement of a request to go on with the reply in `turn`, or to write it otherwise."""
    pairs, said = snapshot.pairs, _turn_text(turn)
    for row in _rows(pairs, said, *_CURRENT):
        conversation = pairs[row].conversation
        is_last = row == pairs.rows(*_CURRENT, conversation=conversation)[-1]
        if is_last and conversation.startswith(CLIENT_PREFIX):
            return Placement(conversation, replaces=pairs[row].id)
    return placed


def with_sources(
    snapshot: Snapshot, history: Sequence[Message], placement: Placement, turns: int
) -> tuple[Message, ...]:
    """The history's last `turns`, each marked with the id of the stored pair that it repeats."""
    pairs, used = snapshot.pairs, {placement.replaces}
    numbered = list(enumerate(slicer.turns(history)))
    marked: list[list[Message]] = []
    for number, turn in reversed(numbered[max(len(numbered) - turns, 0) :]):
        said = _turn_text(turn)
        found = pairs.take(_rows(pairs, said, *_CURRENT, State.REPLACED))
        found.sort(key=lambda pair: pair.conversation != placement.conversation)
        usable = (
            pair.id
            for pair in found
            if pair.id == placement.revives or snapshot.state(pair.id) in _CURRENT
        )
        unknown = f"sent-{number}-{_digest(said.input + said.reply)}"
        source = next((id for id in usable if id not in used), unknown)
        used.add(source)
        marked.append([replace(message, source=source) for message in turn])
    return tuple(message for turn in reversed(marked) for message in turn)


def _ranked_placement(
    snapshot: Snapshot, row: int, known: Sequence[_TurnText], gap: int, text: str, typed: set[str]
) -> tuple[tuple[int, ...], Placement]:
    """The placement if the history ends with `row` and `gap` unstored turns, and its sort key."""
    pairs = snapshot.pairs
    pair = pairs[row]
    rows = pairs.rows(*_CURRENT, conversation=pair.conversation)
    if typed:  # the client has never seen these
        rows = rows[[pair.id not in typed for pair in pairs.take(rows)]] if len(rows) else rows
    places = pairs.first[rows]
    before = pairs.take(rows[places < pairs.first[row]][-_LOOK_BACK:])
    after = rows[places > pairs.first[row]]
    compared = list(zip(reversed(known[:-1]), reversed(before), strict=False))
    agreeing = [said.matches(stored) for said, stored in compared]
    is_current = bool(pairs.state[row] != State.REPLACED)
    reworded = tuple(
        stored.id
        for said, stored in compared
        if said.has_reply_of(stored) and not said.has_input_of(stored)
    )
    placement = Placement(pair.conversation, revives=pair.id, abandons=reworded)
    if len(after) <= gap:
        return (sum(agreeing), 3 if is_current else 1), placement
    is_same_thread = agreeing[0] if agreeing else len(known) == 1
    if len(after) == gap + 1:
        last = pairs[after[-1]]
        regenerated = _TurnText.of(text, "").has_input_of(last)
        # An edit, or a swipe back to an earlier reply, needs the turn before it to agree too.
        if regenerated or (is_same_thread and not gap):
            rank = 2 if regenerated and is_current else 0
            return (sum(agreeing), rank, is_current), replace(placement, replaces=last.id)
    left = _abandoned(snapshot, pair.conversation, pairs.take(after)) if is_same_thread else ()
    return (sum(agreeing), -1), Placement("", abandons=left)  # a branch from further back


def _reworded(pairs: Level[Pair], placed: Placement, said: Sequence[_TurnText]) -> tuple[str, ...]:
    """The conversation's last pairs whose replies the history still has, under other inputs."""
    last = pairs.take(pairs.rows(conversation=placed.conversation)[-_LOOK_BACK:]) if said else []
    return tuple(
        pair.id
        for pair in last
        if any(one.has_reply_of(pair) and not one.has_input_of(pair) for one in said)
        and pair.id != placed.revives
    )


def _with_edited_reply(snapshot: Snapshot, said: _TurnText, prefix: str) -> list[int]:
    """The pair with that input among the last two of the client's latest conversation."""
    pairs = snapshot.pairs
    rows = pairs.rows(conversation=_latest_conversation(snapshot, prefix))[-2:].tolist()
    return [row for row in rows if said.has_input_of(pairs[row])]


def _opening(
    snapshot: Snapshot, fresh: Placement, text: str, model: str, now: datetime
) -> Placement:
    """A first message may open a chat, or be another try at the first message of the last one."""
    conversation = _latest_conversation(snapshot, client_of(fresh.conversation))
    pairs = snapshot.pairs.items(conversation=conversation)
    if not (pairs and pairs[-1].time) or not typed_turns(snapshot).isdisjoint(p.id for p in pairs):
        return fresh
    age, first = abs(instant(now) - instant(pairs[-1].time)), pairs[0]
    if age > _OPENING_SECONDS:
        return fresh
    if not _TurnText.of(text, "").has_input_of(first):
        old, new = first.input.split(), text.split()
        is_abandoned = Indel.normalized_similarity(old[:500], new[:500]) >= _EDITED
    elif (is_abandoned := len(pairs) == 1) and first.model != model and age < _SIDE_BY_SIDE_SECONDS:
        return replace(fresh, replaces=first.id)
    abandons = _abandoned(snapshot, conversation, pairs) if is_abandoned else ()
    return replace(fresh, abandons=abandons)


def _latest_conversation(snapshot: Snapshot, prefix: str) -> str:
    turns = reversed(snapshot.latest_turns(_CANDIDATES))
    return next((t.conversation for t in turns if t.conversation.startswith(prefix)), prefix)


def _abandoned(snapshot: Snapshot, conversation: str, pairs: Sequence[Pair]) -> tuple[str, ...]:
    """These pairs, and those that their conversation had itself left behind."""
    note = snapshot.note(Conversation, conversation)
    return (*(note.abandons if note else ()), *(pair.id for pair in pairs))


def _rows(pairs: Level[Pair], said: _TurnText, *states: State) -> list[int]:
    """The rows that say the same, newest first."""
    rows = _with_input(pairs, said.input)
    return [row for row in rows if pairs.state[row] in states and said.matches(pairs[row])]


def _turn_text(turn: Sequence[Message]) -> _TurnText:
    asked = turn[0].content if turn[0].role == "user" else ""
    replies = takewhile(lambda m: m.role == "assistant" and not m.tool_calls, reversed(turn))
    return _TurnText.of(asked, "".join(message.content for message in list(replies)[::-1]))


def _key(text: str) -> int:
    return hash(_squeezed(text.strip().partition("\n\n")[0]))


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]
