"""The public surface as lines of text. Run this module to add new lines to the pinned list."""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path

import click

import recallscope
from recallscope import errors, slicer
from recallscope.settings import described
from recallscope_workbench import notebook
from recallscope_workbench.cli import build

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
    return lines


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
