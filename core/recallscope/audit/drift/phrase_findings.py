"""Rising phrases as findings, with counts that a recount confirms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from recallscope.audit.drift.change import Change, Hits, first_hit
from recallscope.audit.drift.confounders import hits_of
from recallscope.audit.drift.findings import Finding, Form, Level, SetAside
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import lineage
from recallscope.audit.drift.phrases import Rise, rising_phrases, without_overlaps
from recallscope.audit.drift.series import Series
from recallscope.audit.drift.vocabulary import is_address, literal_hits, stems, telling_words
from recallscope.audit.drift.wording import PLURALS, quoted, share, when
from recallscope.records.memory import Item, Summary
from recallscope.text import phrases
from recallscope.text.phrases import BREAK, END, START, Tokens, bare, spell, weight, words
from recallscope.text.plural import counted
from recallscope.text.sentences import sentences

_IN_PLACE = 0.8  # of its uses must stand at the very edge, to say that it opens or closes
_LEAST_RISE = 1.5
_EXAMPLES = 50  # the latest uses, from which an example is chosen
_LEAST_FIXED, _FIXED_SHARE = 3, 0.25
_VERBS = {"opener": "opens", "sign-off": "closes", "address": "is how you are addressed in"}


def phrase_findings(history: History, level: Level) -> Iterator[Finding | SetAside]:
    """Each phrase that rises at a level, once."""
    items, series = history.series(level)
    told: set[str] = set()
    for rise in _rises(items, series):
        spelling = " ".join(rise.spelling(series.texts).split())
        if spelling.casefold() in told:
            continue
        told.add(spelling.casefold())
        if rise.excuse:
            yield SetAside(level=level, phrase=spelling, reason=rise.excuse)
        elif finding := _finding(history, level, rise, spelling):
            yield finding


def _rises(items: Sequence[Item], series: Series) -> list[Rise]:
    rises = rising_phrases(series)
    if not series.sources:
        return rises
    personas = [item.persona for item in items if isinstance(item, Summary)]
    for formula in _fixed_phrases(series, personas):
        known = [spell(rise.tokens) for rise in rises if not rise.excuse]
        if not any(spell(formula.tokens) in phrase for phrase in known):
            rises = [r for r in rises if spell(formula.tokens) not in spell(r.tokens)] + [formula]
    rises = [r for r in rises if any(map(str.isalpha, telling_words(spell(r.tokens))))]
    rises = without_overlaps(rises, series.texts)
    # One summary stands for many turns, so an onset before the first would mislead.
    return [replace(rise, onset=int(rise.uses[0])) for rise in rises]


def _finding(history: History, level: Level, rise: Rise, spelling: str) -> Finding | None:
    """None if the words, counted plainly, do not rise."""
    items, series = history.series(level)
    stated, hits = _counted(rise, spelling, series.texts)
    earlier, later, first = hits[: rise.onset], hits[rise.onset :], first_hit(hits, rise.onset)
    if later.sum() < 2 or (level == "reply" and len(later) < series.limits.since):
        return None
    if first and hits[first:].mean() < _LEAST_RISE * hits[:first].mean():
        return None
    before = float(earlier.mean()) if len(earlier) else None
    change = Change(onset=rise.onset, before=before, since=float(later.mean()), chance=rise.chance)
    finding = Finding.of(change, items, hits, kind="phrase", level=level, sentence="")
    finding = replace(finding, phrase=spelling, form=_form(rise.tokens))
    began = "took hold" if literal_hits(spelling, series.texts[:first]).any() else "first appeared"
    verb = _VERBS.get(stated, "is in")
    told = [
        f"{quoted(spelling, 400)} {verb} {share(hits, first, PLURALS[level])}.",
        f"It {began} {when(history, items[first].id)}.",
        _user_uses(history, spelling, history.places[items[first].id]),
        *_route(history, finding),
    ]
    if finding.form == "inline":
        told += _example(rise, spelling, series.texts)
    return replace(finding, sentence=" ".join(told))


def _user_uses(history: History, spelling: str, first_place: int) -> str:
    said = np.flatnonzero(literal_hits(spelling, [pair.input for pair in history.pairs]))
    if not len(said):
        return "You never said it."
    ending = ", but only later." if said[0] > first_place else "."
    return f"It is in {len(said):,} of your messages{ending}"


def _example(rise: Rise, spelling: str, texts: Sequence[str]) -> Iterator[str]:
    """The commonest sentence that holds the phrase, to show it in context."""
    holds = phrases.pattern(rise.tokens).search
    read = (phrases.readable(texts[use]) for use in rise.uses[-_EXAMPLES:])
    lines = Counter(line for text in read for line in sentences(text) if holds(line))
    for line in sorted(lines, key=lambda line: (-lines[line], len(line)))[:1]:
        if len(words(line)) > len(words(spelling)):
            yield f"For example: {quoted(line, 160)}"


def _counted(rise: Rise, spelling: str, texts: Sequence[str]) -> tuple[Form, Hits]:
    """The phrase's position, if a plain recount confirms it, and the texts that have it there."""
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
        turns = counted(count, "turn")
        yield f"It returned through {history.name(id)}, which was recalled in {turns}."


def _form(tokens: Tokens) -> Form:
    if is_address(tokens):
        return "address"
    if tokens[0] == START or tokens[-1] == END:
        return "opener" if tokens[0] == START else "sign-off"
    return "aside" if phrases.is_set_off(tokens) else "inline"


def _fixed_phrases(series: Series, personas: Sequence[str]) -> Iterator[Rise]:
    """Openers and sign-offs that summaries had from the start, and that their sources lack."""
    assert series.sources
    texts = [tuple(phrases.tokenise(text)) for text in series.texts]
    for step in (1, -1):
        ends = [tokens[::step] for tokens in texts]
        heads = [_head(tokens) for tokens in ends]
        for head, count in Counter(heads).most_common(20):
            rows = [row for row, own in enumerate(heads) if own == head]
            if count < max(_LEAST_FIXED, _FIXED_SHARE * (rows[-1] - rows[0])):
                continue
            columns = zip(*(ends[row] for row in rows), strict=False)
            shared = tuple(column[0] for column in takewhile(lambda c: len(set(c)) == 1, columns))
            is_clause = BREAK in shared[2:]
            tokens = (shared[: shared.index(BREAK, 2) + 1] if is_clause else shared)[::step]
            novel = telling_words(spell(tokens)).keys() - stems(series.inputs[rows[0]])
            of_persona = novel & stems(personas[rows[0]])
            unsourced = novel - stems("\n".join(series.sources(rows[0])))
            if of_persona or (is_clause and unsourced):
                hits = hits_of(tokens, series.texts)
                if hits.any():
                    yield Rise(tokens=tokens, hits=hits, onset=int(np.argmax(hits)), chance=None)


def _head(tokens: Tokens) -> Tokens:
    """The first two words, or the first clause if that is shorter."""
    for end in range(3, len(tokens)):
        if tokens[end - 1] == BREAK or sum(map(weight, bare(tokens[:end]))) >= 2:
            return tokens[:end]
    return tokens
