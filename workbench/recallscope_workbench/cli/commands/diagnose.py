"""`recallscope diagnose`."""

import click

from recallscope_workbench.cli.common import open_memory, progress_bar, report_card, store_options


@click.command()
@click.option(
    "--turns",
    type=click.IntRange(1),
    default=300,
    metavar="N",
    help="Examine the latest N turns, and as many imported pairs.",
)
@store_options
def command(turns: int, store: str | None, as_json: bool) -> None:
    """List what is wrong, worst first. Needs no labels and no chat model."""
    with open_memory(store) as memory, progress_bar() as progress:
        found = memory.diagnose(turns=turns, progress=progress)
    report_card(as_json, found)
