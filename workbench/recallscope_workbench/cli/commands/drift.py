"""`recallscope drift`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from recallscope.permissions import write_private
from recallscope_workbench.cli.common import open_memory, progress_bar, report, store_options

if TYPE_CHECKING:
    from recallscope.audit.drift.findings import Audit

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
    report(as_json, found, _text(found))
    if fail_on_drift and found.findings:
        click.get_current_context().exit(DRIFT_STATUS)


def _text(audit: "Audit") -> str:
    from recallscope.audit.drift import wording

    parts = [audit.sentence]
    for number, story in enumerate(audit.stories, 1):
        lines = [f"{number}. {story.what}", story.why, f"What to do: {story.advice}"]
        findings = (audit.findings[at] for at in story.findings)
        lines += [f"- {one.sentence} {wording.strength(one)}" for one in findings]
        parts.append("\n   ".join(lines))
    aside = [
        f"{wording.quoted(one.phrase)} ({wording.EXCUSES[one.reason]})" for one in audit.set_aside
    ]
    if aside:
        more = f", and {len(aside) - 5} more" if len(aside) > 5 else ""
        parts.append(f"Rising, but not drift: {', '.join(aside[:5])}{more}.")
    return "\n\n".join([*parts, *audit.notes])
