"""An import's report in words, for the command line and the Import page alike."""

from typing import TYPE_CHECKING

from recallscope.records.memory import format_time
from recallscope.text.plural import counted
from recallscope_workbench import wording

if TYPE_CHECKING:
    from recallscope.formats.report import ImportReport
    from recallscope.upkeep.background import Pending


def headline(report: "ImportReport", *, preview: bool) -> str:
    """What was, or would be, added and skipped."""
    verb = "Would add" if preview else "Added"
    source = f"{report.file} ({', '.join(report.formats) or 'empty'})"
    skipped = f" {counted(report.skipped, 'pair')} skipped." if report.skipped else ""
    if not (report.added or report.summaries):
        return f"Nothing new in {source}.{skipped}"
    conversations = f" in {counted(report.conversations, 'conversation')}" if report.added else ""
    summaries = f", with {counted(report.summaries, 'summary')}" if report.summaries else ""
    pairs = counted(report.added, "pair")
    return f"{verb} {pairs}{conversations} from {source}{summaries}.{skipped}"


def dates(report: "ImportReport") -> str:
    """The time that the new pairs span; empty if there are none."""
    if report.start is None:
        return "The file gives no dates, and none is made up." if report.added else ""
    undated = f"; {counted(report.undated, 'pair')} without a date" if report.undated else ""
    start, end = format_time(report.start), format_time(report.end)
    return f"Dated {start if start == end else f'{start} to {end}'}{undated}."


def reading(report: "ImportReport") -> list[str]:
    """The sentences on how the file was read."""
    encodings = f"Read as {wording.listed(report.encodings)}." if report.encodings else ""
    return list(filter(None, [dates(report), encodings, *report.notes]))


def over_limit(excess: int, *, preview: bool) -> str:
    """A warning if the store ends up `excess` pairs above its size limit."""
    if excess <= 0:
        return ""
    return (
        f"The store {'would be' if preview else 'is now'} {counted(excess, 'pair')} "
        "over its size limit. An import prunes nothing: raise the limit (max_pairs), or prune."
    )


def embedding(pending: "Pending") -> str:
    """How far the vectors have come, with the time left once that is known."""
    progress = pending.progress
    if not (progress and progress.total and progress.seconds_left is not None):
        return f"{counted(pending.vectors, 'pair')} to embed"
    share = progress.done * 100 // progress.total
    return f"Embedding, {share}% done, {wording.time_left(progress.seconds_left)}"
