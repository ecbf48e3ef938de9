"""`recallscope summarise`."""

from typing import Any

import click

from recallscope.errors import ModelError
from recallscope_workbench.cli.common import (
    model_options,
    open_memory,
    progress_bar,
    report,
    store_options,
)


@click.command()
@click.option("--extractive", is_flag=True, help="Copy key sentences; ask no model.")
@click.option("--rewrite", is_flag=True, help="Also have the model rewrite extractive summaries.")
@click.option(
    "--rebuild", is_flag=True, help="First replace the summaries whose windows were cut short."
)
@click.option("--imports", is_flag=True, help="Also have the model read imported pairs closely.")
@model_options
@store_options
def command(
    extractive: bool,
    rewrite: bool,
    rebuild: bool,
    imports: bool,
    store: str | None,
    as_json: bool,
    **models: Any,
) -> None:
    """Make the vectors, readings and summaries that are due, and retry those that failed."""
    if extractive and (rewrite or imports):
        asking = "--rewrite" if rewrite else "--imports"
        raise click.UsageError(f"{asking} asks the model, so it cannot go with --extractive.")
    with open_memory(store, **models) as memory, progress_bar() as progress:
        written = memory.rebuild_tree(progress=progress) if rebuild else 0
        written += memory.summarise(extractive=extractive, retry=True, progress=progress)
        written += memory.rewrite_summaries(progress=progress) if rewrite else 0
        if imports:
            memory.read_imports(progress=progress)
        failures = memory.pending().failures
    report(as_json, {"written": written, "failures": failures}, f"Summaries written: {written:,}.")
    if failures:
        raise ModelError(f"Windows still without a summary: {len(failures)}. {failures[0].reason}")
