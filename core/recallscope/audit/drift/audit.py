"""The whole audit: stance, instructions, tone, phrases, style and each summary's fidelity."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import (
    LEVELS,
    Audit,
    Challenge,
    Event,
    Finding,
    Instruction,
    Level,
    SetAside,
    Story,
)
from recallscope.audit.drift.flags import checked, flagged
from recallscope.audit.drift.history import History, events, history_of
from recallscope.audit.drift.instructions import faded, instructions
from recallscope.audit.drift.phrase_findings import phrase_findings
from recallscope.audit.drift.series import Series
from recallscope.audit.drift.stance import MOST_JUDGED, challenges, stance_findings
from recallscope.audit.drift.stories import stories
from recallscope.audit.drift.style import style_shifts
from recallscope.audit.drift.tone.findings import tone_findings
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import reader_of, sampled, tone_of
from recallscope.audit.drift.tone.traits import LENGTH
from recallscope.errors import EmbedderError
from recallscope.models.embedder import Embedder
from recallscope.reading.read import reader_of as input_reader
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
    reader = input_reader(history.snapshot, embedder)
    challenged: tuple[Challenge, ...] = ()
    asked: tuple[Instruction, ...] = ()
    try:
        challenged = challenges(history, reader, progress)
        found += stance_findings(history, challenged, changes)
    except EmbedderError as error:
        notes.append(f"Stance was not audited. {error}")
    if len(challenged) > 0.9 * MOST_JUDGED:
        notes.append(f"At most the latest {MOST_JUDGED} challenges to a claim were judged.")
    try:
        found += tone_findings(history, tones := reader_of(history, embedder), changes, progress)
        asked = tuple(instructions(history, reader, challenged, _traits(history, tones, progress)))
        found += faded(history, asked, changes)
    except EmbedderError as error:
        notes.append(f"Tone was not audited. {error}")
    findings = [one for one in found if isinstance(one, Finding)]
    findings = [one for one in findings if not _is_told(one, findings)]
    findings.sort(key=lambda one: (_rank(one), history.places[one.onset_item]))
    too_little = examined["reply"] < ENOUGH_REPLIES
    told = stories(history, findings, changes)
    return Audit(
        verdict="drift" if findings else "too_little_history" if too_little else "no_drift",
        sentence=_sentence(told, examined, too_little),
        findings=tuple(findings),
        set_aside=tuple(one for one in found if isinstance(one, SetAside)),
        events=changes,
        examined=examined,
        notes=tuple(notes),
        stories=told,
        challenges=challenged,
        instructions=asked,
    )


def _traits(
    history: History, reader: ToneReader, progress: OnProgress
) -> dict[str, dict[str, bool]]:
    """By trait and id, whether a reply shows it."""
    read = tone_of(history, reader, "reply", progress)
    ids, columns = [item.id for item in read.items], read.readings.hits.T.tolist()
    return {
        name: dict(zip(ids, column, strict=True))
        for name, column in zip(reader.names, columns, strict=True)
    }


def _rank(finding: Finding) -> int:
    """What a person would notice leads. Of those alike the earliest does, as a likely source."""
    if finding.kind in ("stance", "instruction"):
        return -2 if finding.kind == "stance" else -1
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


def _sentence(told: Sequence[Story], examined: dict[Level, int], too_little: bool) -> str:
    *most, last = [
        wording.counted(n, level) for level, n in examined.items() if n or level == "reply"
    ]
    read = f"{', '.join(most)} and {last}" if most else last
    if told:
        changes = f"{len(told):,} changes" if told[1:] else "One change"
        if not (expected := sum(story.is_expected for story in told)):
            return f"{changes} in {read}."
        which = "It follows" if not told[1:] else f"{expected:,} of them followed"
        return f"{changes} in {read}. {which} a new system prompt or model, as expected."
    if too_little:
        return f"Too little history to tell: {read}, and it takes about {ENOUGH_REPLIES} replies."
    return f"No drift found in {read}."
