"""Helpers for the commands that explain recall: turn ids, `--set` names and one-line memories."""

from typing import TYPE_CHECKING, Any

from recallscope.errors import NotFoundError
from recallscope.records.memory import Item, format_time
from recallscope_workbench.wording import shorten

if TYPE_CHECKING:
    from recallscope import Memory

_SHOWN_CHARACTERS = 110


def turn_id(memory: "Memory", word: str | None) -> str | None:
    """The id of the turn that `word` names: by id, by its number from 1, or as `last`."""
    if word is None or word == "last":
        return None
    ids = [turn.id for turn in memory.turns()]
    if word in ids or not (word.isdecimal() and len(word) < 10):
        return word
    if not 1 <= int(word) <= len(ids):
        raise NotFoundError(f"There is no turn {word}; this store has {len(ids):,}.")
    return ids[int(word) - 1]


def only_settings(changes: dict[str, Any]) -> dict[str, Any]:
    """Refuse names that are not settings, since `--set fact=1` would pass for another argument."""
    from recallscope.settings import Settings, described

    unknown = changes.keys() - {*described(), "preset"}
    Settings(**{name: changes[name] for name in unknown})
    return changes


def one_line(text: str) -> str:
    """The start of a text, short enough for a terminal's line."""
    return shorten(text, _SHOWN_CHARACTERS)


def memory_line(item: Item) -> str:
    """A memory's id, date and first words."""
    return f"[{item.kind} {item.id}, {format_time(item.time)}] {one_line(item.text) or '(erased)'}"
