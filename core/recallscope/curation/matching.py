"""Finding a text inside records, whatever its case, spacing or Unicode form."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from recallscope.records.messages import ToolCall
from recallscope.settings import Settings
from recallscope.text.folding import fold_spacing

_MARK = "…"
_ID = re.compile(r"[0-9a-f]{16,64}")
_BEYOND_CHANCE = 10  # characters
_NO_TEXT = {"vector", "candidates", "seconds", "tokens"}


def strings(value: Any) -> Iterator[str]:
    """Every string inside a record, but for settings that the user never changed."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Settings):
        yield from strings(list(value.model_dump(exclude_defaults=True).values()))
    elif isinstance(value, ToolCall):  # its arguments may be numbers
        yield from (value.name, *map(str, value.arguments.values()), *strings(value.arguments))
    elif is_dataclass(value):
        for part in fields(value):
            if part.name not in _NO_TEXT:
                yield from strings(getattr(value, part.name))
    elif isinstance(value, Mapping):
        yield from strings([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from strings(inner)


class Needle:
    """A text that is being forgotten. An empty one is found nowhere."""

    def __init__(self, text: str) -> None:
        self._folded = fold_spacing(text)
        self._pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)

    def is_in(self, text: str) -> bool:
        """Whether a memory's text holds it."""
        return bool(self._folded) and self._folded in fold_spacing(text)

    def is_in_record(self, value: Any) -> bool:
        """Whether any string of a record holds it. A random id that does so by chance is no hit."""
        short = len(self._folded) < _BEYOND_CHANCE
        return any(self.is_in(t) and not (short and _ID.fullmatch(t)) for t in strings(value))

    def scrub(self, value: Any) -> Any:
        """A string, or plain data, with a mark where the text stood."""
        if isinstance(value, dict):
            return {key: self.scrub(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.scrub, value))
        if not isinstance(value, str) or not self.is_in(value):
            return value
        scrubbed = self._pattern.sub(_MARK, value)
        return _MARK if self.is_in(scrubbed) else scrubbed
