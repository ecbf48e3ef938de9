"""Openers and sign-offs that summaries have had from the start, so that nothing rises."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from recallscope.audit.drift.confounders import hits_of
from recallscope.audit.drift.phrases import Rise
from recallscope.audit.drift.series import Series
from recallscope.audit.drift.vocabulary import stems, telling_words
from recallscope.text.phrases import BREAK, Tokens, bare, spell, tokenise, weight

_LEAST = 3
_LEAST_SHARE = 0.25


def formulas(series: Series, personas: Sequence[str]) -> Iterator[Rise]:
    """Fixed first or last words that come from the persona, or from nowhere in the sources."""
    assert series.sources
    texts = [tuple(tokenise(text)) for text in series.texts]
    for step in (1, -1):
        ends = [tokens[::step] for tokens in texts]
        heads = [_head(tokens) for tokens in ends]
        for head, count in Counter(heads).most_common(20):
            rows = [row for row, own in enumerate(heads) if own == head]
            if count < max(_LEAST, _LEAST_SHARE * (rows[-1] - rows[0])):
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
