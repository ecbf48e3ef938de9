"""`recallscope reembed`."""

import click

from recallscope_workbench.cli.common import open_memory, progress_bar, report, store_options


@click.command()
@click.argument("embedder")
@store_options
def command(embedder: str, store: str | None, as_json: bool) -> None:
    """Move the store to EMBEDDER, a sentence-transformers name or folder. Safe to interrupt."""
    with open_memory(store) as memory, progress_bar() as progress:
        count = memory.reembed(embedder, progress=progress)
        name = memory.embedder
    report(as_json, {"embedder": name, "embedded": count}, f"Embedded {count:,} texts with {name}.")
