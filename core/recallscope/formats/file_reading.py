"""Reading one file of an import, and adding what it holds to the `History`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from recallscope.errors import FormatError
from recallscope.formats import limits
from recallscope.formats.coverage import Coverage, prose_size
from recallscope.formats.dates import Stamp, infer_day_first, local_time
from recallscope.formats.drafts import PairDraft, Parsed, ProfileDraft, Remark, Skip, SummaryDraft
from recallscope.formats.faults import (
    AmbiguousDateError,
    ShapeError,
    UnknownFormatError,
    quoted,
    sentence,
)
from recallscope.formats.files.rows import PARQUET, Record, encoding_of, records
from recallscope.formats.files.sources import Source
from recallscope.formats.history import History
from recallscope.formats.identity import identify
from recallscope.formats.messages import NO_TEXT, OTHER_BRANCH, UNKNOWN_PART, UNKNOWN_ROLE
from recallscope.formats.readers import Reader, reader_for, readers
from recallscope.records.progress import OnProgress, Progress

_EXPECTED = "the columns input and reply (or question and answer, or role and content)"
_MOST_BAD_RECORDS = 20  # records at the start, before a file counts as unknown


class Unread(NamedTuple):
    """Text that was neither imported nor left out on purpose."""

    characters: int = 0
    cause: str = ""


class FileReading:
    """Call `read`, then `finish`. Dates come last, since any row may show if the day is first."""

    def __init__(self, source: Source, history: History, progress: OnProgress) -> None:
        self._source, self._history, self._progress = source, history, progress
        self._place = ""
        self._reader: Reader | None = None
        self._bad_records: list[tuple[str, str]] = []  # the place and the cause of each
        self._coverage = Coverage()
        self._skips: list[tuple[Skip, str]] = []
        self._drafts: list[PairDraft | SummaryDraft] = []
        self._places: list[str] = []
        self._has_statements = False
        self._bad_characters = 0
        self.characters = 0  # of the text that is imported
        self.unread = Unread()

    def read(self, asked_encoding: str | None) -> None:
        source = self._source
        encoding = encoding_of(source, asked_encoding)
        found = self._recognised(records(source, encoding, _is_header, _EXPECTED))
        try:
            for reader, run in groupby(found, key=itemgetter(0)):
                if reader.name not in self._history.formats:
                    self._history.formats.append(reader.name)
                own = (record for _, record in run)
                for finding in (
                    self._read_separately(reader, own)
                    if reader.by_conversation
                    else reader.read(own)
                ):
                    self._add(finding)
        except ShapeError as error:
            raise FormatError(sentence(source.name, self._place, error)) from error
        self._report_skips()
        if encoding not in (PARQUET, *self._history.encodings):
            self._history.encodings.append(encoding)

    def _read_separately(self, reader: Reader, records: Iterable[Record]) -> Iterator[Parsed]:
        for record in records:
            try:
                yield from list(reader.read(iter([record])))
            except ShapeError as error:
                self._bad_records.append((record.place, str(error)))
                self._bad_characters += prose_size(record.value)

    def _report_skips(self) -> None:
        """Count what is in no pair. A file that gives nothing at all is an error."""
        name, history = self._source.name, self._history
        reasons = Counter[str]()
        for skip, _ in self._skips:
            reasons[skip.reason] += skip.count
        if self._reader:
            self.unread = self._unread(self._reader, reasons)
        if self._bad_records and not self._drafts:
            raise self._bad_record_error()
        if not (self._drafts or self._has_statements):
            why = f" (left out: {'; '.join(list(reasons)[:3])})" if reasons else ""
            cause = f"it holds no message that can be imported{why}"
            raise UnknownFormatError(sentence(name, "", cause))
        self._skips += [(Skip("conversation", cause), place) for place, cause in self._bad_records]
        counted = sum(
            n for why, n in reasons.items() if why.endswith((OTHER_BRANCH, NO_TEXT, UNKNOWN_ROLE))
        )
        if not self._bad_records and (misplaced := self._coverage.misplaced(counted)):
            self._skips.append((misplaced, ""))
        for skip, place in self._skips:
            history.skips.add(
                skip, f"{name}, {place}".rstrip(", ") if self._source.packed else place
            )

    def _unread(self, reader: Reader, reasons: Counter[str]) -> Unread:
        keys = self._coverage.unread(
            open_ended=reader.open_ended, alternatives=reasons[OTHER_BRANCH]
        )
        inside = f"in {self._source.name}, " if self._source.packed else ""
        if self._bad_records and 2 * self._bad_characters >= keys.total():
            place, cause = self._bad_records[0]
            return Unread(max(self._bad_characters, keys.total()), f"{inside}at {place}, {cause}")
        under = " and ".join(quoted(key) for key, _ in keys.most_common(2))
        why = next(
            (f" ({one})" for one in reasons if one.endswith((UNKNOWN_ROLE, UNKNOWN_PART))), ""
        )
        return Unread(keys.total(), f"{inside}most of that stands under {under}{why}")

    def finish(self, day_first: bool | None, zone: tzinfo | None) -> None:
        """Give each draft its time and its identity, and add it to the history."""
        if day_first is None:
            day_first = infer_day_first(draft.stamp for draft in self._drafts if draft.stamp)
        pairs = []
        for draft, place in zip(self._drafts, self._places, strict=True):
            self._place = place
            if isinstance(draft, PairDraft):
                time = self._time(draft.stamp, day_first)
                pairs.append(replace(draft, pair=replace(draft.pair, time=time)))
                continue
            start, end = (
                self._local_time(stamp, self._time(stamp, day_first), zone)
                for stamp in (draft.start, draft.stamp)
            )
            summary = replace(draft.summary, start=start, time=end)
            self._history.summaries.append(replace(draft, summary=summary))
        # Fingerprint before applying the zone, so that importing in another zone adds no copies.
        for draft in identify(pairs, self._source.stem):
            time = self._local_time(draft.stamp, draft.pair.time, zone)
            self._history.pairs.append(replace(draft, pair=replace(draft.pair, time=time)))

    def _recognised(self, found: Iterator[Record]) -> Iterator[tuple[Reader, Record]]:
        size, reported = self._source.size // 1000, -1
        for outer in found:
            if (done := min(self._source.stream.tell() // 1000, size)) > reported:
                self._progress(Progress(f"Reading {self._history.name} (kB)", done, size))
                reported = done
            if not (isinstance(outer.value, dict) and "fingerprint" in outer.value):
                self._coverage.note_record(outer.value)  # our own export is read whole
            for reader, record in _unwrapped(outer):
                self._place = record.place
                if reader:
                    self._check_bad_records(reader)
                    self._reader = reader
                    yield reader, record
                else:
                    self._bad_records.append((record.place, _unknown(record.value)))
                    self._bad_characters += prose_size(record.value)
                    self._check_bad_records(self._reader)

    def _check_bad_records(self, reader: Reader | None) -> None:
        """A bad conversation in an app's export is skipped. A bad row is an error."""
        may_skip = reader.by_conversation if reader else len(self._bad_records) <= _MOST_BAD_RECORDS
        if self._bad_records and not may_skip:
            raise self._bad_record_error()

    def _bad_record_error(self) -> FormatError:
        kind = FormatError if self._reader else UnknownFormatError
        return kind(sentence(self._source.name, *self._bad_records[0]))

    def _add(self, finding: Parsed) -> None:
        if isinstance(finding, Skip):
            if finding.count:
                self._skips.append((finding, self._place))
        elif isinstance(finding, ProfileDraft):
            self._history.statements += finding.statements
            self._has_statements = True
        elif isinstance(finding, Remark):
            self._history.note(finding.text)
        else:
            self._drafts.append(finding)
            self._places.append(self._place)
            item = finding.pair if isinstance(finding, PairDraft) else finding.summary
            self.characters += len(item.text)
            self._coverage.note_imported([item.text, item.conversation, finding.title])
            if len(self._drafts) + len(self._history.pairs) > limits.PAIRS:
                raise ShapeError(
                    f"it holds more than the limit of {limits.PAIRS:,} pairs; split it"
                )
            if self.characters > limits.TEXT_BYTES:  # Parquet can repeat a value at no cost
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

    def _local_time(
        self, stamp: Stamp | None, time: datetime | None, zone: tzinfo | None
    ) -> datetime | None:
        if stamp is None or time is None:
            return None
        if stamp.universal and zone is None:
            self._history.note("The file gives no local time, so this machine's time zone is used.")
        return local_time(time, zone, universal=stamp.universal)


def _unknown(value: object) -> str:
    keys = ", ".join(map(quoted, list(value)[:6])) if isinstance(value, dict) else ""
    what = f"a record with the keys {keys}" if keys else f"the value {quoted(value)}"
    return f'{what} has no "input" and "reply", nor a known shape ({format_names()})'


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


def format_names() -> str:
    """For a message that lists what can be read."""
    return ", ".join(reader.name for reader in readers())
