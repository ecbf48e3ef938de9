"""`recallscope diagnose`."""

import click

from recallscope_workbench.cli.common import open_memory, progress_bar, report, store_options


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
    parts = [found.sentence]
    for number, problem in enumerate(found.problems, 1):
        ids = [
            f"{name} {id}"
            for name in ("turn", "imported", "memory")
            if (id := getattr(problem, name))
        ]
        lines = [f"{number}. {problem.sentence}", problem.doubt, problem.remedy, ", ".join(ids)]
        parts.append("\n   ".join(filter(None, lines)))
    report(as_json, found, "\n\n".join([*parts, *found.notes]))
