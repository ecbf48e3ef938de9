"""A card for any result that has none of its own, so that nothing shows as a raw repr."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from recallscope.records.memory import format_time
from recallscope_workbench.notebook.cards import Card, Section
from recallscope_workbench.wording import shorten

_LISTED = 8
_TELLING = (
    "sentence",
    "question",
    "text",
    "title",
    "name",
    "reason",
    "content",
    "hint",
    "label",
    "id",
)


def record_card(record: Any) -> Card:
    """Its sentence, or else its kind, above its fields in words."""
    rows = [
        (name.replace("_", " ").capitalize(), told)
        for name, value in _fields(record)
        if name != "sentence" and (told := in_words(value))
    ]
    kind, sentence = type(record).__name__, getattr(record, "sentence", "")
    return Card(sentence or kind, kind * bool(sentence), [Section("", rows, folded=len(rows) > 20)])


def list_card(records: Sequence[Any]) -> Card:
    """A line for each."""
    rows = [
        (format_time(one.time) if hasattr(one, "time") else str(at), _line(one))
        for at, one in enumerate(records[:100], 1)
    ]
    about = f"The first {len(rows)} are listed." * (len(rows) < len(records))
    return Card(f"{len(records):,} × {type(records[0]).__name__}", about, [Section("", rows)])


def in_words(value: Any) -> str:
    """Any field's value, briefly."""
    if is_dataclass(value) or isinstance(value, BaseModel):
        return _line(value)
    if isinstance(value, Mapping):
        return in_words([f"{key}: {in_words(one)}" for key, one in value.items()])
    if isinstance(value, list | tuple):
        told = [in_words(one) for one in value[:_LISTED]]
        more = [f"and {len(value) - _LISTED:,} more"] * (len(value) > _LISTED)
        return ("\n" if any(len(one) > 30 for one in told) else ", ").join([*told, *more])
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
    names = (name for name in _TELLING if name not in hidden)
    if told := next(filter(None, (getattr(record, name, "") for name in names)), ""):
        return shorten(str(told), 200)
    return shorten(", ".join(f"{k.replace('_', ' ')} {in_words(v)}" for k, v in shown.items()), 200)
