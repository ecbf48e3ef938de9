"""`recallscope forget`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from recallscope_workbench.cli.common import (
    model_options,
    open_memory,
    plain,
    progress_bar,
    report,
    store_options,
)
from recallscope_workbench.cli.lines import one_line
from recallscope_workbench.wording import expired_warning

if TYPE_CHECKING:
    from recallscope.curation.forget import ForgetPlan

_SHOWN = 20


@click.command()
@click.argument("text", required=False)
@click.option(
    "--id", "ids", multiple=True, metavar="ID", help="A memory to forget. May be repeated."
)
@click.option("--conversation", metavar="ID", help="A whole conversation to forget.")
@click.option("--echoes", is_flag=True, help="Also forget later replies that repeated it.")
@click.option("--yes", is_flag=True, help="Do not ask. Without it, a preview comes first.")
@model_options
@store_options
def command(
    text: str | None,
    ids: tuple[str, ...],
    conversation: str | None,
    echoes: bool,
    yes: bool,
    store: str | None,
    as_json: bool,
    **models: Any,
) -> None:
    """Erase for good all that contains TEXT, whatever its case or spacing."""
    if text is not None and conversation is not None:
        raise click.UsageError("TEXT is erased in every conversation; give it or --conversation.")
    with open_memory(store, **models) as memory:
        if not yes:
            plan = memory.forget_plan(text, ids=ids, conversation=conversation, echoes=echoes)
            if not plan.empty:
                click.echo(plain(_preview(plan)), err=True)
                if not sys.stdin.isatty():
                    raise click.ClickException("Nothing was forgotten; add --yes to erase this.")
                click.confirm("Erase this for good?", abort=True, err=True)
        with progress_bar() as progress:
            plan = memory.forget(
                text, ids=ids, conversation=conversation, echoes=echoes, progress=progress
            )
    erased = {pair.id for pair in plan.pairs}
    left = [pair.id for pair in plan.echoes if pair.id not in erased]
    value = {
        "forgotten": len(plan.pairs) + plan.versions,
        "summaries": len(plan.summaries),
        "traces": len(plan.traces),
        "checks": len(plan.checks),
        "echoes": left,
    }
    message = "Nothing in the store holds that." if plan.empty else f"Forgotten. {_counts(plan)}"
    if left:
        message += "\nLater replies that repeated it remain; to erase them too: recallscope forget "
        message += " ".join(f"--id {pair_id}" for pair_id in left)
    report(as_json, value, message)


def _counts(plan: "ForgetPlan") -> str:
    counts = {
        "Pairs": len(plan.pairs),
        "Earlier versions": plan.versions,
        "Summaries to rebuild": len(plan.summaries),
        "Traces": len(plan.traces),
        "Checks": len(plan.checks),
        "Titles and settings": plan.labels,
    }
    return " ".join(f"{name}: {count:,}." for name, count in counts.items() if count)


def _preview(plan: "ForgetPlan") -> str:
    lines = [f"  {one_line(pair.text)}" for pair in plan.pairs[:_SHOWN]]
    lines += (f"  Repeated later: {one_line(pair.reply)}" for pair in plan.echoes[:_SHOWN])
    return "\n".join(
        [_counts(plan), *lines, *([expired_warning(plan.expired)] if plan.expired else [])]
    )
