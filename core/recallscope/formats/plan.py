"""Which of a file's memories a store lacks. Planning reads, and never writes."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np

from recallscope.chat.conversations import CLIENT_PREFIX
from recallscope.chat.incoming import IMAGE
from recallscope.formats.drafts import PairDraft, Skip, SummaryDraft
from recallscope.formats.history import History, Tally
from recallscope.formats.identity import digest, fingerprints, question_of
from recallscope.records.memory import Item, Pair, State, Summary
from recallscope.store.snapshot import KEPT, Snapshot

PRESENT = "already in the store"
_GONE = (State.FORGOTTEN, State.EXPIRED)
_REASONS = {
    State.FORGOTTEN: "forgotten in this store",
    State.PRUNED: "in this store's trash",
    State.EXPIRED: "pruned from this store",
    State.REPLACED: "replaced by a regenerated turn",
}
# A summary that was written over a memory in one of these states may say what no longer holds.
UNSOUND = (State.FORGOTTEN, State.REPLACED, State.WITHHELD)


@dataclass
class Plan:
    """The drafts to add, under the ids and conversations that they will have in the store."""

    history: History
    skips: Tally
    pairs: list[PairDraft] = field(default_factory=list)
    summaries: list[SummaryDraft] = field(default_factory=list)
    # Those whose summaries may be due, if only because an earlier import was interrupted.
    conversations: set[str] = field(default_factory=set)


def plan_import(snapshot: Snapshot, history: History, *, include_forgotten: bool = False) -> Plan:
    """What importing `history` would add to `snapshot`."""
    planner = _Planner(snapshot, Plan(history, deepcopy(history.skips)), include_forgotten)
    for draft in history.pairs:
        planner.add_pair(draft)
    for summary in sorted(history.summaries, key=lambda draft: draft.summary.kind != "summary"):
        planner.add_summary(summary)
    return planner.plan


class _Planner:
    def __init__(self, snapshot: Snapshot, plan: Plan, include_forgotten: bool) -> None:
        self._snapshot, self.plan, self._include_forgotten = snapshot, plan, include_forgotten
        self._known = dict(_known_fingerprints(snapshot, plan.history))
        self._erased = {
            question_of(p.fingerprint): p.id for p in snapshot.pairs.items(State.FORGOTTEN)
        }
        self._proxied = _proxied(snapshot)
        self._added: dict[str, Item] = {}
        self._ids: dict[str, str] = {}  # from the file's ids to the store's
        self._changed: set[str] = set()  # file ids of what the store has otherwise, or refused
        self._windows: set[tuple[str, ...]] = set()
        self._homes: dict[object, str] = {}
        self._own_summaries = {draft.summary.id for draft in plan.history.summaries}

    def add_pair(self, draft: PairDraft) -> None:
        pair = draft.pair
        twin = self._added.get(pair.id) if draft.exported else None
        if twin and twin.text != pair.text:  # a row of an export, copied to write another
            pair = replace(pair, id="", fingerprint=next(fingerprints([pair])))
            draft = replace(draft, exported=False)
        key = pair.fingerprint or pair.id  # a chat turn has no fingerprint
        new_id = pair.id if draft.exported else digest(key, length=16)
        old_id = self._known.get(key) or (new_id if self._has(new_id) else None)
        if not old_id and draft.thread and pair.time and pair.input:
            # An app's later export may have a forgotten question again, with another reply.
            old_id = None if self._include_forgotten else self._erased.get(question_of(key))
        if (
            not (old_id or draft.exported)
            and self._proxied
            and (ids := self._proxied.get(_gist(pair)))
        ):
            self._ids[pair.id] = ids.pop()
            self.plan.skips.add(Skip("pair", f"{PRESENT}, having come through the proxy"), "")
            return
        thread = draft.thread or pair.conversation
        if old_id and self._include_forgotten and self._is_gone(old_id):
            self._changed.add(pair.id)
            pair, new_id, old_id = replace(pair, fingerprint=key), digest(old_id, length=16), None
        self._ids[pair.id] = old_id or new_id
        if old_id:
            old = self._added.get(old_id) or self._snapshot.get(old_id)
            # A renamed file goes on in the conversation that it began.
            if old.conversation:
                self._homes[thread] = old.conversation
            if not draft.exported:
                self.plan.conversations.add(old.conversation)
            self._skip_known(draft.bare if draft.bare.text == old.text else pair, old)
            return
        home = self._homes.get(thread, pair.conversation)
        self._added[new_id] = pair = replace(pair, id=new_id, conversation=home)
        self._known[key] = new_id
        self.plan.pairs.append(replace(draft, pair=pair))
        self.plan.conversations.add(home)

    def add_summary(self, draft: SummaryDraft) -> None:
        summary = draft.summary
        sources = tuple(dict.fromkeys(self._ids.get(key, key) for key in summary.sources))
        new_id = summary.id if draft.exported else digest(summary.kind, *sources, length=16)
        self._ids[summary.id] = new_id
        self._own_summaries.add(new_id)
        if self._has(new_id):
            self._skip_known(summary, self._added.get(new_id) or self._snapshot.get(new_id))
        elif reason := self._objection(summary, sources, exported=draft.exported):
            self._changed.add(summary.id)
            self.plan.skips.add(Skip("summary", reason), "")
        else:
            self._added[new_id] = summary = self._placed(summary, new_id, sources)
            self._windows.add(sources)
            self.plan.summaries.append(replace(draft, summary=summary))

    def _objection(self, summary: Summary, sources: tuple[str, ...], *, exported: bool) -> str:
        """Why a summary cannot be taken over. Its sources then get one of the store's own."""
        snapshot = self._snapshot
        stored = [key for key in sources if key in snapshot]
        changed = self._changed.intersection((*summary.sources, *summary.saw_summaries))
        if changed or any(snapshot.state(key) in UNSOUND for key in stored):
            return "written over text that was since changed or forgotten"
        others = [parent for key in stored for parent in snapshot.parents(key)]
        if sources in self._windows or any(
            p.id not in self._own_summaries or p.sources == sources for p in others
        ):
            return "its sources already have a summary"
        below = "pair" if summary.kind == "summary" else "summary"
        found = [self._get(key) for key in sources if self._has(key)]
        # Only pairs are pruned, and only an export can lack them for that reason.
        whole = len(found) == len(sources) or (exported and below == "pair")
        if not whole or any(item.kind != below for item in found):
            return "its sources are not in the file"
        return ""

    def _placed(self, summary: Summary, new_id: str, sources: tuple[str, ...]) -> Summary:
        """The summary under its ids, with what a hand-written one leaves to its sources."""
        found = [self._get(key) for key in sources if self._has(key)]
        summary = replace(summary, id=new_id, sources=sources)
        if summary.kind == "summary" and found:
            summary = replace(summary, conversation=found[0].conversation)
        if found and not (summary.start or summary.time):
            start = found[0].start if isinstance(found[0], Summary) else found[0].time
            summary = replace(summary, start=start, time=found[-1].time)
        return summary

    def _skip_known(self, item: Item, old: Item) -> None:
        state = self._snapshot.state(old.id) if old.id in self._snapshot else State.LIVE
        differs = state != State.EXPIRED and old.text.split() != item.text.split()
        if differs:
            self._changed.add(item.id)
        reason = _REASONS.get(state, "edited in this store" if differs else PRESENT)
        self.plan.skips.add(Skip("pair" if isinstance(item, Pair) else "summary", reason), "")

    def _has(self, item_id: str) -> bool:
        return item_id in self._added or item_id in self._snapshot

    def _get(self, item_id: str) -> Item:
        return self._added.get(item_id) or self._snapshot.get(item_id)

    def _is_gone(self, item_id: str) -> bool:
        return item_id in self._snapshot and self._snapshot.state(item_id) in _GONE


