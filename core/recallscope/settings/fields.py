"""How a setting describes itself, so that forms, help and the manual are built from one place."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from recallscope.text.clean import clean_text


class Group(BaseModel):
    """Related settings. `Settings` joins the groups into one flat namespace."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {cls._storable(key): cls._storable(inner) for key, inner in value.items()}
        return clean_text(value) if isinstance(value, str) else value


def setting(
    default: Any,
    title: str,
    description: str,
    *,
    low: float | None = None,
    high: float | None = None,
    advanced: bool = False,
    multiline: bool = False,
) -> Any:
    """Declare a field with its label, its one line of help and its inclusive range."""
    return Field(
        default,
        title=title,
        description=description,
        ge=low,
        le=high,
        json_schema_extra={"advanced": advanced, "multiline": multiline},
    )
