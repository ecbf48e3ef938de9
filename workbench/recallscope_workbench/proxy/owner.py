"""Which user of the proxy a store belongs to: the one whose turns it holds, or else the first."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.chat.conversations import CLIENT_PREFIX, client_of
from recallscope.chat.recognise import client_prefix
from recallscope.forget.needle import MARK
from recallscope.records.proxy import ProxyState
from recallscope.records.trace import TurnRecord
from recallscope.store.snapshot import Snapshot
from recallscope_workbench.proxy.request import ClientRequest

_NOBODY = "nobody"  # no digest equals it
_RECOGNISED = re.compile(rf"{CLIENT_PREFIX}[0-9a-f]{{8}}-")
_TRACES_READ = 500
_log = logging.getLogger(__name__)


def proxy_state(memory: Memory, snapshot: Snapshot) -> ProxyState:
    """The stored one, or that of a store that was never served."""
    return snapshot.note(ProxyState, "proxy") or ProxyState(first_path=memory.path)


def save_state(memory: Memory, owner: str | None = None) -> None:
    """Record the store's path if it is served for the first time, and give it to `owner`."""
    with runtime_of(memory).store.transaction() as transaction:
        state = proxy_state(memory, transaction.snapshot)
        state = state if owner is None else replace(state, owner=_digest(owner))
        if state != transaction.snapshot.note(ProxyState, state.id):
            transaction.add(state)


def claim(memory: Memory, request: ClientRequest, system: str, *, needs_proof: bool) -> bool:
    """Whether the store is the sender's. One without an owner becomes theirs if it can be.

    With `needs_proof`, that takes an earlier turn of theirs in the store.
    """
    snapshot, sender = snapshot_of(memory), _digest(request.person)
    if proxy_state(memory, snapshot).owner is None:
        turns = [turn for turn in snapshot.every_turn if _RECOGNISED.match(turn.conversation)]
        if not _may_own(turns, request, system, needs_proof):
            return False
        owner = _NOBODY if _was_shared(memory, turns) else sender
        with runtime_of(memory).store.transaction() as transaction:
            if (state := proxy_state(memory, transaction.snapshot)).owner is None:
                transaction.add(replace(state, owner=owner))
                who = (
                    describe(request.person) if owner == sender else "no user, as several shared it"
                )
                _log.warning("The store %s now belongs to %s.", memory.path, who)
    return proxy_state(memory, snapshot_of(memory)).owner == sender


def has_client_turns(memory: Memory) -> bool:
    """Whether any turn came through the proxy."""
    return any(_RECOGNISED.match(turn.conversation) for turn in snapshot_of(memory).every_turn)


def describe(person: str) -> str:
    """A sender, for the terminal."""
    return f"the user {person!r:.100}" if person else "requests without a user id"


def _may_own(
    turns: Sequence[TurnRecord], request: ClientRequest, system: str, needs_proof: bool
) -> bool:
    """Whether the sender can be the user who took the store's earlier proxy turns.

    A conversation's id starts with a digest of its user, and of its chat id or system prompt. Turns
    keep the system prompt, so a user id can be tested against them. Chat ids are not kept.
    """
    if not turns:
        return not needs_proof
    openers = {client_of(turn.conversation): turn for turn in reversed(turns)}
    contexts = {"", system, request.chat, *(turn.persona for turn in turns)}

    def prefixes_of(user: str) -> set[str]:
        return openers.keys() & {client_prefix(f"{user}\n{context}") for context in contexts}

    unexplained = openers.keys() - prefixes_of("")
    if not prefixes_of(request.user):
        return bool(request.chat and unexplained) and not needs_proof
    # A forget may have erased the system prompt that would explain a conversation.
    prompts = (openers[prefix].persona for prefix in unexplained)
    has_named_user = any(prompt and MARK not in prompt for prompt in prompts)
    return bool(request.user or request.chat) or not has_named_user


def _was_shared(memory: Memory, turns: Sequence[TurnRecord]) -> bool:
    """Format 2 marked the trace of each turn that a second user took in a shared store."""
    latest = {client_of(turn.conversation): turn.id for turn in turns}
    traces = runtime_of(memory).store.traces(list(latest.values())[-_TRACES_READ:])
    return any(one.stage == "proxy" for trace in traces.values() for one in trace.fallbacks)


def _digest(person: str) -> str:
    return sha256(person.encode(errors="replace")).hexdigest()
