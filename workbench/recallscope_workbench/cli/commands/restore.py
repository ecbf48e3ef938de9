"""`recallscope restore`."""

import click

from recallscope_workbench.cli.common import report, store_options, store_path


@click.command()
@click.argument("file")
@store_options
def command(file: str, store: str | None, as_json: bool) -> None:
    """Make a new store from the backup in FILE."""
    from recallscope import Memory

    path = store_path(store)
    Memory.restore(file, path)
    report(as_json, {"store": path}, f"Restored to {path}.")
