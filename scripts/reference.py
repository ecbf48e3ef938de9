"""Writes the reference pages of `docs/` from the code. Run it with the Python of `.venv`."""

import inspect
import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
# An option that this many commands share is described once, at the top.
SHARED_BY = 4


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {' '.join(item.split())}" for item in items)


def first_paragraph(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())


def settings() -> Iterator[str]:
    yield "## Presets"
    changes = {name: Settings().differences(Settings().with_preset(name)) for name in PRESETS}
    yield bullets(
        f"`{name}`: "
        + (", ".join(f"`{key}={value}`" for key, value in values.items()) or "the defaults")
        for name, values in changes.items()
    )
    for group in (GROUPS[0], part_weights(), *GROUPS[1:]):
        yield f"## {group.__doc__}"
        yield bullets(
            f"`{name}={_default(field.default)}`{_values(name)}: {field.description or ''}"
            for name, field in group.model_fields.items()
        )


def _default(value: object) -> str:
    return f'"{value}"' if " " in str(value) else str(value)


def _values(name: str) -> str:
    """A range or a choice in brackets. The default shows the type of any other setting."""
    words = valid_range(name)
    if words.startswith("one of "):
        return f" ({words.removeprefix('one of ')})"
    _, is_range, bounds = words.partition(" from ")
    return f" ({bounds})" if is_range else ""


def _options(command: click.Command) -> list[tuple[str, str]]:
    """Each option's flag and help, less `--store` and `--json`, which the page's opening has."""
    records = (
        option.get_help_record(click.Context(command))
        for option in command.params
        if isinstance(option, click.Option) and option.name not in ("store", "as_json")
    )
    return [
        (flag.replace("INTEGER RANGE", "INTEGER"), _without_range(text))
        for flag, text in filter(None, records)
    ]


def _without_range(text: str) -> str:
    """Click ends a help text with a note such as `[default: 11435; 0<=x<=65535]`."""
    return re.sub(r"(; )?(\d+<=)?x[<>]=\d+", "", text).removesuffix("[]")


def commands() -> Iterator[str]:
    root = build()
    named = {"": root, **dict(sorted(root.commands.items()))}
    uses = Counter(option for command in named.values() for option in _options(command))
    shared = [option for option, count in uses.items() if count >= SHARED_BY]
    yield "## Shared options"
    yield bullets(f"`{flag}`: {text}" for flag, text in shared)
    for name, command in named.items():
        pieces = command.collect_usage_pieces(click.Context(command))[1:] if name else []
        options = _options(command)
        pieces += [f"[{option[0].split()[0]}]" for option in options if option in shared]
        yield f"## `{' '.join([name or 'recallscope', *pieces])}`"
        yield inspect.cleandoc(command.help or "").replace("\b\n", "")
        if own := [option for option in options if option not in shared]:
            yield bullets(f"`{flag}`: {text}" for flag, text in own)


def signature(function: Any) -> str:
    """The parameters with their defaults, and the result's type."""
    whole = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty, default=_short(parameter.default))
        for parameter in whole.parameters.values()
        if parameter.name != "self"
    ]
    text = str(whole.replace(parameters=parameters)).removesuffix(" -> None")
    return re.sub(r"\b(?:[a-z_][a-z_0-9]*\.)+(?=[A-Z])", "", text).replace("Ellipsis", "…")


def _short(default: object) -> object:
    is_long = default is not inspect.Parameter.empty and len(repr(default)) > 30
    return ... if is_long else default


def _member(name: str) -> str:
    member = getattr(Memory, name)
    is_property = isinstance(member, property)
    call = signature(member.fget).removeprefix("()") if is_property else signature(member)
    return f"`{name}{call}`: {inspect.getdoc(member)}"


def _export(name: str) -> str:
    thing = getattr(recallscope, name)
    names = [field.name for field in fields(thing)] if is_dataclass(thing) else []
    listed = ", ".join(one for one in names if not one.startswith("_"))
    return f"`{name}{f'({listed})' if listed else ''}`: {first_paragraph(thing)}"


def api() -> Iterator[str]:
    for part in Memory.__mro__[:-2]:
        yield "## " + ("Opening" if part is Memory else first_paragraph(part).rstrip("."))
        yield bullets(_member(name) for name in vars(part) if not name.startswith("_"))
    yield "## Results and their fields, and other names in `recallscope`"
    yield bullets(map(_export, sorted(set(recallscope.__all__) - {"Memory"})))


PAGES = {"settings.md": settings, "cli.md": commands, "api.md": api}


def render(page: str) -> str:
    """The page with its own opening and a fresh reference."""
    opening = re.split(re.escape(MARKER), (DOCS / page).read_text(encoding="utf-8"))[0]
    return opening + MARKER + "\n" + "\n\n".join(PAGES[page]()) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(render(page), encoding="utf-8")
