"""The preview of a forget: the rewrite is tried on every entry, and what it changes is listed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from recallscope.forget.clues import spans_of_clues
from recallscope.forget.erase import SETTINGS, Eraser, sides
from recallscope.forget.erasure_set import ErasureSet, Target, find_erasure_set
from recallscope.forget.holders import Role, renamed, texts
from recallscope.forget.needle import Needle, redact
from recallscope.forget.own_words import content_spans
from recallscope.records.memory import Conversation, Pair, State, Summary
from recallscope.records.messages import PluginState
from recallscope.records.profile import Statement
from recallscope.records.readings import PairReading
from recallscope.records.recall import Check
from recallscope.records.trace import TurnRecord
from recallscope.records.traits import Trait
from recallscope.store.entries import Drop, Entry, Erasure, Put, SettingsChange, kind_and_id
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.store.store import Store

Fate = Literal["erased", "rebuilt", "loses text", "loses echo", "renamed", "left"]
_BY_SEVERITY: tuple[Fate, ...] = ("erased", "rebuilt", "loses echo", "loses text", "renamed")
_TRACES_AT_ONCE = 200
_SHOWN, _BEFORE = 300, 80  # characters


@dataclass(frozen=True, kw_only=True)
class Touch:
    """One record that a forget changes, or that it leaves although the text is within its words."""

    kind: str  # as in the store's log
    id: str
    fate: Fate
    text: str = ""  # an excerpt, around the first match
    matches: tuple[tuple[int, int], ...] = ()  # where they start and end in `text`
    can_keep: bool = False  # whether `keep` takes its id
    common_word: bool = False  # left, as it has the name only as a common word; `ids` erases it


@dataclass(frozen=True, kw_only=True)
class ForgetPlan:
    """All that a forget touches."""

    pairs: tuple[Pair, ...]  # erased for good, whether live, in the trash or regenerated
    versions: int  # earlier versions of edited pairs that are erased, while the pair stays
    summaries: tuple[Summary, ...]  # erased, then rebuilt from what is left
    expired: int  # pairs of which only those summaries still knew; a rebuild cannot keep them
    echoes: tuple[Pair, ...]  # later replies that repeated it; see `pairs` and `redacted`
    traces: tuple[str, ...]  # turns whose trace loses the text, or goes with the turn's own pair
    checks: tuple[Check, ...]  # deleted, or left to expect their other memories
    labels: int  # conversation titles and settings, such as a persona, that lose the text
    edited: tuple[Summary, ...] = ()  # edited by hand, and as they will read afterwards
    inside_words: tuple[Pair, ...] = ()  # hold it only within other words, and are left
    common_words: tuple[Pair, ...] = ()  # have a name only as a common word, and are left
    redacted: tuple[Pair, ...] = ()  # sure echoes, as they will read without the repeated words
    touches: tuple[Touch, ...] = ()  # every record that changes; then the pairs that are left
    _target: Target = field(default_factory=Target, repr=False)

    @property
    def empty(self) -> bool:
        """Whether nothing in the store holds the text."""
        found = (self.pairs, self.versions, self.summaries, self.traces, self.checks, self.labels)
        return not any(found) and all(touch.fate == "left" for touch in self.touches)


def plan_forget(store: Store, snapshot: Snapshot, target: Target) -> tuple[ForgetPlan, Erasure]:
    """What forgetting would touch, and the entry that does it. Reads only."""
    affected = find_erasure_set(snapshot, target)
    erasure = Erasure(
        ids=tuple(item.id for item in affected.pairs + affected.summaries),
        text=affected.text,
        anywhere=target.anywhere,
        kept=target.keep,
        keeps_fingerprints=target.keep_fingerprints,
        echoes=affected.repeated,
    )
    eraser = Eraser(snapshot, erasure)
    touches = _merged(_touches(store, snapshot, eraser, affected))
    left = [_touch(Put(pair), "left", eraser.needle) for pair in affected.inside_words]
    left += [
        replace(_touch(Put(pair), "left", eraser.needle), common_word=True)
        for pair in affected.common_words
    ]
    rebuilt = [
        s
        for s in affected.summaries
        if snapshot.state(s.id) in KEPT and s.id not in affected.edited
    ]
    below = {i for summary in rebuilt for i in summary.sources if i in snapshot}

    def ids(*kinds: str) -> list[str]:
        return [one.id for one in touches if one.kind in kinds and one.fate != "renamed"]

    plan = ForgetPlan(
        pairs=tuple(affected.pairs),
        versions=len(affected.versions),
        summaries=tuple(rebuilt),
        expired=sum(snapshot.state(i) == State.EXPIRED and not snapshot.get(i).text for i in below),
        echoes=tuple(affected.echoes),
        traces=tuple(ids("trace")),
        checks=tuple(check for i in ids("check") if (check := snapshot.note(Check, i))),
        labels=len(ids("conversation", "settings")),
        edited=tuple(affected.edited.values()),
        inside_words=tuple(affected.inside_words),
        common_words=tuple(affected.common_words),
        redacted=tuple(
            replace(pair, reply=redact(pair.reply, spans_of_clues(clues, pair.reply)))
            for pair in affected.echoes
            if (clues := affected.repeated.get(pair.id))
        ),
        touches=(*touches, *left),
        _target=target,
    )
    return plan, erasure


def _touches(
    store: Store, snapshot: Snapshot, eraser: Eraser, affected: ErasureSet
) -> Iterator[Touch]:
    erased = {pair.id for pair in affected.pairs}

    def fate_of(old: Entry, new: Entry | None) -> Fate:
        if new is None:
            return "erased"
        if _only_renamed(old, new, eraser):
            return "renamed"
        if isinstance(new, Statement):
            return "erased" if new.source in erased else "loses text"
        if isinstance(new, Put) and new.item.id in affected.repeated:
            return "loses echo"
        if not isinstance(new, Put) or new.item.text or new.item.id in affected.edited:
            return "loses text"
        if isinstance(new.item, Pair):
            return "erased" if new.item.id in erased else "loses text"
        return "rebuilt" if snapshot.state(new.item.id) in KEPT else "erased"

    for entry in _entries(store, snapshot):
        if (new := eraser.apply(entry)) is not entry:
            fate = fate_of(entry, new)
            if isinstance(entry, Put) and entry.item.id in affected.edited:
                entry = Put(snapshot.get(entry.item.id))
            clues = affected.repeated.get(kind_and_id(entry)[1], ())
            yield _touch(entry, fate, eraser.needle, clues)


def _entries(store: Store, snapshot: Snapshot) -> Iterator[Entry]:
    """All that can hold text, in the order of the log. Only the traces come from disk."""
    ids = [turn.id for turn in snapshot.every_turn]
    pages = (ids[at : at + _TRACES_AT_ONCE] for at in range(0, len(ids), _TRACES_AT_ONCE))
    traces = (trace for page in pages for trace in map(store.traces(page).get, page))
    states: list[Entry] = []  # in a turn's commit, these come between its trace and its record
    for _, entry in snapshot.entries():
        if isinstance(entry, PairReading):
            continue
        if isinstance(entry, PluginState):
            states.append(entry)
            continue
        if isinstance(entry, TurnRecord) and (trace := next(traces)):
            yield trace
        yield from (*states, entry)
        states = []
    yield from states


def _only_renamed(old: Entry, new: Entry, eraser: Eraser) -> bool:
    if isinstance(old, Put) and isinstance(new, Put):
        return renamed(old.item, eraser.new_ids) == new.item
    return isinstance(old, Drop) or renamed(old, eraser.new_ids) == new


def _merged(touches: Iterator[Touch]) -> list[Touch]:
    """One for each record: of its versions, the latest one with the most severe fate."""
    found: dict[tuple[str, str], Touch] = {}
    for touch in touches:
        known = found.setdefault((touch.kind, touch.id), touch)
        if _BY_SEVERITY.index(touch.fate) <= _BY_SEVERITY.index(known.fate) and (
            touch.matches or not known.matches or touch.fate != known.fate
        ):
            found[touch.kind, touch.id] = touch
    return list(found.values())


def _touch(entry: Entry, fate: Fate, needle: Needle, repeated: Sequence[str] = ()) -> Touch:
    kind, id = kind_and_id(entry)
    item = entry.item if isinstance(entry, Put) else None
    if isinstance(item, Pair):  # both sides go, whichever holds the text
        text = " → ".join(filter(None, sides(item)))
        spans = needle.spans(text, inside=fate == "left") or spans_of_clues(repeated, text)
    else:
        said = [item.text] if item else list(filter(None, texts(entry, Role.OWN, Role.QUOTED)))
        each = ((text, content_spans(needle, text)) for text in said)
        text, spans = next((one for one in each if one[1]), (next(iter(said), ""), []))
    start = 0
    if spans and (first := spans[0][0]) > _SHOWN - _BEFORE:
        start = text.find(" ", first - _BEFORE, first) + 1 or first - _BEFORE
    end = start + _SHOWN
    before, after = "…" if start > 0 else "", "…" if end < len(text) else ""
    shift = len(before) - start
    is_users_own = isinstance(item, Pair) or (item is not None and item.method == "manual")
    is_note = isinstance(entry, Check | Conversation | SettingsChange | Trait) or (
        isinstance(entry, Statement) and fate == "loses text"
    )
    is_emptied = isinstance(entry, Conversation) and fate == "erased"
    return Touch(
        kind=kind,
        id=SETTINGS if isinstance(entry, SettingsChange) else id,
        fate=fate,
        text=before + text[start:end] + after,
        matches=tuple((a + shift, min(b, end) + shift) for a, b in spans if a < end),
        can_keep=fate not in ("left", "renamed") and (is_users_own or is_note) and not is_emptied,
    )
