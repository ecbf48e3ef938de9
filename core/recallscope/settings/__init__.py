"""Every number that steers memory, validated, in one flat and immutable object."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError, model_validator
from pydantic_core import ErrorDetails

from recallscope.errors import SettingsError
from recallscope.settings.chat import ChatSettings
from recallscope.settings.fields import Group
from recallscope.settings.recall import RECALL_PRESETS, RecallSettings
from recallscope.settings.tree import PruneSettings, SummarySettings

__all__ = ["GROUPS", "PRESETS", "Settings", "valid_range"]

GROUPS: tuple[type[Group], ...] = (RecallSettings, ChatSettings, SummarySettings, PruneSettings)

_FEEDBACK = ("summariser_sees_persona", "summariser_sees_summaries")
PRESETS: Mapping[str, Mapping[str, object]] = {
    name: {**values, **dict.fromkeys(_FEEDBACK, name == "classic")}
    for name, values in RECALL_PRESETS.items()
}


class Settings(PruneSettings, SummarySettings, ChatSettings, RecallSettings):
    """All settings. Derive others with `changed` and `with_preset`."""

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise SettingsError(_explain(error.errors()[0])) from None

    def changed(self, /, **changes: Any) -> "Settings":
        """A copy with `changes`. A `preset` among them is applied first."""
        if not changes:
            return self
        base = self.with_preset(changes.pop("preset")) if "preset" in changes else self
        return Settings(**{**dict(base), **changes})

    def with_preset(self, name: str) -> "Settings":
        """A copy whose recall and feedback settings are the preset's; the rest is kept."""
        if name not in PRESETS:
            raise SettingsError(f"There is no preset {name!r}; choose {', '.join(PRESETS)}.")
        return self.changed(**_preset_values(name))

    @property
    def preset(self) -> str:
        """The preset that these settings equal, or `custom`."""
        for name in PRESETS:
            if all(getattr(self, key) == value for key, value in _preset_values(name).items()):
                return name
        return "custom"

    def differences(self, other: "Settings") -> dict[str, Any]:
        """The values of `other` that differ from these."""
        return {key: value for key, value in other if value != getattr(self, key)}

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.window_overlap * 2 > self.window_size:
            raise ValueError(
                f"window_overlap must be from 0 to {self.window_size // 2}, half of window_size"
            )
        if self.reply_tokens > self.context_tokens - 256:
            raise ValueError(
                f"reply_tokens must be from 1 to {self.context_tokens - 256}, "
                "to leave 256 of context_tokens for the prompt"
            )
        return self


def valid_range(name: str) -> str:
    """What a setting accepts, in words."""
    field = Settings.model_fields[name]
    schema = TypeAdapter(field.rebuild_annotation()).json_schema()
    if "enum" in schema:
        return "one of " + ", ".join(schema["enum"])
    if "minimum" in schema:
        kind = "a whole number" if schema["type"] == "integer" else "a number"
        return f"{kind} from {schema['minimum']:,} to {schema['maximum']:,}"
    words = {"boolean": "true or false", "string": "text", "object": "a mapping", "array": "a list"}
    return words.get(schema.get("type", ""), "of another type")


def _preset_values(name: str) -> dict[str, object]:
    defaults = {key: field.default for key, field in RecallSettings.model_fields.items()}
    return {**defaults, **PRESETS[name]}


def _explain(problem: ErrorDetails) -> str:
    if not problem["loc"]:
        return f"{problem['msg'].removeprefix('Value error, ')}."
    name = str(problem["loc"][0])
    if name not in Settings.model_fields:
        close = get_close_matches(name, Settings.model_fields, n=1)
        return f"There is no setting {name!r}" + (f"; did you mean {close[0]!r}?" if close else ".")
    return f"{name} must be {valid_range(name)}, not {problem['input']!r:.60}."
