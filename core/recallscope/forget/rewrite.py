"""Copying the log without some of its text. Positions stay, so that other turns still replay."""

import re
from dataclasses import replace

from recallscope.forget.erase import Eraser, tombstone
from recallscope.forget.hashed_ids import HashedIds
from recallscope.records.memory import State
from recallscope.records.profile import Statement
from recallscope.store.entries import NOTHING, Embedding, Entry, Erasure, Header, Put, Row
from recallscope.store.store import Change, Store

# A copy of the log costs as much as the store is large, so expired text goes in batches.
_EXPIRED_SHARE = 0.05
_EXPIRED_LEAST = 200


def finish_erasures(store: Store) -> None:
    """Rewrite the log for every forget that has begun, or wait while another process does."""
    if not (store.snapshot().erasures or HashedIds(store.snapshot())):
        return
    with store.frozen() as snapshot:
        erasers = {at: Eraser(store.snapshot(at), erasure) for at, erasure in snapshot.erasures}

        def change(position: int, original: Entry) -> Entry | None:
            if isinstance(original, Header):
                return replace(original, erased_at=snapshot.erased_at)
            entry: Entry | None = NOTHING if isinstance(original, Erasure) else original
            for at, eraser in erasers.items():
                if entry is not None:
                    entry = eraser.apply(entry) if position < at else eraser.rename(entry)
            return NOTHING if entry is None and position == snapshot.position else entry

        if (hashed := HashedIds(snapshot, erasers.values())) or erasers:
            rows = store.rows(_without_stray_vectors(change))
            store.replace(map(_without_history_hashes, map(hashed.replaced, rows)))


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


def _without_history_hashes(row: Row) -> Row:
    """Traces name turns that only the client has by a hash of their text, so drop that hash."""
    if row.kind != "trace" or '"redacted":true' not in row.body:
        return row
    return row._replace(body=re.sub(r'"(sent-\d+)-[0-9a-f]{8}"', r'"\1"', row.body))


def _without_stray_vectors(change: Change) -> Change:
    """A vector gives away much of its text, so it goes when that version of the pair does."""
    lost_text: dict[str, bool] = {}  # by id, for the latest version so far

    def changed(position: int, original: Entry) -> Entry | None:
        entry = change(position, original)
        if isinstance(entry, Put) and isinstance(original, Put):
            lost_text[entry.item.id] = not entry.item.text or entry.item.text != original.item.text
        elif isinstance(entry, Statement) and isinstance(original, Statement):
            lost_text[entry.id] = not entry.text or entry.text != original.text
        return NOTHING if isinstance(entry, Embedding) and lost_text.get(entry.id) else entry

    return changed
