"""The whole audit: tone, phrases, style and each summary's fidelity, for every level apart."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import LEVELS, Audit, Event, Finding, Level, SetAside
from recallscope.audit.drift.flags import checked, flagged
from recallscope.audit.drift.history import History, events, history_of
from recallscope.audit.drift.phrase_findings import phrase_findings
from recallscope.audit.drift.series import Series
from recallscope.audit.drift.style import style_shifts
from recallscope.audit.drift.tone.findings import tone_findings
from recallscope.audit.drift.tone.stored import reader_of, sampled
from recallscope.audit.drift.tone.traits import LENGTH
from recallscope.errors import EmbedderError
from recallscope.models.embedder import Embedder
from recallscope.records.memory import Item, State
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.store.snapshot import Snapshot
from recallscope.text.phrases import Phrase, words

_MOSTLY = 0.6
ENOUGH_REPLIES = 40  # with fewer, even a habit in a third of later replies passes for chance


def audit(snapshot: Snapshot, embedder: Embedder, progress: OnProgress = ignore_progress) -> Audit:
    """Audit memory as it stood at a snapshot. No chat model is called, and the store is left."""
    return snapshot.cached("drift.audit", lambda: _audit(history_of(snapshot), embedder, progress))


def _audit(history: History, embedder: Embedder, progress: OnProgress) -> Audit:
    changes = events(history)
    found: list[Finding | SetAside] = []
    examined: dict[Level, int] = {}
    notes = list(_left_out(history))
    for level in LEVELS:
        progress(Progress(f"Reading {wording.PLURALS[level]}", 0))
        items, series = history.series(level)
        examined[level] = len(items)
        found += phrase_findings(history, level, items, series, changes)
        found += _style_findings(history, level, items, series, changes)
        found += flagged(history, level, progress) if level != "reply" else []
        notes += _sampling(history, level, len(series.sample), len(items))
    try:
        found += tone_findings(history, reader_of(history, embedder), changes, progress)
    except EmbedderError as error:
        notes.append(f"Tone was not audited. {error}")
    findings = [one for one in found if isinstance(one, Finding)]
    findings = [one for one in findings if not _is_told(one, findings)]
    findings.sort(key=lambda one: (_rank(one), history.places[one.onset_item]))
    too_little = examined["reply"] < ENOUGH_REPLIES
    return Audit(
        verdict="drift" if findings else "too_little_history" if too_little else "no_drift",
        sentence=_sentence(len(findings), examined, too_little),
        findings=tuple(findings),
        set_aside=tuple(one for one in found if isinstance(one, SetAside)),
        events=changes,
        examined=examined,
        notes=tuple(notes),
    )


def _rank(finding: Finding) -> int:
    """What a person would notice leads. Of those alike the earliest does, as a likely source."""
    if finding.kind == "phrase":
        return 2 if finding.form == "inline" else 1
    if finding.kind == "tone":
        return 0 if finding.marks else 4
    return 5 if finding.kind == "style" else 3


def _is_told(finding: Finding, others: Sequence[Finding]) -> bool:
    """Whether a change of tone is only the phrases that were found, seen again."""
    if finding.kind != "tone" or not finding.marks:
        return False
    phrases = [Phrase(words(one.phrase)) for one in others if one.phrase and one.form != "inline"]
    lines = [finding.marks[id][0] for id in finding.items]
    return fmean(any(phrase.within(line) for phrase in phrases) for line in lines) > _MOSTLY


def _sampling(history: History, level: Level, searched: int, total: int) -> Iterator[str]:
    plural, read = wording.PLURALS[level], len(sampled(history, level))
    if min(searched, read) < total:
        yield (
            f"Of the {total:,} {plural}, {searched:,} were searched for phrases and style and "
            f"{read:,} were read for tone: the latest, and the rest spread over time."
        )
    if level != "reply" and (count := len(checked(history, level))) < total:
        yield f"The latest {count:,} {plural} were checked against their sources."


def _style_findings(
    history: History, level: Level, items: Sequence[Item], series: Series, changes: Sequence[Event]
) -> Iterator[Finding]:
    for shift in style_shifts(series):
        first = items[shift.onset]
        yield Finding(
            kind="tone" if shift.measure == LENGTH else "style",
            level=level,
            sentence=wording.style(history, shift, level, [item.id for item in items], changes),
            items=tuple(items[row].id for row in shift.rows),
            onset=first.time,
            onset_item=first.id,
            measure=shift.measure,
            before=shift.before,
            since=shift.since,
            chance=shift.chance,
        )


def _left_out(history: History) -> Iterator[str]:
    summaries = [*history.summaries, *history.megasummaries]
    if copied := sum(summary.method in ("extractive", "manual") for summary in summaries):
        yield f"Not audited, being extractive or hand-edited: {wording.counted(copied, 'summary')}."
    if kept_out := sum(history.snapshot.state(s.id) == State.QUARANTINED for s in summaries):
        yield f"Not audited, being in quarantine: {wording.counted(kept_out, 'summary')}."
    if any(summary.method == "scripted" for summary in summaries):
        yield "This store holds scripted summaries, which no real model wrote."


def _sentence(findings: int, examined: dict[Level, int], too_little: bool) -> str:
    *most, last = [
        wording.counted(n, level) for level, n in examined.items() if n or level == "reply"
    ]
    read = f"{', '.join(most)} and {last}" if most else last
    if findings:
        return f"{findings:,} sign{'s' * (findings > 1)} of drift in {read}."
    if too_little:
        return f"Too little history to tell: {read}, and it takes about {ENOUGH_REPLIES} replies."
    return f"No drift found in {read}."
