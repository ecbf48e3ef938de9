"""`recallscope recall`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from recallscope_workbench.cli.common import open_memory, report_card, set_option, store_options

if TYPE_CHECKING:
    from recallscope.records.recall import Found


@click.command()
@click.argument("text")
@click.option("-n", type=int, metavar="N", help="How many pairs. By default, the store's setting.")
@click.option(
    "--temperature", type=float, metavar="T", help="0 takes the best; higher draws wider."
)
@click.option("--seed", type=int, help="Repeat an earlier draw.")
@set_option
@store_options
def command(
    text: str,
    n: int | None,
    temperature: float | None,
    seed: int | None,
    changes: dict[str, Any],
    store: str | None,
    as_json: bool,
) -> None:
    """Show what TEXT brings to mind. Needs no chat model, and changes nothing."""
    named = {"n": n, "temperature": temperature}
    changes |= {name: value for name, value in named.items() if value is not None}
    with open_memory(store) as memory:
        # Checked first, so that a name like `seed` is refused as a setting.
        settings = memory.settings.changed(**changes)
        found = memory.recall(text, seed=seed, **memory.settings.differences(settings))
    report_card(as_json, found, value=_value(found))


def _value(found: "Found") -> dict[str, Any]:
    scored = {candidate.id: candidate for candidate in found.search.candidates}
    pairs = [
        {name: getattr(pair, name) for name in ("id", "conversation", "time", "input", "reply")}
        | {name: getattr(scored[pair.id], name) for name in ("score", "parts", "probability")}
        for pair in found.pairs
    ]
    return {
        "pairs": pairs,
        "summary": found.summary and asdict(found.summary),
        "searched": found.search.searched,
        "seed": found.search.seed,
        "fallbacks": found.search.fallbacks,
    }
