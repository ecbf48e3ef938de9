"""The preview of a forget: the rewrite is tried on every entry, and what it changes is listed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from recallscope.forget.doomed import Doomed, Target, find_doomed
from recallscope.forget.erase import SETTINGS, Eraser, sides
from recallscope.forget.holders import Role, texts
from recallscope.forget.needle import Needle
from recallscope.forget.own_words import spans_of
from recallscope.records.memory import Conversation, Item, Pair, State, Summary
from recallscope.records.recall import Check
from recallscope.records.trace import Trace
from recallscope.store.entries import Entry, Erasure, Put, SettingsChange, kind_and_id
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.store.store import Store

Fate = Literal["erased", "rebuilt", "loses text", "renamed", "left"]
_BY_WEIGHT: tuple[Fate, ...] = ("erased", "rebuilt", "loses text", "renamed")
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


@dataclass(frozen=True, kw_only=True)
class ForgetPlan:
    """All that a forget touches."""

    pairs: tuple[Pair, ...]  # erased for good, whether live, in the trash or regenerated
    versions: int  # earlier versions of edited pairs that are erased, while the pair stays
    summaries: tuple[Summary, ...]  # erased, then rebuilt from what is left
    expired: int  # pairs of which only those summaries still knew; a rebuild cannot keep them
    echoes: tuple[Pair, ...]  # later replies that repeated it; erased only if among `pairs`
    traces: tuple[str, ...]  # turns whose trace loses the text, or goes with the turn's own pair
    checks: tuple[Check, ...]  # deleted, or left to expect their other memories
    labels: int  # conversation titles and settings, such as a persona, that lose the text
    edited: tuple[Summary, ...] = ()  # edited by hand, and as they will read afterwards
    inside_words: tuple[Pair, ...] = ()  # hold it only within other words, and are left
    touches: tuple[Touch, ...] = ()  # every record that changes; then `inside_words`
    target: Target = field(default_factory=Target, repr=False)

    @property
    def empty(self) -> bool:
        """Whether nothing in the store holds the text."""
        found = (self.pairs, self.versions, self.summaries, self.traces, self.checks, self.labels)
        return not any(found) and all(touch.fate == "left" for touch in self.touches)


def plan_forget(store: Store, snapshot: Snapshot, target: Target) -> tuple[ForgetPlan, Erasure]:
    """What forgetting would touch, and the entry that does it. Reads only."""
    doomed = find_doomed(snapshot, target)
    erasure = Erasure(
        ids=(*(pair.id for pair in doomed.pairs), *(summary.id for summary in doomed.summaries)),
        text=doomed.text,
        anywhere=target.anywhere,
        kept=target.keep,
        keeps_fingerprints=target.keep_fingerprints,
    )
    eraser = Eraser(snapshot, erasure)
    touches = _merged(_touches(store, snapshot, eraser, doomed))
    left = [_touch(Put(pair), "left", eraser.needle) for pair in doomed.inside_words]
    rebuilt = [
        s for s in doomed.summaries if snapshot.state(s.id) in KEPT and s.id not in doomed.edited
    ]
    below = {i for summary in rebuilt for i in summary.sources if i in snapshot}

    def ids(*kinds: str) -> list[str]:
        return [one.id for one in touches if one.kind in kinds and one.fate != "renamed"]

    plan = ForgetPlan(
        pairs=tuple(doomed.pairs),
        versions=len(doomed.versions),
        summaries=tuple(rebuilt),
        expired=sum(snapshot.state(i) == State.EXPIRED and not snapshot.get(i).text for i in below),
        echoes=tuple(doomed.echoes),
        traces=tuple(ids("trace")),
        checks=tuple(check for i in ids("check") if (check := snapshot.note(Check, i))),
        labels=len(ids("conversation", "settings")),
        edited=tuple(doomed.edited.values()),
        inside_words=tuple(doomed.inside_words),
        touches=(*touches, *left),
        target=target,
    )
    return plan, erasure


def _touches(store: Store, snapshot: Snapshot, eraser: Eraser, doomed: Doomed) -> Iterator[Touch]:
    erased = {pair.id for pair in doomed.pairs}
    for entry in store.texts(snapshot):
        if (new := eraser.apply(entry)) is entry:
            continue
        fate: Fate = "erased" if new is None else "loses text"
        if new is not None and texts(new, *Role) == texts(entry, *Role) and not _is_cut(entry, new):
            fate = "renamed"
        elif isinstance(entry, Put) and isinstance(new, Put) and not new.item.text:
            item = entry.item
            is_rebuilt = isinstance(item, Summary) and snapshot.state(item.id) in KEPT
            fate = "rebuilt" if is_rebuilt else "erased"
            if item.id in doomed.edited or (isinstance(item, Pair) and item.id not in erased):
                fate = "loses text"
        if isinstance(entry, Put) and entry.item.id in doomed.edited:
            entry = Put(snapshot.get(entry.item.id))
        yield _touch(entry, fate, eraser.needle)


def _is_cut(old: Entry, new: Entry) -> bool:
    """Whether it lost something other than text."""
    if isinstance(old, Check | Trace):
        return getattr(new, "redacted", True)
    return (
        isinstance(old, Put)
        and not old.item.text
        and isinstance(new, Put)
        and _print(old.item) != _print(new.item)
    )


def _print(item: Item) -> str:
    return item.fingerprint if isinstance(item, Pair) else ""


def _merged(touches: Iterator[Touch]) -> list[Touch]:
    """One for each record, however many versions it has: the gravest, and of those the latest."""
    found: dict[tuple[str, str], Touch] = {}
    for touch in touches:
        known = found.setdefault((touch.kind, touch.id), touch)
        if _BY_WEIGHT.index(touch.fate) <= _BY_WEIGHT.index(known.fate) and (
            touch.matches or not known.matches or touch.fate != known.fate
        ):
            found[touch.kind, touch.id] = touch
    return list(found.values())


def _touch(entry: Entry, fate: Fate, needle: Needle) -> Touch:
    kind, id = kind_and_id(entry)
    item = entry.item if isinstance(entry, Put) else None
    said = sides(item) if item else texts(entry, Role.OWN, Role.QUOTED)
    each = (
        (
            t,
            needle.spans(t, inside=fate == "left")
            if isinstance(item, Pair)
            else spans_of(needle, t),
        )
        for t in said
    )
    text, spans = next((one for one in each if one[1]), (next(filter(None, said), ""), []))
    start = max(spans[0][0] - _BEFORE, 0) if spans else 0
    end = start + _SHOWN
    is_made = isinstance(item, Pair) or (item is not None and item.method == "manual")
    is_note = isinstance(entry, Check | Conversation | SettingsChange)
    return Touch(
        kind=kind,
        id=SETTINGS if isinstance(entry, SettingsChange) else id,
        fate=fate,
        text="…" * (start > 0) + text[start:end] + "…" * (end < len(text)),
        matches=tuple(
            (a - start + (start > 0), min(b, end) - start + (start > 0))
            for a, b in spans
            if a < end
        ),
        can_keep=fate not in ("left", "renamed")
        and (is_made or (is_note and not (isinstance(entry, Conversation) and fate == "erased"))),
    )
