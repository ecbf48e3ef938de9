"""Copying all that can be read of a damaged store into a new one. The old one is only read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from recallscope.errors import InputError, StoreError
from recallscope.models.embedder import Embedder
from recallscope.records.memory import Conversation, Item, Pair, State, Summary, format_time, new_id
from recallscope.records.profile import Statement
from recallscope.records.trace import Trace, TurnRecord
from recallscope.store.entries import (
    NOTHING,
    Drop,
    Embedding,
    Entry,
    Erasure,
    Header,
    Move,
    Pin,
    Put,
    Row,
    decode,
    encode,
    read_header,
)
from recallscope.store.files import announced_version, data_files, read_file
from recallscope.store.location import LOG_FOLDER, Location
from recallscope.store.migrations import FORMAT_VERSION, detect_format
from recallscope.store.store import Store


@dataclass(frozen=True, kw_only=True)
class Salvage:
    """What the new store holds, and in sentences, what was `lost`."""

    pairs: int
    summaries: int
    turns: int
    lost: tuple[str, ...]


def salvage(old: Location, new: Location, embedder: Embedder) -> Salvage:
    """Copy the readable rows. `embedder` remakes the vectors if the store's header is lost."""
    if old.folder is None:
        raise InputError("Only a folder can be salvaged; copy the bucket's files to one first.")
    if new.folder and new.folder.is_relative_to(old.folder):
        raise InputError("The new store must lie outside the damaged one.")
    if new.folder and new.has_log():
        raise InputError(f"There is a store at {new.uri} already; salvage into a new folder.")
    rows, lost = _readable_rows(_table(old))
    if not rows:
        raise StoreError(f"Nothing can be read of the store at {old.uri}. {' '.join(lost)}")
    repairer = _Repairer(rows, embedder, f"The store at {old.uri}")
    repaired = list(repairer.rows())
    store = Store(new, lambda: repairer.header)
    try:
        with store.frozen():
            store.replace(repaired)
        snapshot = store.snapshot()
    finally:
        store.close()
    pairs = snapshot.pairs.items()
    if (lost := [*lost, *repairer.losses()]) and pairs:
        lost.append(f"The last pair that was saved is dated {format_time(pairs[-1].time)}.")
    return Salvage(
        pairs=len(pairs),
        summaries=snapshot.summaries.count + snapshot.megasummaries.count,
        turns=len(snapshot.turns),
        lost=tuple(lost),
    )


def _table(old: Location) -> Path:
    """The newest log that was ever finished: an older one may hold what was forgotten."""
    assert old.folder
    if not old.has_log():
        raise StoreError(f"There is no store at {old.uri}.")
    tables = [path for path in old.folder.iterdir() if LOG_FOLDER.fullmatch(path.name)]
    tables.sort(key=lambda path: -int(path.stem.removeprefix("log_")))
    finished = (t for t in tables if announced_version(t) or any(t.glob("_versions/*.manifest")))
    return next(finished, tables[-1])


def _readable_rows(table: Path) -> tuple[list[Row], list[str]]:
    """The rows in order, and what is lost. If two files have a position, the later one wins."""
    rows: dict[int, Row] = {}
    lost, present = [], set()
    for file in data_files(table):
        present.add(file.name)
        contents = read_file(file)
        rows |= {row.position: row for row in contents.rows}
        if contents.damaged is None:
            lost.append(f"The file {file.name} cannot be read, so what only it held is lost.")
        elif contents.damaged:
            lost.append(f"Damaged rows in the file {file.name}: {contents.damaged:,}.")
    if manifests := sorted(table.glob("_versions/*.manifest")):  # the newest has the lowest name
        listed = {
            name.decode()
            for name in re.findall(rb"[01]{24}[0-9a-f]{26}\.lance", manifests[0].read_bytes())
        }
        lost += [f"The file {name} is missing." for name in sorted(listed - present)]
    return [rows[position] for position in sorted(rows)], lost


class _Repairer:
    """Leaves out what refers to a lost record, so that the new store is whole."""

    def __init__(self, rows: list[Row], embedder: Embedder, subject: str) -> None:
        self._rows, self._embedder = rows, embedder
        self._has_header = rows[0].kind == "header"
        if self._has_header:
            self._old = read_header(rows[0], subject)
        else:
            assumed = Header(
                format=detect_format(row.body for row in rows),
                id=new_id(),
                embedder=embedder.name,
                dimension=embedder.dimension,
                reembedded_at=rows[-1].position + 1,
            )
            self._old = read_header(encode(0, assumed), subject)  # refuses a later format
        self.header = replace(self._old, format=FORMAT_VERSION)
        self._items: dict[str, Item] = {}
        self._missing: set[str] = set()
        self._incomplete: set[str] = set()  # summaries that have lost a source
        self._conversations: set[str] = set()
        self._statements: set[str] = set()
        self._moved: set[str] = set()

    def rows(self) -> Iterator[Row]:
        yield encode(0, self.header)
        for row in self._rows[1:] if self._has_header else self._rows:
            bare = row if self._has_header else row._replace(vectors=row.vectors[:0])
            old = decode(bare, self._old)
            if (
                (new := self._repaired(old)) is old
                and self._old == self.header
                and self._has_header
            ):
                yield row
            elif new is not None:
                yield encode(row.position, new)
        # These were erased, and the entry that changed their state is lost.
        erased = [one for one in self._items.values() if not one.text and one.id not in self._moved]
        threads = dict.fromkeys(item.conversation for item in self._items.values() if item.text)
        closing: list[Entry] = [
            Conversation(id=one, title="Salvaged conversation", left=True)
            for one in threads
            if one and one not in self._conversations
        ]
        closing += [
            Move(tuple(one.id for one in erased if isinstance(one, Pair)), State.FORGOTTEN),
            Move(tuple(one.id for one in erased if isinstance(one, Summary)), State.WITHHELD),
            NOTHING,
        ]
        for position, entry in enumerate(closing, self._rows[-1].position + 1):
            yield encode(position, entry)

    def losses(self) -> Iterator[str]:
        if not self._has_header:
            yield f"The store's first row is lost, so {self._embedder.name} makes the vectors anew."
        if self._missing:
            yield f"Lost memories that other records name: {len(self._missing):,}."
        if self._incomplete:
            yield f"Summaries that still tell of lost memories: {len(self._incomplete):,}."

    def _repaired(self, entry: Entry) -> Entry | None:
        match entry:
            case Put():
                return self._put(entry)
            case Statement():
                if self._known([entry.source]):
                    self._statements.add(entry.id)
                return entry if entry.id in self._statements else None
            case Embedding():
                is_owned = entry.id in self._statements or entry.id in self._items
                return entry if is_owned and self._has_header else None
            case TurnRecord() | Trace():
                return entry if self._known([entry.id]) else None
            case Move() | Pin() | Erasure():
                ids = self._known(entry.ids)
                self._moved.update(ids if isinstance(entry, Move) else ())
                return entry if ids == entry.ids else replace(entry, ids=ids)
            case Conversation() | Drop():
                self._conversations.add(entry.id)
        return entry

    def _put(self, put: Put) -> Put:
        item = self._items[put.item.id] = put.item
        if isinstance(item, Summary):
            if (sources := self._known(item.sources)) != item.sources:
                self._incomplete.add(item.id)
                put = replace(put, item=replace(item, sources=sources))
            if not self._has_header and item.text:
                put = replace(put, vectors=self._embedder.passages([item.text])[0])
        return put

    def _known(self, ids: Sequence[str]) -> tuple[str, ...]:
        self._missing.update(i for i in ids if i not in self._items)
        return tuple(i for i in ids if i in self._items)
