"""`recallscope prune`."""

import sys
from typing import TYPE_CHECKING

import click

from recallscope_workbench.cli.common import open_memory, report, report_card, store_options

if TYPE_CHECKING:
    from recallscope import Memory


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
    done = f"Pruned {pruned:,}; --restore brings them back."
    hints = [done if apply else "--apply moves them to the trash."] if plan.candidates else []
    report_card(as_json, plan, *hints, value=value)


def _confirmed(memory: "Memory") -> list[str]:
    """The ids that the user agrees to delete. Pairs that are pruned meanwhile are spared."""
    if ids := [pair.id for pair in memory.trash()]:
        click.echo(f"Pairs in the trash: {len(ids):,}.", err=True)
        if not sys.stdin.isatty():
            raise click.ClickException("Nothing was deleted; add --yes to empty the trash.")
        click.confirm("Delete them for good?", abort=True, err=True)
    return ids
