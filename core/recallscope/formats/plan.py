"""Which of a file's memories a store lacks. Planning reads, and never writes."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace

from recallscope.chat.conversations import CLIENT_PREFIX
from recallscope.chat.incoming import IMAGE
from recallscope.forget.needle import MARK
from recallscope.formats.drafts import PairDraft, Skip, SummaryDraft
from recallscope.formats.history import History, Tally
from recallscope.formats.matching import Match, Matcher
from recallscope.formats.places import Moment, Slot, find_places
from recallscope.records.fingerprints import digest, fingerprint_of
from recallscope.records.memory import Item, Pair, State, Summary, instant, new_id
from recallscope.store.snapshot import KEPT, Snapshot

PRESENT = "already in the store"
MAYBE_FORGOTTEN = "in the place of a pair that was forgotten in this store"
_GONE = (State.FORGOTTEN, State.EXPIRED)
_REASONS = {
    State.FORGOTTEN: "forgotten in this store",
    State.PRUNED: "in this store's trash",
    State.EXPIRED: "pruned from this store",
    State.REPLACED: "replaced by a regenerated turn",
}
# A summary that was written over a memory in one of these states may say what no longer holds.
OUTDATED = (State.FORGOTTEN, State.REPLACED, State.WITHHELD)


@dataclass
class Plan:
    """The drafts to add, under the ids and conversations that they will have in the store."""

    history: History
    skips: Tally
    pairs: list[PairDraft] = field(default_factory=list)
    summaries: list[SummaryDraft] = field(default_factory=list)
    # Conversations that may need summaries, including those of an interrupted earlier import.
    conversations: set[str] = field(default_factory=set)


def plan_import(
    snapshot: Snapshot,
    history: History,
    *,
    include_forgotten: bool = False,
    coming: Sequence[Pair] = (),
) -> Plan:
    """What importing `history` would add to `snapshot`, once that also has the `coming` pairs."""
    planner = _Planner(snapshot, Plan(history, deepcopy(history.skips)), include_forgotten, coming)
    planner.add_pairs()
    for summary in sorted(history.summaries, key=lambda draft: draft.summary.kind != "summary"):
        planner.add_summary(summary)
    return planner.plan


class _Planner:
    def __init__(
        self, snapshot: Snapshot, plan: Plan, include_forgotten: bool, coming: Sequence[Pair]
    ) -> None:
        self._snapshot, self.plan, self._include_forgotten = snapshot, plan, include_forgotten
        self._coming = {pair.id: pair for pair in coming}
        self._proxied = _proxied(snapshot)
        self._added: dict[str, Item] = {**self._coming}
        self._ids: dict[str, str] = {}  # from the file's ids to the store's
        self._changed: set[str] = set()  # file ids of what was skipped, or differs in the store
        self._windows: set[tuple[str, ...]] = set()
        self._own_summaries = {draft.summary.id for draft in plan.history.summaries}

    def add_pairs(self) -> None:
        drafts = self.plan.history.pairs
        matcher = Matcher(self._snapshot, drafts, revive=self._include_forgotten)
        matcher.add(self._coming.values())
        new: dict[int, Pair] = {}
        for match in matcher.matches(drafts):
            self._find_proxied(match)
            self._find_pruned(match)
            own = {
                id(draft): pair
                for at, draft in enumerate(match.drafts)
                if (pair := self._new(match, at))
            }
            matcher.add(own.values())
            new |= own
        self.plan.pairs = [replace(one, pair=new[id(one)]) for one in drafts if id(one) in new]

    def _new(self, match: Match, at: int) -> Pair | None:
        """A pair of the file as it is to be stored; None if it is skipped."""
        draft, old_id = match.drafts[at], match.found.get(at)
        pair, keeps_id = draft.pair, draft.exported
        if keeps_id and self._has(pair.id):
            twin = self._added.get(pair.id)
            if twin and twin.text != pair.text:  # the user copied a row and edited it
                pair, keeps_id = replace(pair, id="", fingerprint=fingerprint_of(pair)), False
            elif not (old_id and self._is_gone(pair.id)):
                old_id = pair.id
        if old_id and self._include_forgotten and self._is_gone(old_id):
            self._changed.add(pair.id)
            pair, keeps_id = replace(pair, fingerprint=match.keys[at]), False
        elif old_id:
            old = self._get(old_id)
            self._ids[pair.id] = old_id
            if not draft.exported:
                self.plan.conversations.add(old.conversation)
            plain = draft.without_names
            self._skip_known(plain if plain.text == old.text else pair, old)
            return None
        elif at in match.found and not self._include_forgotten:
            self._changed.add(pair.id)
            self.plan.skips.add(Skip("pair", MAYBE_FORGOTTEN), "")
            return None
        new = replace(pair, id=pair.id if keeps_id else new_id(), conversation=match.target)
        self._ids[pair.id], self._added[new.id] = new.id, new
        self.plan.conversations.add(match.target)
        return new

    def _find_proxied(self, match: Match) -> None:
        """A client's export repeats the turns that it took through the proxy, at other times."""
        places: dict[str, int] = {}
        for at, draft in enumerate(match.drafts if self._proxied else ()):
            is_open = at not in match.found and not draft.exported
            if is_open and (ids := self._proxied.get(_text_hash(draft.pair))):
                places[ids.pop(0)] = at
        match.found |= {at: pair_id for pair_id, at in places.items()}
        for name in {self._snapshot.get(pair_id).conversation for pair_id in places}:
            pairs = self._snapshot.pairs.items(*KEPT, *_GONE, conversation=name)
            slots = [Slot(p.id, Moment(), not p.text or MARK in p.reply) for p in pairs]
            anchors = {n: places[pair.id] for n, pair in enumerate(pairs) if pair.id in places}
            match.found = find_places(slots, anchors, [Moment()] * len(match.keys)) | match.found

    def _find_pruned(self, match: Match) -> None:
        """Match pairs that the store knows only as ids under a summary, by that summary's dates.

        That is all a store has of a pair that was pruned before the export that it was imported
        from.
        """
        if len(match.found) == len(match.drafts) or not match.found:
            return
        for summary in self._snapshot.summaries.items(*KEPT, conversation=match.target):
            below = (self._snapshot.get(i) for i in summary.sources if self._is_gone(i))
            ids = [p.id for p in below if not p.time and p.id not in match.found.values()]
            if ids and summary.start and summary.time:
                span = range(int(instant(summary.start)), int(instant(summary.time)) + 1)
                within = (
                    at for at, one in enumerate(match.moments) if one.exact and one.second in span
                )
                match.found |= zip(
                    [at for at in within if at not in match.found], ids, strict=False
                )

    def add_summary(self, draft: SummaryDraft) -> None:
        summary = draft.summary
        sources = tuple(dict.fromkeys(self._ids.get(key, key) for key in summary.sources))
        own_id = summary.id if draft.exported else digest(summary.kind, *sources, length=16)
        self._ids[summary.id] = own_id
        self._own_summaries.add(own_id)
        if self._has(own_id):
            self._skip_known(summary, self._get(own_id))
        elif reason := self._reason_to_skip(summary, sources, exported=draft.exported):
            self._changed.add(summary.id)
            self.plan.skips.add(Skip("summary", reason), "")
        else:
            self._added[own_id] = summary = self._completed(summary, own_id, sources)
            self._windows.add(sources)
            self.plan.summaries.append(replace(draft, summary=summary))

    def _reason_to_skip(self, summary: Summary, sources: tuple[str, ...], *, exported: bool) -> str:
        """Why a summary cannot be taken over. Its sources then get one of the store's own."""
        snapshot = self._snapshot
        stored = [key for key in sources if key in snapshot]
        changed = self._changed.intersection((*summary.sources, *summary.saw_summaries))
        if changed or any(snapshot.state(key) in OUTDATED for key in stored):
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

    def _completed(self, summary: Summary, own_id: str, sources: tuple[str, ...]) -> Summary:
        """The summary with the store's ids, and with any missing dates taken from its sources."""
        found = [self._get(key) for key in sources if self._has(key)]
        summary = replace(summary, id=own_id, sources=sources)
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
        if old.id in self._coming:
            reason = "also in an earlier file"
        elif state == State.LIVE and old.conversation.startswith(CLIENT_PREFIX) and not item.id:
            reason = f"{PRESENT}, having come through the proxy"
        self.plan.skips.add(Skip("pair" if isinstance(item, Pair) else "summary", reason), "")

    def _has(self, item_id: str) -> bool:
        return item_id in self._added or item_id in self._snapshot

    def _get(self, item_id: str) -> Item:
        return self._added.get(item_id) or self._snapshot.get(item_id)

    def _is_gone(self, item_id: str) -> bool:
        return item_id in self._snapshot and self._snapshot.state(item_id) in _GONE


def _proxied(snapshot: Snapshot) -> dict[str, list[str]]:
    """The ids of the turns that clients of the proxy took, by what was said in them."""
    found: dict[str, list[str]] = {}
    for turn in snapshot.turns:
        if turn.conversation.startswith(CLIENT_PREFIX):
            first = snapshot.pairs.versions(turn.id)[0]  # the client knows of no later edit
            found.setdefault(_text_hash(first), []).append(turn.id)
    return found


def _text_hash(pair: Pair) -> str:
    """Ignores what the proxy changes: its image placeholder, and spacing in continued replies."""
    return digest("".join(pair.input.replace(IMAGE, "").split()), "".join(pair.reply.split()))
