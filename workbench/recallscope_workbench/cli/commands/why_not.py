"""`recallscope why-not`."""

from typing import Any

import click

from recallscope_workbench.cli.arguments import only_settings, turn_id
from recallscope_workbench.cli.common import open_memory, report_card, set_option, store_options


@click.command()
@click.argument("question", required=False)
@click.option("--fact", metavar="TEXT", help="What you expected to be recalled, in any words.")
@click.option("--memory", "memory_id", metavar="ID", help="The memory you expected, by its id.")
@click.option(
    "--turn", metavar="TURN", help="A past turn in place of QUESTION: its id, its number, or last."
)
@click.option("--seed", type=int, help="Another draw. By default 0, or the turn's own seed.")
@click.option("--mend", is_flag=True, help="Carry out the mend that is offered, and replay.")
@set_option
@store_options
def command(
    question: str | None,
    fact: str | None,
    memory_id: str | None,
    turn: str | None,
    seed: int | None,
    mend: bool,
    changes: dict[str, Any],
    store: str | None,
    as_json: bool,
) -> None:
    """Say why a fact is, or is not, recalled for QUESTION, and what would bring it in."""
    if (fact is None) == (memory_id is None):
        raise click.UsageError("Say what you expected with either --fact TEXT or --memory ID.")
    if (question is None) == (turn is None):
        raise click.UsageError("Give either a QUESTION, or a past turn with --turn.")
    with open_memory(store) as memory:
        answer = memory.why_not(
            question,
            fact=fact,
            memory=memory_id,
            turn=turn_id(memory, turn),
            seed=seed,
            **only_settings(changes),
        )
        if mend:
            report_card(as_json, memory.mend(answer))
            return
    hints = ["Mend it with: --mend"] if answer.mend else []
    if answer.remedy:
        flags = " ".join(f"--set {name}={value}" for name, value in answer.remedy.changes.items())
        hints.append(f"Try it with: {flags}")
    report_card(as_json, answer, *hints)
