"""Helpers for the commands that explain recall: turn ids and `--set` names."""

from typing import TYPE_CHECKING, Any

from recallscope.errors import NotFoundError

if TYPE_CHECKING:
    from recallscope import Memory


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
