"""`recallscope export`."""

import sys
from typing import TYPE_CHECKING

import click

from recallscope.text.plural import counted
from recallscope_workbench.cli.common import open_memory, report, store_options

if TYPE_CHECKING:
    from recallscope.formats.export import ExportFormat


@click.command()
@click.argument("file", required=False)
@click.option(
    "--format",
    type=click.Choice(["jsonl", "csv", "parquet", "lance"], case_sensitive=False),
    help="By default that of FILE's suffix, or else JSON Lines.",
)
@store_options
def command(
    file: str | None, format: "ExportFormat | None", store: str | None, as_json: bool
) -> None:
    """Write the live memory to FILE or standard output: pairs in order, then summaries.

    With --json and no FILE, the rows are printed as one JSON list.
    """
    from recallscope.formats.export import export_rows
    from recallscope.view import snapshot_of

    file = None if file == "-" else file
    if not file and as_json and format not in (None, "jsonl"):
        raise click.UsageError(f"Name a FILE for the {format} export, or leave out --json.")
    if not file and format == "parquet" and sys.stdout.isatty():
        raise click.UsageError("Parquet is not text, so name a FILE to write it to.")
    with open_memory(store) as memory:
        if file:
            rows = memory.export(file, format=format)
            text = f"Wrote {counted(rows, 'row')} to {file}."
            report(as_json, {"file": file, "rows": rows}, text)
        elif as_json:
            report(True, list(export_rows(snapshot_of(memory))), "")
        else:
            memory.export(sys.stdout.buffer, format=format)
            sys.stdout.buffer.flush()
