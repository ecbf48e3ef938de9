"""`recallscope recall`."""

from dataclasses import asdict
from textwrap import indent
from typing import TYPE_CHECKING, Any

import click

from recallscope.records.memory import format_time
from recallscope_workbench.cli.common import open_memory, report, set_option, store_options
from recallscope_workbench.wording import score_in_parts

if TYPE_CHECKING:
    from recallscope.records.recall import Found

_SHOWN_CHARACTERS = 600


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
    report(as_json, _value(found), _text(found))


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


def _text(found: "Found") -> str:
    search = found.search
    if not search.searched and not found.summary:
        return "This store has no pair to recall yet; import a file or chat."
    scored = {candidate.id: candidate for candidate in search.candidates}
    blocks = [f"Drawn: {len(found.pairs)} of {search.searched:,} pairs, with seed {search.seed}."]
    for rank, pair in enumerate(found.pairs, 1):
        candidate = scored[pair.id]
        parts = {name: part for name, part in candidate.parts.items() if part}
        score = score_in_parts(candidate.score, parts)
        said = (("User", pair.input), ("Assistant", pair.reply))
        lines = [_quoted(f"{speaker}: {message}") for speaker, message in said if message]
        blocks.append("\n".join([f"{rank}. {format_time(pair.time)}, score {score}", *lines]))
    if summary := found.summary:
        heading = f"Summary ({summary.method}), {format_time(summary.time)}"
        blocks.append(f"{heading}\n{_quoted(summary.title)}\n{_quoted(summary.text)}")
    return "\n\n".join([*blocks, *(f"Note: {note.reason}" for note in search.fallbacks)])


def _quoted(text: str) -> str:
    more = len(text) - _SHOWN_CHARACTERS
    tail = f"… ({more:,} more characters; --json has them all)" if more > 0 else ""
    return indent(text[:_SHOWN_CHARACTERS] + tail, "   ")
