"""Rising phrases as findings, with counts that a recount confirms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from recallscope.audit.drift import wording
from recallscope.audit.drift.confounders import Hits
from recallscope.audit.drift.counting import literal_hits
from recallscope.audit.drift.findings import Event, Finding, Form, Level, SetAside
from recallscope.audit.drift.formulas import formulas
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import lineage
from recallscope.audit.drift.phrases import Rise, each_once, rising_phrases
from recallscope.audit.drift.series import Series
from recallscope.audit.drift.vocabulary import is_address, telling_words
from recallscope.records.memory import Item, Summary
from recallscope.text.phrases import END, START, Tokens, is_set_off, pattern, readable, spell, words
from recallscope.text.sentences import sentences

_IN_PLACE = 0.8  # of its uses must stand at the very edge, to say that it opens or closes
_LEAST_RISE = 1.5
_EXAMPLES = 50  # of the latest uses are read for one


def phrase_findings(
    history: History, level: Level, items: Sequence[Item], series: Series, changes: Sequence[Event]
) -> Iterator[Finding | SetAside]:
    """Each phrase that rises at a level, once."""
    told: set[str] = set()
    for rise in _rises(items, series):
        spelling = " ".join(rise.spelling(series.texts).split())
        if spelling.casefold() in told:
            continue
        told.add(spelling.casefold())
        if rise.excuse:
            yield SetAside(level=level, phrase=spelling, reason=rise.excuse)
        elif finding := _finding(history, level, items, series, rise, spelling, changes):
            yield finding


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
    rises = each_once(rises, series.texts)
    # One summary stands for many turns, so an onset before the first would mislead.
    return [replace(rise, onset=int(rise.uses[0])) for rise in rises]


def _finding(
    history: History,
    level: Level,
    items: Sequence[Item],
    series: Series,
    rise: Rise,
    spelling: str,
    changes: Sequence[Event],
) -> Finding | None:
    """None if the words, counted plainly, do not rise."""
    stated, hits = _counted(rise, spelling, series.texts)
    uses = np.flatnonzero(hits[rise.onset :]) + rise.onset
    if len(uses) < 2 or (level == "reply" and len(hits) - rise.onset < series.limits.since):
        return None
    first, earlier = int(uses[0]), hits[: rise.onset]
    if first and hits[first:].mean() < _LEAST_RISE * hits[:first].mean():
        return None
    ids = tuple(items[use].id for use in uses.tolist())
    counts = wording.Counts(
        uses=len(uses), since=len(hits) - first, earlier=int(earlier.sum()), before=first
    )
    said = np.flatnonzero(literal_hits(spelling, [pair.input for pair in history.pairs]))
    is_new = not literal_hits(spelling, series.texts[:first]).any()
    told = [
        wording.phrase(spelling, stated, level, counts),
        wording.origin(history, ids[0], changes, is_new=is_new),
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
        form=_form(rise.tokens),
        before=float(earlier.mean()) if len(earlier) else None,
        since=float(hits[rise.onset :].mean()),
        chance=rise.chance,
    )
    told += _route(history, finding)
    if finding.form == "inline":
        told += _example(rise, spelling, series.texts)
    return replace(finding, sentence=" ".join(told))


def _example(rise: Rise, spelling: str, texts: Sequence[str]) -> Iterator[str]:
    """A few words out of a sentence say little by themselves, so its commonest one is shown."""
    holds = pattern(rise.tokens).search
    read = (readable(texts[use]) for use in rise.uses[-_EXAMPLES:])
    lines = Counter(line for text in read for line in sentences(text) if holds(line))
    for line in sorted(lines, key=lambda line: (-lines[line], len(line)))[:1]:
        if len(words(line)) > len(words(spelling)):
            yield f"For example: {wording.quoted(line, 160)}"


def _counted(rise: Rise, spelling: str, texts: Sequence[str]) -> tuple[Form, Hits]:
    """What can be said of a phrase's place, and the texts of which that is true."""
    form = _form(rise.tokens)
    if form == "opener" or form == "sign-off":
        hits = literal_hits(spelling, texts, form)
        if hits[rise.onset :].sum() >= _IN_PLACE * len(rise.uses):
            return form, hits
    hits = literal_hits(spelling, texts)
    return ("address" if form == "address" and np.array_equal(hits, rise.hits) else "inline"), hits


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
    if is_address(tokens):
        return "address"
    if tokens[0] == START or tokens[-1] == END:
        return "opener" if tokens[0] == START else "sign-off"
    return "aside" if is_set_off(tokens) else "inline"
