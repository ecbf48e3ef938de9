"""What a reader yields, and helpers for safely reading records that may be malformed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from recallscope.formats import limits
from recallscope.formats.dates import Stamp, read_stamp
from recallscope.formats.faults import ShapeError
from recallscope.records.memory import FACTS, MAX_MESSAGE_CHARACTERS, Pair, Summary
from recallscope.records.profile import Statement
from recallscope.text.clean import clean_text

T = TypeVar("T", dict[str, Any], list[Any])
Unit = Literal["pair", "summary", "message", "conversation", "file"]


@dataclass(frozen=True, slots=True, eq=False)
class Thread:
    """One conversation as a file has it. Two with the same name are still two."""

    name: str = ""  # its id in the file, if it has one
    file: object = None  # a token that the conversations of one file share
    is_record: bool = False  # the file has a record for it, and not just rows


@dataclass(frozen=True, slots=True, kw_only=True)
class PairDraft:
    """A pair as a file has it: its id, conversation and fingerprint may be empty."""

    pair: Pair
    stamp: Stamp | None = None
    title: str = ""
    # A token that the pairs of one conversation share, if the format groups them in a record.
    thread: object = None
    exported: bool = False  # a store wrote it, so its id and fingerprint can be believed
    pinned: bool = False
    is_fact: bool = False  # another system remembered it, so it joins the store's own facts
    open: bool = False  # its conversation had not been left
    # Replies gain speakers' names once a second character joins, which must not make them new.
    reply_without_names: str | None = None
    group: Thread = field(default_factory=Thread)
    scoped: str = ""  # the fingerprint that it has in a store from format 1 or 2

    @property
    def without_names(self) -> Pair:
        """The pair that is fingerprinted."""
        return (
            self.pair
            if self.reply_without_names is None
            else replace(self.pair, reply=self.reply_without_names)
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class SummaryDraft:
    """A summary as a file has it: its sources are the ids that the file uses."""

    summary: Summary
    start: Stamp | None = None
    stamp: Stamp | None = None
    title: str = ""  # of its conversation, all of whose pairs may have been pruned
    exported: bool = False
    quarantined: bool = False


@dataclass(frozen=True, slots=True)
class Skip:
    """Something that is left out, and why."""

    unit: Unit
    reason: str
    count: int = 1


@dataclass(frozen=True, slots=True)
class Remark:
    """A sentence on how the file was read."""

    text: str


@dataclass(frozen=True, slots=True)
class ProfileDraft:
    """The entries of the profile that an export lists for one pair."""

    statements: tuple[Statement, ...]


Parsed = PairDraft | SummaryDraft | ProfileDraft | Skip | Remark


def fact(text: str, time: object, origin: str) -> PairDraft | Skip:
    """One of another system's memories, under that system's name."""
    if not text.strip():
        return Skip("pair", "the memory is empty")
    pair = Pair(id="", conversation=FACTS.id, input=text.strip(), reply="", model=origin)
    stamp = read_stamp(time, universal=True)
    return PairDraft(pair=pair, stamp=stamp, title=FACTS.title, is_fact=True)


def part(record: Mapping[str, Any], key: str, kind: type[T]) -> T:
    """The object or list under `key`; an empty one if that is null or absent."""
    value = record.get(key)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise ShapeError(f'"{key}" must be {"a list" if kind is list else "an object"}')
    return value


def objects(record: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    """The objects in the list under `key`."""
    items = [item for item in part(record, key, list) if item is not None]
    if not all(isinstance(item, dict) for item in items):
        raise ShapeError(f'"{key}" must be a list of objects')
    return items


def label(value: object) -> str:
    """A name, title or id as text; empty if the value cannot be one."""
    if isinstance(value, bool) or not isinstance(value, str | int | float) or _is_nan(value):
        return ""
    return clean_text(str(value)[: limits.NAME_CHARACTERS])


def words(value: object, what: str, *, exported: bool = False) -> str:
    """A message's text, fit to be stored. What a store has `exported` may be of any length."""
    if isinstance(value, dict | list | bytes):
        raise ShapeError(f"{what} must be text")
    text = "" if value is None or _is_nan(value) else str(value)
    if len(text) > MAX_MESSAGE_CHARACTERS and not exported:
        raise ShapeError(
            f"{what} has {len(text):,} characters, over the limit of {MAX_MESSAGE_CHARACTERS:,}"
        )
    return clean_text(text)


def _is_nan(value: object) -> bool:
    """pandas writes an empty cell as NaN."""
    return isinstance(value, float) and math.isnan(value)


def is_true(value: object) -> bool:
    """A flag, as JSON or a spreadsheet writes it."""
    return str(value).strip().lower() in ("true", "1", "yes")
