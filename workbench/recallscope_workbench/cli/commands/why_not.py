"""`recallscope why-not`."""

from typing import TYPE_CHECKING, Any

import click

from recallscope_workbench.cli.common import open_memory, report, set_option, store_options
from recallscope_workbench.cli.lines import checked, memory_line, turn_id

if TYPE_CHECKING:
    from recallscope.audit.rank import Ranked
    from recallscope.audit.why_not import WhyNot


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
            **checked(changes),
        )
        if mend:
            mended = memory.mend(answer)
            report(as_json, mended, mended.sentence)
            return
    report(as_json, answer, _text(answer))


def _text(answer: "WhyNot") -> str:
    lines = [f"{answer.verdict}: {answer.sentence}"]
    if answer.memory:
        lines += ["", f"Memory: {memory_line(answer.memory)}"]
    if answer.match and answer.match.strength < 1:
        lacks = ", ".join(answer.match.missing)
        lines.append("  matched loosely" + (f"; it does not say: {lacks}" if lacks else ""))
    if answer.place:
        lines.append(_score(answer.place))
    if answer.rival:
        lines += [f"Beaten by: {memory_line(answer.rival.item)}", _score(answer.rival)]
    lines += [f"Kept by: {memory_line(summary)}" for summary in answer.kept_by]
    label = "Also said in" if answer.memory else "Nearest"
    lines += [f"{label}: {memory_line(match.item)}" for match in answer.nearest]
    if answer.mend:
        lines += ["", answer.mend.sentence, "Do it with: --mend"]
    if answer.remedy:
        flags = " ".join(f"--set {name}={value}" for name, value in answer.remedy.changes.items())
        lines += ["", answer.remedy.sentence, f"Try it with: {flags}"]
    return "\n".join([*lines, *(f"Note: {note}" for note in answer.notes)])


def _score(place: "Ranked") -> str:
    parts = ", ".join(f"{name} {value:.2f}" for name, value in place.parts.items())
    return f"  score {place.score:.2f} ({parts})"
