"""An agent taking back a fact that it stored. The entry's `withheld_by` is then its own pair."""

from dataclasses import replace

from recallscope.errors import InputError
from recallscope.profile.entries import profile_of
from recallscope.records.memory import FACTS, Pair
from recallscope.records.profile import Statement
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot


def withdraw(runtime: Runtime, id: str, agent: str, *, withdrawn: bool) -> None:
    """Withhold the fact, or release it."""
    with runtime.store.transaction() as transaction:
        entries = own_entries(transaction.snapshot, id, agent)
        transaction.add(*(replace(one, withheld_by=id if withdrawn else "") for one in entries))


def own_entries(snapshot: Snapshot, id: str, agent: str) -> list[Statement]:
    """The entries of a fact, if the agent stored it and the user has not decided on it."""
    pair = snapshot.get(id)
    if not (
        agent and isinstance(pair, Pair) and pair.conversation == FACTS.id and pair.model == agent
    ):
        raise InputError("An agent can only change a fact that it stored itself.")
    entries = profile_of(snapshot).by_source.get(id, [])
    if not entries:
        raise InputError("That fact made no entry of the profile, so only the user can remove it.")
    is_decided = any(one.status != "found" or one.withheld_by not in ("", id) for one in entries)
    if is_decided or id in snapshot.pinned:
        raise InputError("The user has decided on that fact, so only they can change it.")
    return list(entries)
