"""A card for any result that has none of its own, so that nothing shows as a raw repr."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import singledispatch
from typing import Any

from pydantic import BaseModel

from recallscope.records.memory import format_time
from recallscope_workbench.cards.card import Card, Section
from recallscope_workbench.wording import shorten

_LISTED = 8
# A record is summed up by the first of these fields that it has.
_SUMMARY_FIELDS = "sentence question text title name reason content hint label id".split()  # noqa: SIM905


@singledispatch
def card_of(record: Any) -> Card:
    """A result's card. By default, its sentence or class name over a row for each field."""
    rows = [
        (name.replace("_", " ").capitalize(), text)
        for name, value in _fields(record)
        if name != "sentence" and (text := in_words(value))
    ]
    kind, sentence = type(record).__name__, getattr(record, "sentence", "")
    sections = [Section("", rows, folded=len(rows) > 20)]
    return Card(sentence, kind, sections) if sentence else Card(kind, "", sections)


def list_card(records: Sequence[Any]) -> Card:
    """One line for each of the first 100 records."""
    rows = [
        (format_time(one.time) if hasattr(one, "time") else str(at), _line(one))
        for at, one in enumerate(records[:100], 1)
    ]
    about = f"The first {len(rows)} are listed." if len(rows) < len(records) else ""
    return Card(f"{len(records):,} × {type(records[0]).__name__}", about, [Section("", rows)])


def in_words(value: Any) -> str:
    """Any field's value, briefly."""
    if is_dataclass(value) or isinstance(value, BaseModel):
        return _line(value)
    if isinstance(value, Mapping):
        return in_words([f"{key}: {in_words(one)}" for key, one in value.items()])
    if isinstance(value, list | tuple):
        text = [in_words(one) for one in value[:_LISTED]]
        more = [f"and {len(value) - _LISTED:,} more"] if len(value) > _LISTED else []
        return ("\n" if any(len(one) > 30 for one in text) else ", ").join([*text, *more])
    if isinstance(value, datetime):
        return format_time(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)


def _fields(record: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(record, BaseModel):
        yield from record
    else:
        yield from ((one.name, getattr(record, one.name)) for one in fields(record) if one.repr)


def _line(record: Any) -> str:
    shown = dict(_fields(record))
    hidden = {one.name for one in fields(record)} - shown.keys() if is_dataclass(record) else set()
    names = (name for name in _SUMMARY_FIELDS if name not in hidden)
    if text := next(filter(None, (getattr(record, name, "") for name in names)), ""):
        return shorten(str(text), 200)
    return shorten(", ".join(f"{k.replace('_', ' ')} {in_words(v)}" for k, v in shown.items()), 200)
