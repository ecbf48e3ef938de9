"""`recallscope import`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from recallscope.text.plural import counted
from recallscope_workbench import import_text
from recallscope_workbench.cli.common import (
    open_memory,
    progress_bar,
    report,
    store_options,
    store_path,
)

if TYPE_CHECKING:
    from recallscope import Memory, Pair
    from recallscope.formats.report import ImportReport


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--preview", is_flag=True, help="Show what would be added, and add nothing.")
@click.option(
    "--day-first/--month-first", default=None, help="How to read a date such as 01/02/2024."
)
@click.option(
    "--timezone",
    metavar="ZONE",
    help="Where times without a local offset were said, such as Europe/Paris or +08:00.",
)
@click.option(
    "--encoding", metavar="NAME", help="The encoding of files that are not UTF-8, such as cp1252."
)
@click.option(
    "--include-forgotten",
    is_flag=True,
    help="Bring back pairs that were forgotten, or pruned for good.",
)
@click.option(
    "--wait/--no-wait",
    default=True,
    help="With --no-wait, stop once the text is searchable by keyword. The app, `serve` or "
    "`summarise` then makes the vectors and summaries.",
)
@store_options
def command(
    files: tuple[str, ...],
    preview: bool,
    day_first: bool | None,
    timezone: str | None,
    encoding: str | None,
    include_forgotten: bool,
    wait: bool,
    store: str | None,
    as_json: bool,
) -> None:
    """Add what is new in chat histories, with extractive summaries.

    Reads the histories of ChatGPT, Claude, Gemini, AI Studio, DeepSeek, Grok, Copilot,
    Open WebUI, LibreChat, LM Studio, Jan, SillyTavern and `llm logs`; the memories of mem0 and
    Claude; a Markdown transcript; OpenAI messages; ShareGPT; and JSON Lines,
    CSV or Parquet with the columns input and reply. FILE may be a zip or a
    folder, or - for standard input. If any file is broken, nothing is added.
    """
    from recallscope.api.base import runtime_of, snapshot_of
    from recallscope.formats.first_pass import read_history
    from recallscope.formats.importing import import_history, preview_history

    with progress_bar() as progress:
        histories = [
            read_history(
                sys.stdin.buffer if file == "-" else file,
                day_first=day_first,
                timezone=timezone,
                encoding=encoding,
                progress=progress,
            )
            for file in files
        ]
        with _opened(store, preview) as memory:
            coming: list[Pair] = []
            reports = [
                preview_history(
                    snapshot_of(memory), history, include_forgotten=include_forgotten, coming=coming
                )
                if preview
                else import_history(
                    runtime_of(memory),
                    history,
                    include_forgotten=include_forgotten,
                    wait=wait,
                    progress=progress,
                )
                for history in histories
            ]
            pairs, limit = snapshot_of(memory).pairs.count, memory.settings.max_pairs
    added = sum(each.added for each in reports)
    excess = max(pairs + (added if preview else 0) - limit, 0)
    value = {
        "added": added,
        "skipped": sum(each.skipped for each in reports),
        "over_limit": excess,
        "files": reports,
    }
    lines = [line for each in reports for line in _lines(each, preview)]
    lines.append(import_text.over_limit(excess, preview=preview))
    if added and not (wait or preview):
        lines.append(
            "The text is searchable by keyword. Vectors and summaries follow while the app or "
            "`recallscope serve` runs, or with `recallscope summarise`."
        )
    report(as_json, value, "\n".join(filter(None, lines)))


@contextmanager
def _opened(store: str | None, preview: bool) -> Iterator["Memory"]:
    """A preview must not create the store, so a missing one is replaced by a temporary one."""
    path = store_path(store)
    with ExitStack() as stack:
        if preview and "://" not in path and not Path(path).expanduser().exists():
            path = stack.enter_context(TemporaryDirectory())
        yield stack.enter_context(open_memory(path, create=True))


def _lines(outcome: "ImportReport", preview: bool) -> list[str]:
    details = import_text.reading(outcome)
    for skip in outcome.skips:
        place = f" (first: {skip.place})" if skip.place else ""
        details.append(f"Left out {counted(skip.count, skip.unit)}: {skip.reason}{place}.")
    headline = import_text.headline(outcome, preview=preview)
    return [headline, *(f"  {line}" for line in details if line)]
