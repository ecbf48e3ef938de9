"""Copying the log without some of its text. Positions stay, so that other turns still replay."""

import re
from collections.abc import Iterator
from dataclasses import replace

from recallscope.forget.erase import Eraser, tombstone
from recallscope.records.memory import Pair, State, new_id
from recallscope.records.profile import Statement
from recallscope.store.entries import NOTHING, Embedding, Entry, Erasure, Header, Put, Row
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Change, Store

# A copy of the log costs as much as the store is large, so expired text goes in batches.
_EXPIRED_SHARE = 0.05
_EXPIRED_LEAST = 200
_HASHED_ID = re.compile(r"[0-9a-f]{16}")


def finish_erasures(store: Store) -> None:
    """Rewrite the log for every forget that has begun, or wait for whoever is at it."""
    if not store.snapshot().erasures:
        return
    with store.frozen() as snapshot:
        erasers = {at: Eraser(store.snapshot(at), erasure) for at, erasure in snapshot.erasures}

        def change(position: int, original: Entry) -> Entry | None:
            if isinstance(original, Header):
                return replace(original, erased_at=max(erasers))
            entry: Entry | None = NOTHING if isinstance(original, Erasure) else original
            for at, eraser in erasers.items():
                if entry is not None:
                    entry = eraser.apply(entry) if position < at else eraser.rename(entry)
            return NOTHING if entry is None and position == snapshot.position else entry

        if erasers:
            store.replace(_under_new_ids(store.rows(_without_stray_vectors(change)), snapshot))


def erase_expired(store: Store, *, force: bool = False) -> None:
    """Free the text and vectors of pairs that fell out of the trash."""
    pairs = store.snapshot().pairs
    count = sum(bool(pair.text) for pair in pairs.items(State.EXPIRED))
    if not count or not (force or count >= max(_EXPIRED_LEAST, pairs.count * _EXPIRED_SHARE)):
        return
    with store.frozen() as snapshot:
        ids = {pair.id for pair in snapshot.pairs.items(State.EXPIRED)}

        def change(position: int, entry: Entry) -> Entry:
            if isinstance(entry, Put) and entry.item.id in ids:
                return Put(tombstone(entry.item))
            return entry

        store.replace(store.rows(_without_stray_vectors(change)))


def _without_stray_vectors(change: Change) -> Change:
    """A vector gives away much of its text, so it goes when that version of the pair does."""
    blank: set[str] = set()

    def changed(position: int, original: Entry) -> Entry | None:
        entry = change(position, original)
        if isinstance(entry, Put):
            (blank.discard if entry.item.text else blank.add)(entry.item.id)
        elif isinstance(entry, Statement):
            (blank.discard if entry.text else blank.add)(entry.id)
        return NOTHING if isinstance(entry, Embedding) and entry.id in blank else entry

    return changed


def _under_new_ids(rows: Iterator[Row], snapshot: Snapshot) -> Iterator[Row]:
    """An imported pair's id is a hash of its fingerprint, so it goes when that does."""
    named = (i for _, one in snapshot.erasures if not one.keeps_fingerprints for i in one.ids)
    hashed = (i for i in named if _HASHED_ID.fullmatch(i) and _was_imported(snapshot.get(i)))
    if not (ids := {old: new_id() for old in hashed}):
        return rows
    return (
        row._replace(
            id=ids.get(row.id, row.id),
            body=_HASHED_ID.sub(lambda match: ids.get(match[0], match[0]), row.body),
        )
        for row in rows
    )


def _was_imported(item: object) -> bool:
    return isinstance(item, Pair) and bool(item.fingerprint)
