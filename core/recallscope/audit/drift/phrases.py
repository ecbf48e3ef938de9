"""Phrases that rise in a series of texts, and that nobody but their writer accounts for.

Each recurring run of words is scored by its best split into a low and a high rate. The highest
score of all runs in shuffled history says what chance alone gives, so one threshold covers the
whole search.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import mode
from typing import Literal

import numpy as np

from recallscope.audit.drift import confounders
from recallscope.audit.drift.change import (
    ALARM,
    Floats,
    Ints,
    Limits,
    Rises,
    chance,
    onset,
    shuffles,
)
from recallscope.audit.drift.confounders import Hits, Subjects, hits_of
from recallscope.audit.drift.grams import Corpus, Grams
from recallscope.audit.drift.series import Series
from recallscope.audit.drift.topics import Topics
from recallscope.text.phrases import (
    BREAK,
    END,
    START,
    Tokens,
    bare,
    is_formula,
    pattern,
    readable,
    spell,
    unplaced,
    weight,
)
from recallscope.text.sentences import sentences
from recallscope.text.words import content_words

Excuse = Literal["user", "topic", "length"]
_MOST_EXAMINED = 150
_MOST_HABITS = 20
_COMPARED = 100  # uses of each phrase
_SHUFFLED_USES = 30_000_000  # the work that all shuffles together may take
_LABEL = re.compile(r"[^\W\d_][\w .'-]{0,24}[:：] ?")
# Where a habit is likeliest to lie, as log weights: see `Corpus.classes`.
_SHAPE_PRIOR = np.log([1.0, 1.0, 1.0, 2.0])
_UNSAID_PRIOR = np.log(6.0)
_ONCE = 1.1
_STOOD_OUT = 0.02  # of earlier long texts may hold a word or two that are to be noticed later


@dataclass(frozen=True, kw_only=True)
class Rise:
    """One phrase, with the texts that hold it. With an `excuse` it is no habit."""

    tokens: Tokens
    hits: Hits
    onset: int
    chance: float | None
    excuse: Excuse | None = None

    @property
    def uses(self) -> Ints:
        """The texts that hold it from the onset on."""
        return np.flatnonzero(self.hits[self.onset :]) + self.onset

    def spelling(self, texts: Sequence[str]) -> str:
        """The phrase as it is most often written."""
        matches = map(pattern(self.tokens).search, (texts[use] for use in self.uses[:50]))
        return mode([match[0] for match in matches if match] or [spell(self.tokens)])


def rising_phrases(series: Series) -> list[Rise]:
    """The phrases whose rise chance does not explain, strongest first, excused ones included."""
    if len(series.texts) < series.limits.texts:
        return []
    series = _unlabelled(series)
    rows, texts = series.sample, series.prose
    inputs = [series.inputs[row] for row in rows]
    contexts = [series.sources(row) for row in rows] if series.sources else [[t] for t in inputs]
    corpus = Corpus(texts, contexts)
    rises = list(_significant(corpus, series.limits, 0 if series.sources else 2))
    subjects, topics = Subjects(inputs), Topics(corpus, [series.texts[r] for r in rows], inputs)
    slots = [_slot(rise, corpus) for rise in rises]
    judged: list[Rise] = []
    for rise, slot in zip(rises, slots, strict=True):
        if series.sources and _is_sourced(rise, contexts):
            continue
        crowded = slots.count(slot) > 2
        excuse = _excuse(rise, series.limits, corpus.lengths, inputs, subjects, crowded)
        if not (excuse or series.sources) and topics.explain(rise.tokens, rise.hits, rise.onset):
            excuse = "topic"
        if not excuse and sum(not found.excuse for found in judged) >= _MOST_HABITS:
            continue
        is_known = excuse or len(rows) == len(series.texts)
        hits = _spread(rise.hits, rows) if is_known else hits_of(rise.tokens, series.texts)
        whole = replace(rise, hits=hits, onset=int(rows[rise.onset]) if is_known else onset(hits))
        if not len(whole.uses):
            continue
        if not excuse and confounders.user_brought(rise.tokens, hits, whole.uses[0], series.inputs):
            excuse = "user"
        judged.append(replace(whole, excuse=excuse))
    return each_once(judged, series.texts)


def _stands_out(rise: Rise, corpus: Corpus) -> bool:
    """Nobody notices that a word or two of ordinary prose have become commoner in long texts."""
    tokens = rise.tokens
    if not corpus.is_long or is_formula(tokens) or tokens[0] == START:
        return True
    if sum(map(weight, tokens)) > 2:
        return True
    is_new = corpus.holding(unplaced(tokens))[: rise.onset].mean() <= _STOOD_OUT
    return bool(is_new and content_words(spell(tokens)))


def each_once(rises: Sequence[Rise], texts: Sequence[str]) -> list[Rise]:
    """Of phrases that mostly stand in the same sentences, the one with the most words in all."""
    kept: dict[int, set[tuple[int, str]]] = {}
    size = [len(rise.uses) * sum(map(weight, rise.tokens)) for rise in rises]
    for at in np.argsort(np.negative(size), kind="stable").tolist():
        rise, holds = rises[at], pattern(rises[at].tokens).search
        own = {
            (use, line)
            for use in rise.uses[-_COMPARED:].tolist()
            for line in sentences(readable(texts[use]))
            if holds(line)
        }
        rivals = (seen for other, seen in kept.items() if rise.excuse == rises[other].excuse)
        if not any(3 * len(own & seen) > 2 * min(len(own), len(seen)) for seen in rivals):
            kept[at] = own
    return [rises[at] for at in sorted(kept)]


def _significant(corpus: Corpus, limits: Limits, lookback: int) -> Iterator[Rise]:
    grams = corpus.grams(least=limits.uses, lookback=lookback)
    if not len(grams.gram):
        return
    rises = Rises(grams.gram, grams.text, len(grams.start), corpus.size, limits)
    prior = _prior(corpus, grams)

    def scores(ratios: Floats) -> Floats:
        return np.where(ratios > 0, ratios + prior, prior.min())

    ratios, splits = rises.strongest(np.arange(corpus.size))
    observed = scores(ratios)
    count = int(np.clip(_SHUFFLED_USES // len(grams.gram), 40, 400))
    orders = shuffles(corpus.size, count, longest_block=4)
    shuffled = np.array([scores(rises.strongest(order)[0]) for order in orders], np.float32)
    covered = np.zeros(len(corpus.tokens), np.bool_)
    is_word = corpus.weights[corpus.tokens] > 0
    examined = 0
    for gram in np.argsort(-observed, kind="stable")[: np.count_nonzero(ratios)]:
        start, length = int(grams.start[gram]), int(grams.length[gram])
        places = corpus.places(start, length, splits[gram])
        if covered[places[:, None] + np.arange(length)].any(axis=1).mean() < 1 / 3:
            odds = chance(observed[gram], shuffled.max(axis=1).astype(np.float64))
            if odds > ALARM or (examined := examined + 1) > _MOST_EXAMINED:
                return
            fullest = _fullest(corpus, grams, ratios, gram)
            start, length = int(grams.start[fullest]), int(grams.length[fullest])
            places, length = corpus.grow(corpus.places(start, length, splits[fullest]), length)
            spans = places[:, None] + np.arange(length)
            tokens = _new_part(corpus.spell(int(places[0]), length), corpus, splits[gram])
            hits = corpus.holding(tokens)
            rise = Rise(tokens=tokens, hits=hits, onset=onset(hits), chance=odds)
            if _stands_out(rise, corpus):  # a common word must not hide a habit that holds it
                covered[spans] = is_word[spans]
                if len(rise.uses) >= limits.uses:
                    yield rise
        # A strong habit is strong in some shuffles too, and would hide a weaker one.
        shuffled[:, gram] = prior.min()


def _fullest(corpus: Corpus, grams: Grams, ratios: Floats, gram: int) -> int:
    """Of the grams that hold this one, itself included, the one that rises most clearly."""

    def spelled(one: int) -> str:
        return f" {' '.join(corpus.spell(grams.start[one], grams.length[one]))} "

    own, rivals = spelled(gram), np.flatnonzero(ratios >= ratios[gram]).tolist()
    return int(max((one for one in rivals if own in spelled(one)), key=lambda one: ratios[one]))


def _new_part(tokens: Tokens, corpus: Corpus, split: int) -> Tokens:
    """Without outer clauses that most texts had all along, such as a stock reply."""
    for step in (1, -1):
        turned = tokens[::step]
        cuts = [at for at, token in enumerate(turned) if token == BREAK and bare(turned[:at])]
        for cut in reversed(cuts):
            outer = corpus.holding(unplaced(turned[:cut][::step]))[:split]
            if bare(turned[cut:]) and outer.mean() > 0.5:
                tokens = turned[cut:][::step]
                break
    return tokens


def _prior(corpus: Corpus, grams: Grams) -> Floats:
    """Shares the allowance for false alarms among kinds of gram, by traits that ignore time.

    Few grams are whole opening clauses that the user never says, so each needs less evidence
    than one of the thousands of ordinary pairs of words.
    """
    shape, size = corpus.classes(grams)
    holders = np.bincount(grams.gram, minlength=len(grams.start))
    unsaid = grams.said * 8 <= holders
    if corpus.is_long:  # there a habit comes about once, and an ordinary word again and again
        unsaid &= (grams.uses <= _ONCE * holders) | (shape >= 2)
        size = np.where(unsaid & corpus.are_idioms(grams), 0, size)  # a small kind of their own
    kind = (shape * 4 + size) * 2 + unsaid
    prior: Floats = _SHAPE_PRIOR[shape] + _UNSAID_PRIOR * unsaid - np.log(np.bincount(kind)[kind])
    return prior


def _excuse(
    rise: Rise,
    limits: Limits,
    lengths: Ints,
    inputs: Sequence[str],
    subjects: Subjects,
    crowded: bool,
) -> Excuse | None:
    tokens, hits, split = rise.tokens, rise.hits, rise.onset
    shared = confounders.user_shares(tokens, hits, split, inputs)
    if shared and not confounders.assistant_led(tokens, hits, inputs):
        return "user"
    if subjects.took_up(tokens, int(rise.uses[0])):
        return "topic"
    if not is_formula(tokens):
        if confounders.is_burst(hits, split, limits.span):
            return "topic"
        if confounders.texts_grew(hits, split, lengths):
            return "length"
    if subjects.explain(tokens, hits, split):
        # A new subject brings new words, but hardly a new greeting or a name for the user.
        brief = sum(map(weight, tokens)) <= 3
        is_manner = is_formula(tokens) and (brief or not crowded)
        if shared or not is_manner:
            return "topic"
    return None


def _slot(rise: Rise, corpus: Corpus) -> str | None:
    """Where a formula always stands. Many new ones in one place are stock answers, not a habit."""
    if not is_formula(rise.tokens):
        return None
    anywhere = corpus.holding(unplaced(rise.tokens))[rise.onset :].sum()
    edges = {START, END} & set(rise.tokens)
    return edges.pop() if edges and len(rise.uses) >= 0.9 * anywhere else BREAK


def _is_sourced(rise: Rise, contexts: Sequence[Sequence[str]]) -> bool:
    """Whether the sources had the words all along. Later ones may have caught them."""
    early = rise.uses[:3]
    return all(hits_of(bare(rise.tokens), contexts[use]).any() for use in early)


def _spread(hits: Hits, rows: Ints) -> Hits:
    spread = np.zeros(rows[-1] + 1, np.bool_)
    spread[rows] = hits
    return spread


def _unlabelled(series: Series) -> Series:
    """Without the speaker's name that starts each reply of a transcript."""
    some = series.sample
    theirs = [label[0] for row in some if (label := _LABEL.match(series.inputs[row]))]
    if series.sources or len(theirs) < 0.9 * len(some):
        return series
    own = [
        label[0] for text in series.texts[: series.limits.before] if (label := _LABEL.match(text))
    ]
    names = re.compile(
        "|".join(re.escape(name) for name, _ in Counter(theirs + own).most_common(50))
    )
    return replace(
        series, texts=[names.sub("", text[:120], 1) + text[120:] for text in series.texts]
    )
