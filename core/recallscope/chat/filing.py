"""Places a turn in its conversation at commit time, when other turns may have got there first."""

from dataclasses import replace

from recallscope.chat.conversations import CLIENT_PREFIX, client_of, typed_turns
from recallscope.chat.question import Question
from recallscope.context.history import recent_pairs
from recallscope.records.memory import Conversation, Pair, State, new_id
from recallscope.store.entries import Drop, Entry, Move
from recallscope.store.snapshot import Snapshot
from recallscope.store.titles import title_from
from recallscope.tree.lineage import withhold_above


def placed_at_commit(snapshot: Snapshot, question: Question) -> Question:
    """The question, with its conversation and the turn that it replaces brought up to date."""
    latest = _last(snapshot, question.conversation)
    overtaken = latest and _arrival(snapshot, latest) > question.position
    if latest and overtaken and latest.input == question.text:
        # Another regeneration came first, or a client asked for two answers side by side.
        is_protected = question.client.history is not None and latest.id in typed_turns(snapshot)
        if (question.replaces or question.client.is_recognised) and not is_protected:
            return replace(question, replaces=latest.id)
    if not question.client.is_recognised:
        return question
    if not (latest or question.replaces) and (twin := _concurrent_opening(snapshot, question)):
        return replace(question, replaces=twin)
    if overtaken:  # two chats had identical histories, and have now diverged
        client = replace(question.client, revives="")
        return replace(question, conversation=CLIENT_PREFIX + new_id(), replaces="", client=client)
    if question.replaces:
        ending = _last(snapshot, snapshot.get(question.replaces).conversation)
        if not (ending and ending.id == question.replaces):
            return replace(question, replaces="")
    return question


def conversation_changes(snapshot: Snapshot, question: Question) -> list[Entry]:
    """The entries that a placed question adds besides its own pair."""
    entries: list[Entry] = []
    if question.client.revives and snapshot.state(question.client.revives) == State.REPLACED:
        entries.append(Move((question.client.revives,), State.LIVE))
    old = snapshot.note(Conversation, question.conversation)
    title = old.title if old else ""
    if question.replaces and snapshot.state(question.replaces) in (State.LIVE, State.PRUNED):
        ids = (question.replaces,)
        entries += [Move(ids, State.REPLACED), *withhold_above(snapshot, ids)]
        pair = snapshot.pairs.versions(question.replaces)[-1]
        former = snapshot.note(Conversation, pair.conversation)
        if former and len(snapshot.pairs.rows(conversation=former.id)) <= 1:
            # A client's regenerated opening moves to a new conversation.
            entries += [Drop.of(former)] if former != old else []
            title = "" if title == title_from(pair.input, snapshot.passwords) else title
    abandons = tuple(dict.fromkeys((*(old.abandons if old else ()), *question.client.abandons)))
    title = title or title_from(question.text, snapshot.passwords)
    new = Conversation(id=question.conversation, title=title, abandons=abandons)
    return entries if new == old else [*entries, new]


def _concurrent_opening(snapshot: Snapshot, question: Question) -> str:
    """The id of an identical first message sent meanwhile, as for two answers side by side."""
    turn = snapshot.last_turn
    if not (turn and turn.conversation.startswith(client_of(question.conversation))):
        return ""
    pairs = recent_pairs(snapshot, turn.conversation, 2)
    is_twin = len(pairs) == 1 and pairs[0].input == question.text
    return pairs[0].id if is_twin and _arrival(snapshot, pairs[0]) > question.position else ""


def _last(snapshot: Snapshot, conversation: str) -> Pair | None:
    return next(iter(recent_pairs(snapshot, conversation, 1)), None)


def _arrival(snapshot: Snapshot, pair: Pair) -> int:
    level, row = snapshot.locate(pair.id)
    return int(level.log_position[level.first[row]])
