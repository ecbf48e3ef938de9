"""`recallscope backup`."""

from pathlib import Path

import click

from recallscope_workbench.cli.common import open_memory, report, store_options


@click.command()
@click.argument("file")
@store_options
def command(file: str, store: str | None, as_json: bool) -> None:
    """Write everything, traces and settings included, to FILE."""
    exists = Path(file).expanduser().exists()
    replaced = ", in place of this store's earlier backup" if exists else ""
    with open_memory(store) as memory:
        memory.backup(file)
    report(as_json, {"file": file}, f"Backed up to {file}{replaced}.")
