"""Which summaries hold which suspect words, and whether their sources do."""

from collections import Counter
from typing import Literal

from recallscope.audit.drift.findings import Audit
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import suspect_words
from recallscope.text.phrases import Phrase, words

# By phrase, the summaries that hold it: `added` if none of their sources does.
Presence = dict[str, dict[str, Literal["added", "sourced"]]]
_MOST_SUMMARIES, _MOST_PHRASES = 60, 10


def presence(audit: Audit, history: History) -> Presence:
    """The audit's phrases, then the commonest words of the persona, in the latest summaries."""
    phrases = [suspect_words(finding)[0] for finding in audit.findings if finding.phrase]
    marks = (f.marks.values() for f in audit.findings if f.kind == "persona")
    leaked = Counter(word for marked in marks for group in marked for word in group)
    spellings: dict[tuple[str, ...], str] = {}
    for phrase in (*phrases, *(word for word, _ in leaked.most_common())):
        spellings.setdefault(words(phrase), phrase)
    found: Presence = {}
    for tokens, spelling in list(spellings.items())[:_MOST_PHRASES]:
        holds = Phrase(tokens).within
        found[spelling] = {
            one.id: "sourced" if any(holds(s.text) for s in history.sources(one)) else "added"
            for one in history.summaries[-_MOST_SUMMARIES:]
            if holds(one.text)
        }
    return found
