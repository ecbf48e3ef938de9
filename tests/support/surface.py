"""The public surface as lines of text. Run this module to add new lines to the pinned list."""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints
from unittest.mock import Mock

import click

import recallscope
from recallscope import errors, slicer
from recallscope.settings import described
from recallscope_workbench import notebook
from recallscope_workbench.cli import build
from recallscope_workbench.proxy.app import create_app

PINNED = Path(__file__).parents[1] / "fixtures" / "public-names.txt"


def surface():
    lines = {f"setting {name}" for name in described()}
    exceptions = [name for name in vars(errors) if name.endswith("Error")]
    for module in (recallscope, errors, slicer, notebook):
        for name in getattr(module, "__all__", exceptions):
            lines.update(_describe(f"{module.__name__}.{name}", getattr(module, name)))
    root = build()
    for name, command in [("", root), *root.commands.items()]:
        for parameter in command.params:
            words = parameter.opts if isinstance(parameter, click.Option) else ["ARGUMENT"]
            lines.update(" ".join(f"command {name} {word}".split()) for word in words)
    routes = create_app(Mock(), Mock()).routes
    lines.update(f"route {method} {one.path}" for one in routes for method in one.methods)
    for kind in _result_types():
        lines.update(
            f"result {kind.__name__}.{field.name}"
            for field in fields(kind)
            if not field.name.startswith("_")
        )
    return lines


def _result_types():
    """The dataclasses that public methods return, and those that their fields lead to."""
    methods = [one for name, one in inspect.getmembers(recallscope.Memory) if name[0] != "_"]
    waiting = [get_type_hints(one).get("return") for one in methods if inspect.isfunction(one)]
    found = set()
    while waiting:
        hint = waiting.pop()
        waiting += get_args(hint)
        if inspect.isclass(hint) and is_dataclass(hint) and hint not in found:
            found.add(hint)
            hints = get_type_hints(hint)
            waiting += (hints[one.name] for one in fields(hint) if one.name[0] != "_")
    return found


def _describe(path, thing):
    yield path
    if inspect.isroutine(thing):
        parameters = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
        for index, parameter in enumerate(parameters):
            if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
                yield f"{path}({index}: {parameter.name})"
            elif parameter.kind == parameter.KEYWORD_ONLY:
                yield f"{path}({parameter.name}=)"
    elif inspect.isclass(thing):
        own = [vars(base) for base in thing.__mro__ if base.__module__.startswith("recallscope")]
        names = {name for members in own for name in members}
        names |= {field.name for field in fields(thing)} if is_dataclass(thing) else set()
        for name in names:
            if not name.startswith(("_", "model_")):
                yield from _describe(f"{path}.{name}", getattr(thing, name, None))


if __name__ == "__main__":
    pinned = set(PINNED.read_text().splitlines()) if PINNED.exists() else set()
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned | surface())))
