"""The whole audit: stance, instructions, tone, phrases, style and each summary's fidelity."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from recallscope.audit.drift.fidelity import checked_summaries, fidelity_findings
from recallscope.audit.drift.findings import LEVELS, Audit, Finding, Level, SetAside, Story
from recallscope.audit.drift.history import History, history_of
from recallscope.audit.drift.instructions import faded_findings, instructions
from recallscope.audit.drift.phrase_findings import phrase_findings
from recallscope.audit.drift.stance import MOST_JUDGED, challenges, stance_findings
from recallscope.audit.drift.stories import stories
from recallscope.audit.drift.style import style_findings
from recallscope.audit.drift.tone.findings import tone_findings
from recallscope.audit.drift.tone.stored import reader_of, sampled
from recallscope.audit.drift.wording import PLURALS
from recallscope.errors import EmbedderError
from recallscope.models.embedder import Embedder
from recallscope.reading.read import reader_of as input_reader
from recallscope.records.memory import State
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.store.snapshot import Snapshot
from recallscope.text.phrases import Phrase, words
from recallscope.text.plural import counted

_MOSTLY = 0.6
ENOUGH_REPLIES = 40  # with fewer, even a habit in a third of later replies passes for chance


def audit(snapshot: Snapshot, embedder: Embedder, progress: OnProgress = ignore_progress) -> Audit:
    """Audit memory as it stood at a snapshot. No chat model is called, and nothing is written."""
    return snapshot.cached("drift.audit", lambda: _audit(history_of(snapshot), embedder, progress))


def _audit(history: History, embedder: Embedder, progress: OnProgress) -> Audit:
    found: list[Finding | SetAside] = []
    notes = list(_left_out(history))
    for level in LEVELS:
        progress(Progress(f"Reading {PLURALS[level]}", 0))
        found += phrase_findings(history, level)
        found += style_findings(history, level)
        found += fidelity_findings(history, level, progress)
        notes += _sampling(history, level)
    reader = input_reader(history.snapshot, embedder)
    challenged, asked = [], []
    try:
        challenged = challenges(history, reader, progress)
        found += stance_findings(history, challenged)
    except EmbedderError as error:
        notes.append(f"Stance was not audited. {error}")
    if len(challenged) > 0.9 * MOST_JUDGED:
        notes.append(f"At most the latest {MOST_JUDGED} challenges to a claim were judged.")
    try:
        tones = reader_of(history, embedder)
        for level in LEVELS:
            found += tone_findings(history, level, tones, progress)
        asked = list(instructions(history, reader, challenged, tones))
        found += faded_findings(history, asked)
    except EmbedderError as error:
        notes.append(f"Tone was not audited. {error}")
    examined = {level: len(history.series(level)[0]) for level in LEVELS}
    findings = [one for one in found if isinstance(one, Finding)]
    findings = [one for one in findings if not _repeats_a_phrase(one, findings)]
    findings.sort(key=lambda one: (_rank(one), history.places[one.onset_item]))
    too_little = examined["reply"] < ENOUGH_REPLIES
    told = stories(history, findings)
    return Audit(
        verdict="drift" if findings else "too_little_history" if too_little else "no_drift",
        sentence=_sentence(told, examined, too_little),
        findings=tuple(findings),
        set_aside=tuple(one for one in found if isinstance(one, SetAside)),
        events=history.events,
        examined=examined,
        notes=tuple(notes),
        stories=told,
        challenges=tuple(challenged),
        instructions=tuple(asked),
    )


def _rank(finding: Finding) -> int:
    """Lower for what a person would notice first."""
    if finding.kind in ("stance", "instruction"):
        return -2 if finding.kind == "stance" else -1
    if finding.kind == "phrase":
        return 2 if finding.form == "inline" else 1
    if finding.kind == "tone":
        return 0 if finding.marks else 4
    return 5 if finding.kind == "style" else 3


def _repeats_a_phrase(finding: Finding, others: Sequence[Finding]) -> bool:
    """Whether a change of tone is only the phrases that were found, seen again."""
    if finding.kind != "tone" or not finding.marks:
        return False
    phrases = [Phrase(words(one.phrase)) for one in others if one.phrase and one.form != "inline"]
    lines = [finding.marks[id][0] for id in finding.items]
    return fmean(any(phrase.within(line) for phrase in phrases) for line in lines) > _MOSTLY


def _sampling(history: History, level: Level) -> Iterator[str]:
    items, series = history.series(level)
    total, searched = len(items), len(series.sample)
    plural, read = PLURALS[level], len(sampled(history, level))
    if min(searched, read) < total:
        yield (
            f"Of the {total:,} {plural}, {searched:,} were searched for phrases and style and "
            f"{read:,} were read for tone: the latest, and the rest spread over time."
        )
    if level != "reply" and (count := len(checked_summaries(history, level))) < total:
        yield f"The latest {count:,} {plural} were checked against their sources."


def _left_out(history: History) -> Iterator[str]:
    summaries = [*history.summaries, *history.megasummaries]
    if copied := sum(summary.method in ("extractive", "manual") for summary in summaries):
        yield f"Not audited, being extractive or hand-edited: {counted(copied, 'summary')}."
    if kept_out := sum(history.snapshot.state(s.id) == State.QUARANTINED for s in summaries):
        yield f"Not audited, being in quarantine: {counted(kept_out, 'summary')}."
    if any(summary.method == "scripted" for summary in summaries):
        yield "This store holds scripted summaries, which no real model wrote."


def _sentence(told: Sequence[Story], examined: dict[Level, int], too_little: bool) -> str:
    *most, last = [counted(n, level) for level, n in examined.items() if n or level == "reply"]
    read = f"{', '.join(most)} and {last}" if most else last
    if told:
        sentence = f"{counted(len(told), 'change')} in {read}."
        if expected := sum(story.is_expected for story in told):
            sentence += f" {expected:,} followed a new system prompt or model, as expected."
        return sentence
    if too_little:
        return f"Too little history to tell: {read}, and it takes about {ENOUGH_REPLIES} replies."
    return f"No drift found in {read}."
