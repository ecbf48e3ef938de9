"""Writes the reference tables of `docs/` from the code. Run it with the Python of `.venv`."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import click

import recallscope
from recallscope import Memory, Settings
from recallscope.settings import GROUPS, PRESETS, valid_range
from recallscope.settings.parts import part_weights
from recallscope_workbench.cli import build

DOCS = Path(__file__).resolve().parents[1] / "docs"
MARKER = "<!-- The rest is written by scripts/reference.py. -->\n"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in lines)


def first_paragraph(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())


def settings() -> Iterator[str]:
    yield "## Presets"
    changes = {name: Settings().differences(Settings().with_preset(name)) for name in PRESETS}
    rows = [
        [f"`{name}`", ", ".join(f"`{key}={value}`" for key, value in values.items()) or "none"]
        for name, values in changes.items()
    ]
    yield table(["Preset", "Differences from the defaults"], rows)
    for group in (GROUPS[0], part_weights(), *GROUPS[1:]):
        yield f"## {group.__doc__}"
        rows = [
            [f"`{name}`", _default(field.default), valid_range(name), field.description or ""]
            for name, field in group.model_fields.items()
        ]
        yield table(["Setting", "Default", "Values", "Meaning"], rows)


def _default(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return f'"{text}"' if " " in text else f"`{text}`" if text else "empty"


def commands() -> Iterator[str]:
    root = build()
    for name, command in [("", root), *sorted(root.commands.items())]:
        context = click.Context(command)
        pieces = command.collect_usage_pieces(context)[1:] if name else []
        yield f"## `{' '.join(filter(None, ['recallscope', name, *pieces]))}`"
        yield inspect.cleandoc(command.help or "").replace("\b\n", "")
        records = [
            record
            for option in command.params
            if option.name not in ("store", "as_json") and isinstance(option, click.Option)
            if (record := option.get_help_record(context))
        ]
        if records:
            yield table(["Option", "Meaning"], [[f"`{flag}`", text] for flag, text in records])


def signature(function: Any) -> str:
    """The parameters with their types and defaults, and the result's type."""
    parameters, whole = [], inspect.signature(function)
    for parameter in whole.parameters.values():
        default = parameter.default
        if callable(default) and default is not parameter.empty:
            default = ...
        if parameter.name != "self":
            parameters.append(parameter.replace(default=default))
    return plain(str(whole.replace(parameters=parameters))).replace("Ellipsis", "…")


def plain(types: str) -> str:
    """Types by their bare names."""
    types = types.replace(
        "collections.abc.Callable[[recallscope.records.progress.Progress], None]", "OnProgress"
    )
    types = re.sub(r"(?:typing\.)?Annotated\[([\w.]+), [^\]]*\]", r"\1", types)
    return re.sub(r"\b(?:[a-z_][a-z_0-9]*\.)+(?=[A-Za-z])", "", types).replace("NoneType", "None")


def api() -> Iterator[str]:
    for part in Memory.__mro__[:-2]:
        yield "## " + ("Opening" if part is Memory else first_paragraph(part).rstrip("."))
        for name in (name for name in vars(part) if not name.startswith("_")):
            member = getattr(Memory, name)
            is_property = isinstance(member, property)
            call = signature(member.fget if is_property else member)
            yield f"### `{name}`"
            yield f"    Memory.{name}{call.replace('() ->', ':') if is_property else call}"
            yield inspect.getdoc(member) or ""
    yield "## Results, and other names in `recallscope`"
    rows = []
    for name in sorted(set(recallscope.__all__) - {"Memory"}):
        thing = getattr(recallscope, name)
        listed = ", ".join(
            f"`{field.name}: {plain(inspect.formatannotation(field.type))}`"
            for field in (fields(thing) if is_dataclass(thing) else ())
            if not field.name.startswith("_")
        )
        rows.append([f"`{name}`", first_paragraph(thing), listed])
    yield table(["Name", "Is", "Fields"], rows)


PAGES = {"settings.md": settings, "cli.md": commands, "api.md": api}


def render(page: str) -> str:
    """The page with its own opening and fresh tables."""
    opening = re.split(re.escape(MARKER), (DOCS / page).read_text(encoding="utf-8"))[0]
    return opening + MARKER + "\n" + "\n\n".join(PAGES[page]()) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(render(page), encoding="utf-8")