def _known_fingerprints(snapshot: Snapshot, history: History) -> Iterator[tuple[str, str]]:
    """(fingerprint, id) of the pairs in any state. Of two with one fingerprint, the later wins."""
    level = snapshot.pairs
    # An export that was cut down to its text has no ids, but still holds the store's own turns.
    named = {d.pair.conversation for d in history.pairs if d.thread is None and not d.exported}
    kept = [pair for pair in level.items(*KEPT) if pair.conversation in named] if named else []
    yield from zip(fingerprints(kept), (pair.id for pair in kept), strict=True)
    for pair in level.take(np.flatnonzero(~level.in_state(State.SUPERSEDED)).tolist()):
        if pair.fingerprint:
            yield pair.fingerprint, pair.id


def _proxied(snapshot: Snapshot) -> dict[str, list[str]]:
    """The ids of the turns that clients of the proxy took, by what was said in them."""
    found: dict[str, list[str]] = {}
    for turn in snapshot.turns:
        if turn.conversation.startswith(CLIENT_PREFIX):
            first = snapshot.pairs.versions(turn.id)[0]  # the client knows of no later edit
            found.setdefault(_gist(first), []).append(turn.id)
    return found


def _gist(pair: Pair) -> str:
    """The proxy marks an image in the input, and joins a continued reply in its own way."""
    return digest("".join(pair.input.replace(IMAGE, "").split()), "".join(pair.reply.split()))
