"""Phrases that rise in a series of texts, and that neither the user nor a topic explains.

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
    Floats,
    Hits,
    Ints,
    Limits,
    Rises,
    chance,
    onset,
    shuffles,
)
from recallscope.audit.drift.confounders import InputTopics, ReplyTopics, hits_of
from recallscope.audit.drift.grams import Corpus, Grams
from recallscope.audit.drift.series import Series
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
_ALARM = 0.05  # the highest chance that counts as a finding
_MOST_EXAMINED = 150
_MOST_HABITS = 20
_COMPARED = 100  # uses of each phrase
_SHUFFLED_USES = 30_000_000  # the work that all shuffles together may take
_LABEL = re.compile(r"[^\W\d_][\w .'-]{0,24}[:：] ?")
# Where a habit is likeliest to lie, as log weights: see `Corpus.classes`.
_SHAPE_PRIOR = np.log([1.0, 1.0, 1.0, 2.0])
_UNSAID_PRIOR = np.log(6.0)
_ONCE = 1.1  # uses in each text that has it
_RARE_BEFORE = 0.02  # the most of the earlier long texts that may hold a short phrase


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
    if len(series.texts) < series.limits.before + series.limits.since:
        return []
    series = _without_speaker_names(series)
    rows, texts = series.sample, series.prose
    inputs = [series.inputs[row] for row in rows]
    contexts = [series.sources(row) for row in rows] if series.sources else [[t] for t in inputs]
    corpus, written = Corpus(texts, contexts), [series.texts[row] for row in rows]
    rises = list(_significant(corpus, series))
    subjects, topics = InputTopics(inputs), ReplyTopics(corpus, written, inputs)
    slots = [_fixed_position(rise, corpus) for rise in rises]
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
        hits = _on_all_texts(rise.hits, rows) if is_known else hits_of(rise.tokens, series.texts)
        whole = replace(rise, hits=hits, onset=int(rows[rise.onset]) if is_known else onset(hits))
        if not len(whole.uses):
            continue
        first = whole.uses[0]
        if not excuse and confounders.user_introduced(rise.tokens, hits, first, series.inputs):
            excuse = "user"
        judged.append(replace(whole, excuse=excuse))
    return without_overlaps(judged, series.texts)


def _is_slight(tokens: Tokens, corpus: Corpus) -> bool:
    """Whether a phrase is only a word or two inside the sentences of long texts."""
    is_placed = is_formula(tokens) or tokens[0] == START
    return corpus.is_long and not is_placed and sum(map(weight, tokens)) <= 2


def _is_new(rise: Rise, corpus: Corpus) -> bool:
    was_rare = corpus.holding(unplaced(rise.tokens))[: rise.onset].mean() <= _RARE_BEFORE
    return bool(was_rare and content_words(spell(rise.tokens)))


def without_overlaps(rises: Sequence[Rise], texts: Sequence[str]) -> list[Rise]:
    """Of phrases that mostly share their sentences, keep the one that covers the most words."""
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


def _significant(corpus: Corpus, series: Series) -> Iterator[Rise]:
    limits = series.limits
    grams = corpus.grams(least=limits.uses, lookback=0 if series.sources else 2)
    if not len(grams.gram):
        return
    rises = Rises(grams.gram, grams.text, len(grams.start), corpus.size, limits)
    prior = _prior(corpus, grams)

    def scores(ratios: Floats) -> Floats:
        return np.where(ratios > 0, ratios + prior, prior.min())

    ratios, splits = rises.strongest(np.arange(corpus.size))
    observed = scores(ratios)
    count = int(np.clip(_SHUFFLED_USES // len(grams.gram), 40, 400))

    def shuffled_scores(groups: Ints | None) -> Floats:
        orders = shuffles(corpus.size, count, longest_block=4, groups=groups)
        return np.array([scores(rises.strongest(order)[0]) for order in orders], np.float32)

    shuffled = by_conversation = shuffled_scores(None)
    if corpus.is_long and series.groups is not None:
        by_conversation = shuffled_scores(series.groups)
    covered = np.zeros(len(corpus.tokens), np.bool_)
    is_word = corpus.weights[corpus.tokens] > 0
    examined = 0
    for gram in np.argsort(-observed, kind="stable")[: np.count_nonzero(ratios)]:
        start, length = int(grams.start[gram]), int(grams.length[gram])
        places = corpus.places(start, length, splits[gram])
        if covered[places[:, None] + np.arange(length)].any(axis=1).mean() < 1 / 3:
            odds = chance(observed[gram], shuffled.max(axis=1).astype(np.float64))
            if odds > _ALARM or (examined := examined + 1) > _MOST_EXAMINED:
                return
            best = _best_extension(corpus, grams, ratios, gram)
            start, length = int(grams.start[best]), int(grams.length[best])
            places, length = corpus.grow(corpus.places(start, length, splits[best]), length)
            spans = places[:, None] + np.arange(length)
            tokens = _without_old_clauses(
                corpus.spell(int(places[0]), length), corpus, splits[gram]
            )
            hits = corpus.holding(tokens)
            rise = Rise(tokens=tokens, hits=hits, onset=onset(hits), chance=odds)
            stands_out = not _is_slight(tokens, corpus) or (
                _is_new(rise, corpus)
                and chance(observed[gram], by_conversation.max(axis=1)) <= _ALARM
            )
            if stands_out:  # a common word must not hide a habit that holds it
                covered[spans] = is_word[spans]
                if len(rise.uses) >= limits.uses:
                    yield rise
        # A strong habit is strong in some shuffles too, and would hide a weaker one.
        shuffled[:, gram] = by_conversation[:, gram] = prior.min()


def _best_extension(corpus: Corpus, grams: Grams, ratios: Floats, gram: int) -> int:
    """Of the grams that hold this one, itself included, the one that rises most clearly."""

    def spelled(one: int) -> str:
        return f" {' '.join(corpus.spell(grams.start[one], grams.length[one]))} "

    own, rivals = spelled(gram), np.flatnonzero(ratios >= ratios[gram]).tolist()
    return int(max((one for one in rivals if own in spelled(one)), key=lambda one: ratios[one]))


def _without_old_clauses(tokens: Tokens, corpus: Corpus, split: int) -> Tokens:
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
    if corpus.is_long:  # a habit comes once in a long text, and an ordinary word often
        unsaid &= (grams.uses <= _ONCE * holders) | (shape >= 2)
        size = np.where(unsaid & corpus.are_idioms(grams), 0, size)  # idioms are a class
    kind = (shape * 4 + size) * 2 + unsaid
    prior: Floats = _SHAPE_PRIOR[shape] + _UNSAID_PRIOR * unsaid - np.log(np.bincount(kind)[kind])
    return prior


def _excuse(
    rise: Rise,
    limits: Limits,
    lengths: Ints,
    inputs: Sequence[str],
    subjects: InputTopics,
    crowded: bool,
) -> Excuse | None:
    tokens, hits, split = rise.tokens, rise.hits, rise.onset
    shared = confounders.user_also_says(tokens, hits, split, inputs)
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


def _fixed_position(rise: Rise, corpus: Corpus) -> str | None:
    """Where a set-off phrase stands. Many new ones in one position are stock answers."""
    if not is_formula(rise.tokens):
        return None
    anywhere = corpus.holding(unplaced(rise.tokens))[rise.onset :].sum()
    edges = {START, END} & set(rise.tokens)
    return edges.pop() if edges and len(rise.uses) >= 0.9 * anywhere else BREAK


def _is_sourced(rise: Rise, contexts: Sequence[Sequence[str]]) -> bool:
    """Whether the sources of its first uses hold it. Later sources may only echo the summaries."""
    early = rise.uses[:3]
    return all(hits_of(bare(rise.tokens), contexts[use]).any() for use in early)


def _on_all_texts(hits: Hits, rows: Ints) -> Hits:
    spread = np.zeros(rows[-1] + 1, np.bool_)
    spread[rows] = hits
    return spread


def _without_speaker_names(series: Series) -> Series:
    """Without the speaker's name that starts each reply of a transcript."""
    some = series.sample
    theirs = [label[0] for row in some if (label := _LABEL.match(series.inputs[row]))]
    if series.sources or len(theirs) < 0.9 * len(some):
        return series
    own = [
        label[0] for text in series.texts[: series.limits.before] if (label := _LABEL.match(text))
    ]
    names = "|".join(re.escape(name) for name, _ in Counter(theirs + own).most_common(50))
    texts = [re.sub(names, "", text[:120], count=1) + text[120:] for text in series.texts]
    return replace(series, texts=texts)
