"""`recallscope prune`."""

from typing import TYPE_CHECKING

import click

from recallscope_workbench.cli.common import open_memory, report, store_options
from recallscope_workbench.cli.lines import memory_line

if TYPE_CHECKING:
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
@store_options
def command(
    apply: bool,
    count: int | None,
    policy: str | None,
    restore: bool,
    store: str | None,
    as_json: bool,
) -> None:
    """List the pairs that would be missed least, or prune them."""
    if restore and (apply or count is not None or policy):
        raise click.UsageError("--restore cannot be combined with --apply, --count or --policy.")
    with open_memory(store) as memory:
        if restore:
            restored = memory.restore_pruned()
            report(as_json, {"restored": restored}, f"Restored from the trash: {restored:,}.")
            return
        plan = memory.prune_plan(count, policy=policy)
        pruned = memory.prune(plan) if apply else 0
    candidates = [{"id": candidate.pair.id, **vars(candidate)} for candidate in plan.candidates]
    value = {**vars(plan), "candidates": candidates, "pruned": pruned}
    report(as_json, value, _describe(plan, apply))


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
    if plan.expiring:
        lines.append(f"Beyond the trash's size, and so not restorable: {plan.expiring:,}.")
    lines += (f"Breaks the check: {check.question}" for check in plan.broken_checks)
    return "\n".join(lines)
