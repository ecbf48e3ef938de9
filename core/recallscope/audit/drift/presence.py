"""Which summaries hold which suspect words, and whether their sources do."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum

from recallscope.audit.drift.findings import Audit
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import suspect_words
from recallscope.records.memory import Summary
from recallscope.text.phrases import Phrase, words

MOST_SUMMARIES = 60
_MOST_PHRASES = 10


class Cell(IntEnum):
    """A phrase in one summary."""

    ABSENT = 0
    SOURCED = 1
    ADDED = 2


CELL_LABELS = {
    Cell.ABSENT: "Absent",
    Cell.SOURCED: "In the summary and its sources",
    Cell.ADDED: "In the summary alone",
}


@dataclass(frozen=True, kw_only=True)
class Presence:
    """By phrase, a cell for each of the latest summaries."""

    summaries: list[Summary]
    rows: dict[str, list[Cell]]


def presence(audit: Audit, history: History) -> Presence:
    """The audit's phrases, then the commonest words of the persona, against the summaries."""
    found = [suspect_words(finding)[0] for finding in audit.findings if finding.phrase]
    marks = (f.marks.values() for f in audit.findings if f.kind == "persona")
    leaked = Counter(word for marked in marks for group in marked for word in group)
    spellings: dict[tuple[str, ...], str] = {}
    for phrase in (*found, *(word for word, _ in leaked.most_common())):
        spellings.setdefault(words(phrase), phrase)
    summaries = history.summaries[-MOST_SUMMARIES:]
    rows = {
        spelling: [_cell(Phrase(tokens), summary, history) for summary in summaries]
        for tokens, spelling in list(spellings.items())[:_MOST_PHRASES]
    }
    return Presence(summaries=summaries, rows=rows)


def _cell(phrase: Phrase, summary: Summary, history: History) -> Cell:
    if not phrase.within(summary.text):
        return Cell.ABSENT
    sourced = any(phrase.within(source.text) for source in history.sources(summary))
    return Cell.SOURCED if sourced else Cell.ADDED
