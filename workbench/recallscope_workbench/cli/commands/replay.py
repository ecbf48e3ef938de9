"""`recallscope replay`."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from recallscope_workbench.cli.arguments import only_settings, turn_id
from recallscope_workbench.cli.common import (
    model_options,
    open_memory,
    progress_bar,
    report_card,
    set_option,
    store_options,
)

if TYPE_CHECKING:
    from recallscope.audit.replay import Replay


@click.command()
@click.argument("turn", default="last")
@click.option("--seed", type=int, help="Another draw, in place of the turn's own.")
@click.option(
    "--without",
    metavar="ID",
    help="Did this memory matter? Have the model answer with and without it, for 4 seeds.",
)
@set_option
@model_options
@store_options
def command(
    turn: str,
    seed: int | None,
    without: str | None,
    changes: dict[str, Any],
    store: str | None,
    as_json: bool,
    **models: str | None,
) -> None:
    """Run TURN (an id, a number, or last) again, against memory as it stood. Changes nothing."""
    if without and (changes or seed is not None):
        raise click.UsageError("--without takes the turn as it was, so leave out --set and --seed.")
    with open_memory(store, create=False, background=False, **models) as memory:
        chosen = turn_id(memory, turn)
        if without:
            with progress_bar() as progress:
                found = memory.influence(without, turn=chosen, progress=progress)
            report_card(as_json, found)
        else:
            replay = memory.replay(chosen, seed=seed, **only_settings(changes))
            report_card(as_json, replay, value=_value(replay))


def _value(replay: "Replay") -> dict[str, Any]:
    sides = {
        name: {
            "seed": side.search.seed,
            "recalled": side.prompt.recalled,
            "mentioned": side.prompt.mentioned,
            "tokens": side.prompt.tokens,
            "candidates": side.search.candidates,
        }
        for name, side in (("before", replay.before), ("after", replay.after))
    }
    return {field.name: getattr(replay, field.name) for field in fields(replay)} | sides
