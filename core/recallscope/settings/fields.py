"""How a setting describes itself, so that forms, help and the manual are built from one place."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Group(BaseModel):
    """Related settings. `Settings` joins the groups into one flat namespace."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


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
