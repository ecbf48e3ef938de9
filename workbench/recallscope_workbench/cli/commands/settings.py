"""`recallscope settings`."""

import json

import click

from recallscope_workbench.cli.common import open_memory, parse_changes, report, store_options


@click.command()
@click.argument("assignments", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--undo", is_flag=True, help="Take back the latest change.")
@store_options
def command(assignments: tuple[str, ...], undo: bool, store: str | None, as_json: bool) -> None:
    """Show the store's settings, or change some, such as temperature=0.5 or preset=research."""
    if undo and assignments:
        raise click.UsageError("Give either --undo or new values.")
    changes = parse_changes(assignments)
    with open_memory(store, create=bool(changes)) as memory:
        if undo:
            memory.undo_configure()
        settings = memory.configure(**changes) if changes else memory.settings
    values = {"preset": settings.preset, **settings.model_dump(mode="json")}
    lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items())
    report(as_json, values, "\n".join(lines))
