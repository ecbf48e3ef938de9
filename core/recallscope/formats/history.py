"""The first pass of an import: all of a file is read and checked before a store is touched."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from itertools import groupby
from operator import itemgetter

from recallscope.errors import FormatError
from recallscope.formats import limits
from recallscope.formats.dates import Stamp, find_zone, on_clock, order_shown
from recallscope.formats.drafts import (
    Finding,
    PairDraft,
    ProfileDraft,
    Remark,
    Skip,
    SummaryDraft,
    Unit,
)
from recallscope.formats.encoding import MIXED, WINDOWS, check_encoding
from recallscope.formats.faults import (
    AmbiguousDateError,
    ShapeError,
    UnknownFormatError,
    quoted,
    sentence,
)
from recallscope.formats.identity import identify
from recallscope.formats.readers import Reader, reader_for, readers
from recallscope.formats.rows import Record, encoding_of, records
from recallscope.formats.sources import PathOrFile, Source, name_of, reading, sources
from recallscope.records.memory import instant
from recallscope.records.profile import Statement
from recallscope.records.progress import OnProgress, Progress, ignore_progress

_EXPECTED = "the columns input and reply (or question and answer, or role and content)"


@dataclass
class Tally:
    """How many things were left out for each reason, and where the first of them lies."""

    counts: Counter[tuple[Unit, str]] = field(default_factory=Counter)
    places: dict[tuple[Unit, str], str] = field(default_factory=dict)

    def add(self, skip: Skip, place: str) -> None:
        if skip.count:
            self.counts[skip.unit, skip.reason] += skip.count
            self.places.setdefault((skip.unit, skip.reason), place)


@dataclass
class History:
    """What a file holds, whatever any store already has. Only the text to be kept is in memory."""

    name: str
    formats: list[str] = field(default_factory=list)
    pairs: list[PairDraft] = field(default_factory=list)
    summaries: list[SummaryDraft] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    skips: Tally = field(default_factory=Tally)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def read_history(
    file: PathOrFile,
    *,
    day_first: bool | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    progress: OnProgress = ignore_progress,
) -> History:
    """Read a file, archive or folder. Any fault is a `FormatError` with its file and place."""
    zone = find_zone(timezone) if timezone else None
    encoding = check_encoding(encoding) if encoding else None
    history = History(name_of(file))
    understood = False
    for source in sources(file):
        one = _FileReading(source, history, progress)
        try:
            with reading(source.name):
                one.read(encoding)
        except UnknownFormatError:
            if not source.packed:
                raise
            history.skips.add(Skip("file", "it is not a chat history"), source.name)
        else:
            one.settle(day_first, zone)
            understood = True
    if not understood:
        cause = f"it holds no chat history in a known format ({_format_names()})"
        raise UnknownFormatError(sentence(history.name, "", cause))
    history.pairs = _oldest_first(history.pairs)
    return history


class _FileReading:
    """One file on its way into a history. Dates wait for its end, which may settle their order."""

    def __init__(self, source: Source, history: History, progress: OnProgress) -> None:
        self._source, self._history, self._progress = source, history, progress
        self._place = ""
        self._known = False
        self._drafts: list[PairDraft | SummaryDraft] = []
        self._places: list[str] = []
        self._characters = 0

    def read(self, asked_encoding: str | None) -> None:
        source = self._source
        encoding = encoding_of(source, asked_encoding)
        found = self._recognised(records(source, encoding, _is_header, _EXPECTED))
        try:
            for reader, run in groupby(found, key=itemgetter(0)):
                if reader.name not in self._history.formats:
                    self._history.formats.append(reader.name)
                for finding in reader.read(record for _, record in run):
                    self._take(finding)
        except ShapeError as error:
            raise FormatError(sentence(source.name, self._place, error)) from error
        if self._known and not asked_encoding and encoding in (WINDOWS, MIXED):
            self._history.note(
                f"{source.name} was read as {encoding}; if accents look wrong, name its encoding."
            )

    def settle(self, day_first: bool | None, zone: tzinfo | None) -> None:
        """Give each draft its time and its identity, and add it to the history."""
        if day_first is None:
            day_first = order_shown(draft.stamp for draft in self._drafts if draft.stamp)
        pairs = []
        for draft, place in zip(self._drafts, self._places, strict=True):
            self._place = place
            if isinstance(draft, PairDraft):
                time = self._time(draft.stamp, day_first)
                pairs.append(replace(draft, pair=replace(draft.pair, time=time)))
                continue
            start, end = (
                self._shown(stamp, self._time(stamp, day_first), zone)
                for stamp in (draft.start, draft.stamp)
            )
            summary = replace(draft.summary, start=start, time=end)
            self._history.summaries.append(replace(draft, summary=summary))
        # The zone comes after the fingerprint, so that another zone does not make pairs new.
        for draft in identify(pairs, self._source.stem):
            time = self._shown(draft.stamp, draft.pair.time, zone)
            self._history.pairs.append(replace(draft, pair=replace(draft.pair, time=time)))

    def _recognised(self, found: Iterator[Record]) -> Iterator[tuple[Reader, Record]]:
        size, reported = self._source.size // 1000, -1
        for outer in found:
            if (done := min(self._source.stream.tell() // 1000, size)) > reported:
                self._progress(Progress(f"Reading {self._history.name} (kB)", done, size))
                reported = done
            for reader, record in _unwrapped(outer):
                self._place = record.place
                if reader is None:
                    raise self._unknown(record.value)
                self._known = True
                yield reader, record

    def _unknown(self, value: object) -> FormatError:
        keys = ", ".join(map(quoted, list(value)[:6])) if isinstance(value, dict) else ""
        what = f"a record with the keys {keys}" if keys else f"the value {quoted(value)}"
        cause = f'{what} has no "input" and "reply", nor a known shape ({_format_names()})'
        kind = FormatError if self._known else UnknownFormatError
        return kind(sentence(self._source.name, self._place, cause))

    def _take(self, finding: Finding) -> None:
        if isinstance(finding, Skip):
            where = f"{self._source.name}, {self._place}"
            self._history.skips.add(finding, where if self._source.packed else self._place)
        elif isinstance(finding, ProfileDraft):
            self._history.statements += finding.statements
        elif isinstance(finding, Remark):
            self._history.note(finding.text)
        else:
            self._drafts.append(finding)
            self._places.append(self._place)
            item = finding.pair if isinstance(finding, PairDraft) else finding.summary
            self._characters += len(item.text)
            if len(self._drafts) + len(self._history.pairs) > limits.PAIRS:
                raise ShapeError(
                    f"it holds more than the limit of {limits.PAIRS:,} pairs; split it"
                )
            if self._characters > limits.TEXT_BYTES:  # Parquet can repeat a value at no cost
                limit = limits.megabytes(limits.TEXT_BYTES)
                raise ShapeError(f"it holds more than the limit of {limit} of text; split it")

    def _time(self, stamp: Stamp | None, day_first: bool | None) -> datetime | None:
        if stamp is None:
            return None
        if day_first is None and not stamp.ambiguous:
            return stamp.day_first or stamp.month_first
        if day_first is None and stamp.dotted:
            self._history.note("Dates written with dots were read with the day first.")
            return stamp.day_first
        if day_first is None:
            one, other = (f"{t.day} {t:%B}" for t in (stamp.day_first, stamp.month_first) if t)
            cause = (
                f"the date {quoted(stamp.written)} is ambiguous, {one} or {other}; settle it with "
                "--day-first or --month-first (in Python, day_first=True or False)"
            )
            raise AmbiguousDateError(sentence(self._source.name, self._place, cause))
        order = "day" if day_first else "month"
        if (time := stamp.day_first if day_first else stamp.month_first) is None:
            cause = f"the date {quoted(stamp.written)} cannot have its {order} first"
            raise FormatError(sentence(self._source.name, self._place, cause))
        if stamp.ambiguous:
            self._history.note(f"Dates in numbers were read with the {order} first.")
        return time

    def _shown(
        self, stamp: Stamp | None, time: datetime | None, zone: tzinfo | None
    ) -> datetime | None:
        if stamp is None or time is None:
            return None
        if stamp.universal and zone is None:
            self._history.note("The file gives no local time, so this machine's time zone is used.")
        return on_clock(time, zone, universal=stamp.universal)


def _is_header(names: Sequence[str]) -> bool:
    filled = [name for name in names if name]
    return len(filled) > 1 and reader_for(dict.fromkeys(filled)) is not None


def _unwrapped(record: Record) -> Iterator[tuple[Reader | None, Record]]:
    """The record with its reader; or what it wraps, as in {"data": [...]}."""
    value = record.value
    if isinstance(value, list) and reader_for({"messages": value}):
        value = {"messages": value} if value else None
    if value is None or value == {}:
        return
    if reader := reader_for(value):
        yield reader, replace(record, value=value)
        return
    inner = list(value.values()) if isinstance(value, dict) else [value]
    lists = [each for each in inner if isinstance(each, list) and each and reader_for(each[0])]
    if len(lists) != 1:
        yield None, record
        return
    for number, item in enumerate(lists[0], 1):
        yield from _unwrapped(Record(f"{record.place}, entry {number:,}", item, record.group))


def _oldest_first(drafts: list[PairDraft]) -> list[PairDraft]:
    """Apps list the newest conversation first, where memory grows in the order things were said."""
    starts: dict[object, float] = {}
    for draft in drafts:
        if draft.thread is None:
            return drafts
        if draft.pair.time:
            starts.setdefault(draft.thread, instant(draft.pair.time))
    if any(draft.thread not in starts for draft in drafts):
        return drafts
    return sorted(drafts, key=lambda draft: starts[draft.thread])


def _format_names() -> str:
    return ", ".join(reader.name for reader in readers())
