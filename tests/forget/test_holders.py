"""Every stored record, and every field of one that can hold a string, has a place in the table."""

from dataclasses import fields, is_dataclass
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import JsonValue

from recallscope import Settings
from recallscope.forget.holders import TEXT_FIELDS
from recallscope.store.entries import Entry


def leaves(hint):
    if get_origin(hint) in (Literal, np.ndarray) or "NDArray" in str(hint):
        return set()
    return set().union(*map(leaves, get_args(hint))) if get_args(hint) else {hint}


def hints(record):
    if record is Settings:
        return {name: field.annotation for name, field in Settings.model_fields.items()}
    known = get_type_hints(record)
    return {field.name: known[field.name] for field in fields(record)}


def is_record(leaf):
    return leaf is Settings or is_dataclass(leaf)


def test_the_table_is_exhaustive():
    stored, waiting = set(), set(get_args(Entry))
    while waiting:
        stored.add(record := waiting.pop())
        by_field = {name: leaves(hint) for name, hint in hints(record).items()}
        nesting = {name for name, found in by_field.items() if any(map(is_record, found))}
        wordy = {name for name, found in by_field.items() if found & {str, Any, JsonValue}}
        holder = TEXT_FIELDS[record]
        placed = " ".join(getattr(holder, role.name) for role in fields(holder)).split()
        assert sorted(placed) == sorted(nesting | wordy), record
        assert set(holder.parts.split()) == nesting, record
        waiting |= {
            leaf for found in by_field.values() for leaf in found if is_record(leaf)
        } - stored
    assert stored == TEXT_FIELDS.keys()
