"""`recallscope eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recallscope.permissions import write_private
from recallscope_workbench.cli.arguments import only_settings
from recallscope_workbench.cli.common import (
    model_options,
    open_memory,
    parse_changes,
    progress_bar,
    report_card,
    set_option,
    store_options,
)

if TYPE_CHECKING:
    from recallscope.audit.evaluation import Evaluation


@click.command()
@click.argument("file", required=False)
@click.option("--sweep", is_flag=True, help="Try other temperatures, N, weights and routes.")
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=A,B,C",
    help="Sweep these values instead. Repeat it to try every combination.",
)
@click.option(
    "--fail-under",
    type=float,
    metavar="SHARE",
    help="Exit with status 1 if recall is below this share, from 0 to 1.",
)
@click.option("--plot", metavar="FILE", help="Write recall against variety and tokens, as HTML.")
@click.option(
    "--generate",
    type=click.IntRange(1),
    metavar="N",
    help="Propose N checks from the history, and run those. A chat model may write some.",
)
@click.option("--save", is_flag=True, help="Also save FILE's or the generated checks.")
@model_options
@set_option
@store_options
def command(
    file: str | None,
    sweep: bool,
    vary: tuple[str, ...],
    fail_under: float | None,
    plot: str | None,
    generate: int | None,
    save: bool,
    changes: dict[str, Any],
    store: str | None,
    as_json: bool,
    **model: Any,
) -> None:
    """Run the saved checks, or those in FILE (JSON Lines, JSON or CSV). Needs no chat model."""
    if fail_under is not None and not 0 <= fail_under <= 1:
        raise click.UsageError(f"--fail-under must be a share from 0 to 1, not {fail_under:g}.")
    if save and not (file or generate):
        raise click.UsageError("--save needs a FILE of checks, or --generate.")
    grid = {name: _values(values) for name, values in parse_changes(vary).items()}
    with open_memory(store, **model) as memory, progress_bar() as progress:
        proposed = memory.propose_checks(generate, progress=progress) if generate else None
        found = memory.evaluate(
            file, checks=proposed, sweep=grid or sweep, progress=progress, **only_settings(changes)
        )
        if save and file:
            memory.load_checks(file)
        if save and proposed:
            memory.keep_checks(proposed)
    if plot:
        from recallscope_workbench.figures.tuning import sweep_figure

        write_private(Path(plot), sweep_figure(found).to_html().encode())
    hints = []
    if all(check.generated and check.generated != "model" for check in found.checks):
        hints.append("No chat model wrote any of these; `recallscope doctor` checks for one.")
    report_card(as_json, found, *hints, value=_value(found))
    if fail_under is not None and found.recall < fail_under - 1e-4:  # the chances' precision
        raise click.ClickException(f"Recall is {found.recall:.4g}, below {fail_under:g}.")


def _values(given: Any) -> Any:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else given


def _value(found: "Evaluation") -> dict[str, Any]:
    results = zip(found.checks, found.current.chances, found.problems, strict=True)
    return {
        "recall": found.recall,
        "variety": found.current.variety,
        "tokens": found.current.tokens,
        "checks": [
            {name: getattr(check, name) for name in ("question", "fact", "expected", "generated")}
            | {"chance": chance, "problem": problem}
            for check, chance, problem in results
        ],
        "trials": found.trials,
        "recommended": found.recommended,
    }
