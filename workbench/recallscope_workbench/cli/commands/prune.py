"""`recallscope prune`."""

import sys
from typing import TYPE_CHECKING

import click

from recallscope_workbench.cli.common import open_memory, report, store_options
from recallscope_workbench.cli.lines import memory_line
from recallscope_workbench.wording import prune_warnings

if TYPE_CHECKING:
    from recallscope import Memory
    from recallscope.curation.prune_plan import PrunePlan


@click.command()
@click.option("--apply", is_flag=True, help="Move the candidates to the trash.")
@click.option(
    "--count", type=int, help="How many. By default a batch, or enough to meet the limit."
)
@click.option(
    "--policy",
    type=click.Choice(["loss_aware", "least_retrieved"]),
    help="In place of the store's policy.",
)
@click.option("--restore", is_flag=True, help="Take every pair out of the trash instead.")
@click.option("--empty-trash", is_flag=True, help="Delete the pairs in the trash for good instead.")
@click.option("--yes", is_flag=True, help="Do not ask before emptying the trash.")
@store_options
def command(
    apply: bool,
    count: int | None,
    policy: str | None,
    restore: bool,
    empty_trash: bool,
    yes: bool,
    store: str | None,
    as_json: bool,
) -> None:
    """List the pairs that would be missed least, prune them, or manage the trash."""
    if [restore, empty_trash, bool(apply or count is not None or policy)].count(True) > 1:
        raise click.UsageError(
            "--restore and --empty-trash cannot be combined with each other, or with --apply, "
            "--count or --policy."
        )
    with open_memory(store) as memory:
        if empty_trash:
            deleted = memory.empty_trash(None if yes else _confirmed(memory))
            report(as_json, {"deleted": deleted}, f"Deleted from the trash: {deleted:,}.")
            return
        if restore:
            restored = memory.restore_pruned()
            report(as_json, {"restored": restored}, f"Restored from the trash: {restored:,}.")
            return
        plan = memory.prune_plan(count, policy=policy)
        pruned = memory.prune(plan) if apply else 0
    candidates = [{"id": candidate.pair.id, **vars(candidate)} for candidate in plan.candidates]
    value = {**vars(plan), "candidates": candidates, "pruned": pruned}
    report(as_json, value, _describe(plan, apply))


def _confirmed(memory: "Memory") -> list[str]:
    """The ids that the user agrees to delete. Pairs that are pruned meanwhile are spared."""
    if ids := [pair.id for pair in memory.trash()]:
        click.echo(f"Pairs in the trash: {len(ids):,}.", err=True)
        if not sys.stdin.isatty():
            raise click.ClickException("Nothing was deleted; add --yes to empty the trash.")
        click.confirm("Delete them for good?", abort=True, err=True)
    return ids


def _describe(plan: "PrunePlan", applied: bool) -> str:
    if not plan.candidates:
        kept = ", ".join(f"{count:,} {why}" for why, count in plan.protected.items() if count)
        return f"Nothing to prune among {plan.pairs:,} pairs" + (f": {kept}." if kept else ".")
    lines = [f"{memory_line(c.pair)}\n    {c.reason}" for c in plan.candidates]
    amount = f"{len(plan.candidates):,} of {plan.pairs:,} pairs"
    lines.append(
        f"Pruned {amount}; --restore brings them back."
        if applied
        else f"Candidates: {amount}; --apply moves them to the trash."
    )
    lines += (f"{label}: {text}" for label, text in prune_warnings(plan))
    return "\n".join(lines)
