"""`recallscope check`."""

from dataclasses import asdict

import click

from recallscope.errors import StoreError
from recallscope_workbench.cli.common import open_memory, report, store_options


@click.command()
@store_options
def command(store: str | None, as_json: bool) -> None:
    """Verify the store; exit 0 if it is whole."""
    with open_memory(store) as memory:
        health, pending = memory.check(), memory.pending()
    lines = [
        *(health.problems or ["The store is whole."]),
        f"Pairs: {health.pairs:,}. Summaries: {health.summaries:,}. "
        f"Megasummaries: {health.megasummaries:,}. Turns: {health.turns:,}.",
    ]
    if pending.summaries or pending.vectors:
        lines.append(
            f"Still to be made: {pending.summaries:,} summaries and {pending.vectors:,} vectors; "
            "run `recallscope summarise`."
        )
    report(as_json, {"ok": health.ok, **asdict(health), "pending": pending}, "\n".join(lines))
    if not health.ok:
        raise StoreError(f"The store is not whole: {health.problems[0]}")
