"""`recallscope salvage`."""

from dataclasses import asdict

import click

from recallscope.text.plural import counted
from recallscope_workbench.cli.common import report, store_options, store_path


@click.command()
@click.option("--to", required=True, metavar="PATH", help="A new folder for what is saved.")
@store_options
def command(to: str, store: str | None, as_json: bool) -> None:
    """Copy all that can be read of a damaged store into a new one. The old one is untouched."""
    from recallscope import Memory

    saved = Memory.salvage(store_path(store), to)
    lines = [
        f"Saved {counted(saved.pairs, 'pair')}, {counted(saved.summaries, 'summary')} and "
        f"{counted(saved.turns, 'turn')} to {to}.",
        *(saved.lost or ["Nothing was found to be lost."]),
    ]
    report(as_json, {"store": to, **asdict(saved)}, "\n".join(lines))
