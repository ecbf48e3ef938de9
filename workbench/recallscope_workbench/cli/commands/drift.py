"""`recallscope drift`."""

from pathlib import Path

import click

from recallscope.permissions import write_private
from recallscope_workbench.cli.common import open_memory, progress_bar, report_card, store_options

DRIFT_STATUS = 3  # apart from a failure (1) and wrong usage (2)


@click.command()
@store_options
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write a self-contained report, which quotes memories.",
)
@click.option(
    "--fail-on-drift", is_flag=True, help=f"Exit with {DRIFT_STATUS} if there is a finding."
)
def command(store: str | None, as_json: bool, html: Path | None, fail_on_drift: bool) -> None:
    """Audit replies and summaries for personality drift. Needs no chat model."""
    from recallscope.audit.drift.audit import audit
    from recallscope.audit.drift.history import history_of
    from recallscope.view import StoreView, snapshot_of

    with open_memory(store) as memory, progress_bar() as progress:
        snapshot = snapshot_of(memory)
        found = audit(snapshot, StoreView(memory).embedder, progress)
        tone = memory.tone(progress=progress) if html else None
    if html:
        from recallscope_workbench.report import drift_report

        page = drift_report(found, history_of(snapshot), tone)
        write_private(html.expanduser(), page.encode())
        click.echo(f"Wrote {click.format_filename(html)}.", err=True)
    report_card(as_json, found)
    if fail_on_drift and found.findings:
        click.get_current_context().exit(DRIFT_STATUS)
