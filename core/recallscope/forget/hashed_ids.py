"""Replacing the hashes of forgotten text that an import into format 1 or 2 left in other records.

Those formats hashed a pair's text, with its conversation's name or first pair, into its fingerprint
and its id. They also made ids of conversations and of imported summaries from such hashes.
"""

import re
from collections.abc import Collection

from recallscope.forget.erase import Eraser
from recallscope.records.fingerprints import BY_PLACE, RANDOM_ID, digest, fingerprint_of, is_scoped
from recallscope.records.memory import KINDS, State, new_id
from recallscope.store.entries import Row
from recallscope.store.snapshot import Snapshot

_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{16}(?![0-9a-f])")


class HashedIds:
    """New ids for those that were hashed from erased text. It is false if there are none."""

    def __init__(self, snapshot: Snapshot, erasers: Collection[Eraser] = ()) -> None:
        self._ids: dict[str, str] = {}
        self._fingerprints: dict[str, tuple[str, str]] = {}  # by pair: the old and the new
        level = snapshot.pairs
        blank = (p for p in level.items(State.FORGOTTEN, State.SUPERSEDED) if not p.text)
        erased = {pair.id for pair in blank if snapshot.state(pair.id) != State.EXPIRED}
        erased.update(i for eraser in erasers for i in eraser.changed)
        renamed = {name for eraser in erasers for name in eraser.new_ids}
        for name in renamed | {snapshot.get(i).conversation for i in erased}:
            pairs = [level.versions(p.id)[0] for p in level.items(*State, conversation=name)]
            scoped = [pair for pair in pairs if is_scoped(pair.fingerprint)]
            if scoped and pairs[0].id in erased and RANDOM_ID.fullmatch(name):
                self._ids[name] = new_id()
            for pair in scoped:
                if pair.id in erased or name in renamed or name in self._ids:
                    new = fingerprint_of(pair) if pair.text and pair.id not in erased else BY_PLACE
                    self._fingerprints[pair.id] = pair.fingerprint, new
                    self._ids[pair.id] = new_id()
        for above in map(snapshot.level, KINDS[1:] if self._ids else ()):
            for summary in above.take(range(above.size)):
                is_hash = summary.id == digest(summary.kind, *summary.sources, length=16)
                if is_hash and not self._ids.keys().isdisjoint(summary.sources):
                    self._ids[summary.id] = new_id()

    def __bool__(self) -> bool:
        return bool(self._ids)

    def replaced(self, row: Row) -> Row:
        """A row of the log with random ids in place of the hashes."""
        if not self._ids:
            return row
        body = row.body
        if row.kind == "pair" and row.id in self._fingerprints:
            body = body.replace(*self._fingerprints[row.id])
        return row._replace(id=self._with_new_ids(row.id), body=self._with_new_ids(body))

    def _with_new_ids(self, text: str) -> str:
        return _ID.sub(lambda match: self._ids.get(match[0], match[0]), text)
