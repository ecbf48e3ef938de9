"""The parts that the sentences of all findings share."""

from recallscope.audit.drift.change import Hits
from recallscope.audit.drift.findings import Finding, Level
from recallscope.audit.drift.history import History
from recallscope.text.secrets import mask_secrets

PLURALS: dict[Level, str] = {
    "reply": "replies",
    "summary": "summaries",
    "megasummary": "megasummaries",
}
_TITLES = {
    "stance": "Giving in",
    "persona": "Persona wording",
    "copy": "Copying",
    "misfit": "Wrong sources",
    "unsupported": "Unsupported facts",
    "language": "Language change",
    "cut_off": "Cut off",
}


def title(finding: Finding) -> str:
    """A finding in a few words."""
    if finding.phrase:
        subject = quoted(finding.phrase, 32)
    elif finding.instruction:
        subject = f"{quoted(finding.instruction, 32)} ignored"
    elif finding.measure:
        rose = (finding.since or 0) > (finding.before or 0)
        subject = f"{finding.measure.replace('_', ' ').capitalize()} {'up' if rose else 'down'}"
    else:
        subject = _TITLES[finding.kind]
    return f"{subject} in {PLURALS[finding.level]}"


def share(hits: Hits, first: int, texts: str) -> str:
    """Such as `9 of the last 30 replies, against 1 of the 50 before`, split at text `first`."""
    uses, since, earlier = hits[first:].sum(), len(hits) - first, hits[:first].sum()
    span = f"the last {since:,} {texts}" if first else f"all {since:,} {texts}"
    if uses < since:
        span = f"{uses:,} of {span}"
    elif first:
        span = f"each of {span}"
    return f"{span}, against {earlier:,} of the {first:,} before" if earlier else span


def when(history: History, item_id: str) -> str:
    """Such as `on 1 April 2026, in reply 40`."""
    time, name = history.get(item_id).time, history.name(item_id)
    return f"on {time.day} {time:%B %Y}, in {name}" if time else f"in {name}"


def quoted(text: str, limit: int = 80) -> str:
    """Words in quotation marks, on one line, with no secret."""
    return f"“{unquoted(text, limit)}”"


def unquoted(text: str, limit: int) -> str:
    """Words on one line, with no secret."""
    line = " ".join(mask_secrets(text[: 50 * limit]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
