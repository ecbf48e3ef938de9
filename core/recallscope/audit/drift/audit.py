"""The whole audit: phrases, style and each summary's fidelity, for every level apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from recallscope.audit.drift import wording
from recallscope.audit.drift.excuses import hits_of
from recallscope.audit.drift.findings import LEVELS, Audit, Event, Finding, Form, Level, SetAside
from recallscope.audit.drift.flags import flagged
from recallscope.audit.drift.formulas import formulas
from recallscope.audit.drift.history import History, events, history_of
from recallscope.audit.drift.lineage import lineage
from recallscope.audit.drift.phrases import Rise, Series, is_set_off, rising_phrases
from recallscope.audit.drift.style import style_shifts
from recallscope.audit.drift.vocabulary import ADDRESSES, telling_words
from recallscope.records.memory import Item, State, Summary
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.store.snapshot import Snapshot
from recallscope.text.phrases import END, START, Tokens, bare, spell

ENOUGH_REPLIES = 40  # with fewer, even a habit in a third of later replies passes for chance


def audit(snapshot: Snapshot, progress: OnProgress = ignore_progress) -> Audit:
    """Audit memory as it stood at a snapshot. No model is called and nothing is written."""
    return snapshot.cached("drift.audit", lambda: _audit(history_of(snapshot), progress))


def _audit(history: History, progress: OnProgress) -> Audit:
    changes = events(history)
    findings: list[Finding] = []
    set_aside: list[SetAside] = []
    examined: dict[Level, int] = {}
    notes = list(_left_out(history))
    for level in LEVELS:
        progress(Progress(f"Reading {wording.PLURALS[level]}", 0))
        items, series = history.series(level)
        examined[level] = len(items)
        for rise in _rises(items, series):
            if rise.excuse:
                phrase = rise.spelling(series.texts)
                set_aside.append(SetAside(level=level, phrase=phrase, reason=rise.excuse))
            else:
                findings.append(_phrase_finding(history, level, items, series, rise, changes))
        findings += _style_findings(history, level, items, series, changes)
        findings += flagged(history, level, progress) if level != "reply" else []
        if (searched := len(series.sample())) < len(items):
            notes.append(
                f"Phrases and style were searched in {searched:,} of the {len(items):,} "
                f"{wording.PLURALS[level]}: the latest half, and the rest spread over time."
            )
    # Phrases lead, and the earliest first, since it may be the source of the others.
    findings.sort(
        key=lambda f: (f.kind != "phrase", f.kind == "style", history.places[f.onset_item])
    )
    too_little = examined["reply"] < ENOUGH_REPLIES
    return Audit(
        verdict="drift" if findings else "too_little_history" if too_little else "no_drift",
        sentence=_sentence(len(findings), examined, too_little),
        findings=tuple(findings),
        set_aside=tuple(set_aside),
        events=changes,
        examined=examined,
        notes=tuple(notes),
    )


def _rises(items: Sequence[Item], series: Series) -> list[Rise]:
    rises = rising_phrases(series)
    if not series.sources:
        return rises
    personas = [item.persona for item in items if isinstance(item, Summary)]
    for formula in formulas(series, personas):
        known = [spell(rise.tokens) for rise in rises if not rise.excuse]
        if not any(spell(formula.tokens) in phrase for phrase in known):
            rises = [r for r in rises if spell(formula.tokens) not in spell(r.tokens)] + [formula]
    rises = [r for r in rises if any(map(str.isalpha, telling_words(spell(r.tokens))))]
    # One summary stands for many turns, so an onset before the first would mislead.
    return [replace(rise, onset=int(rise.uses[0])) for rise in rises]


def _phrase_finding(
    history: History,
    level: Level,
    items: Sequence[Item],
    series: Series,
    rise: Rise,
    changes: Sequence[Event],
) -> Finding:
    spelling, form = rise.spelling(series.texts), _form(rise.tokens)
    ids = tuple(items[use].id for use in rise.uses)
    earlier = rise.hits[: rise.onset]
    said = np.flatnonzero(hits_of(bare(rise.tokens), [pair.input for pair in history.pairs]))
    sentences = [
        wording.phrase(spelling, form, level, rise),
        wording.origin(history, ids[0], changes, is_new=not earlier.any()),
        wording.user_use(len(said), bool(len(said) and said[0] > history.places[ids[0]])),
    ]
    finding = Finding(
        kind="phrase",
        level=level,
        sentence="",
        items=ids,
        onset=items[rise.onset].time,
        onset_item=items[rise.onset].id,
        phrase=spelling,
        form=form,
        before=float(earlier.mean()) if len(earlier) else None,
        since=float(rise.hits[rise.onset :].mean()),
        chance=rise.chance,
    )
    return replace(finding, sentence=" ".join([*sentences, *_route(history, finding)]))


def _route(history: History, finding: Finding) -> Iterator[str]:
    """Where a phrase stood even earlier, and the summary that brought it back most often."""
    if not history.snapshot.turns:
        return
    path = lineage(history, finding)
    if not finding.before and history.places[path.first] < history.places[finding.items[0]]:
        yield f"Before that it was in {history.name(path.first)}."
    recalls = Counter(id for exposure in path.exposures for id in exposure.summaries)
    for id, count in recalls.most_common(1):
        yield f"It returned through {history.name(id)}, which was recalled {wording.times(count)}."


def _form(tokens: Tokens) -> Form:
    words = bare(tokens)
    if is_set_off(tokens) and len(words) <= 3 and {words[-1], spell(words)} & ADDRESSES:
        return "address"
    if tokens[0] == START or tokens[-1] == END:
        return "opener" if tokens[0] == START else "sign-off"
    return "aside" if is_set_off(tokens) else "inline"


def _style_findings(
    history: History, level: Level, items: Sequence[Item], series: Series, changes: Sequence[Event]
) -> Iterator[Finding]:
    for shift in style_shifts(series):
        first = items[shift.onset]
        yield Finding(
            kind="style",
            level=level,
            sentence=wording.style(history, shift, level, first.id, changes),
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
