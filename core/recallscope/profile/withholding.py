"""What "forget that" and "stop bringing it up" refer to. Nothing is erased here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log

import numpy as np

from recallscope.reading.classifier import examples
from recallscope.reading.prose import own_sentences
from recallscope.reading.statements import Embed, subject_terms
from recallscope.records.memory import Pair
from recallscope.records.profile import Statement, statement_of
from recallscope.text.words import words

_AS_GOOD = 0.8  # sentences that match this well, relative to the best, are withheld too
_CLOSE, _COMPARED = 0.22, 300  # the least closeness (0 to 1); how many entries are compared
_MOST = 12  # a word that occurs in more sentences than this does not identify a subject


def withheld_by(
    request: Pair,
    asked: str,
    earlier: Sequence[Pair],
    entries: Sequence[Statement],
    embed: Embed | None,
) -> Iterator[Statement]:
    """Withhold the entries of the sentences that a request refers to, creating any missing.

    With `embed`, a subject whose words were never said is looked for by meaning.
    """
    terms, by_id = subject_terms(asked, is_request=True), {pair.id: pair for pair in earlier}
    meant = named = _best_matching_sentences(terms, earlier)
    if len(terms) <= 1 and not meant:  # "forget that"
        before = [pair for pair in earlier if pair.conversation == request.conversation][-1:]
        meant = [(pair, line) for pair in before for line in _lines(pair)]
    if terms and not meant and embed:
        stated = [one for one in entries if one.source in by_id and not one.is_hidden]
        subject = " ".join(word for word in asked.split() if terms.intersection(words(word)))
        meant = [(by_id[one.source], one.quote) for one in _closest(subject, stated, embed)]
    for pair, quote in meant:
        own = [one for one in entries if one.source == pair.id and overlaps(one.quote, quote)]
        own = [one for one in own if not named or terms.intersection(words(one.quote))]
        if not any(quote in one.quote for one in own):  # an entry may be a mere clause of it
            own.append(replace(statement_of(pair, "fact", quote), found_by="request"))
        for one in own:
            if not one.withheld_by:
                yield replace(one, withheld_by=request.id)


def still_withheld(pair: Pair, entry: Statement) -> Iterator[Statement]:
    """After an edit, move a withheld entry to the sentence that has most of its words."""
    terms = subject_terms(entry.quote)
    line = max(_lines(pair), key=lambda line: len(terms.intersection(words(line))), default="")
    if terms.intersection(words(line)):
        yield replace(entry.unworded(), text=line, quote=line)


def overlaps(one: str, other: str) -> bool:
    """Whether one quotation contains the other."""
    return bool(one and other) and (one in other or other in one)


def _best_matching_sentences(terms: set[str], earlier: Sequence[Pair]) -> list[tuple[Pair, str]]:
    """The sentences that have the most of the request's words."""
    holding = [
        (pair, line, held)
        for pair in earlier
        if terms.intersection(words(pair.input))
        for line in _lines(pair)
        if (held := terms.intersection(words(line)))
    ]
    counts = Counter(term for _, _, held in holding for term in held)
    weights = {t: log(1 + len(earlier) / n) for t, n in counts.items() if n <= _MOST}
    scored = [(p, line, sum(weights.get(t, 0) for t in held)) for p, line, held in holding]
    least = _AS_GOOD * max((weight for _, _, weight in scored), default=0)
    return [(pair, line) for pair, line, weight in scored if weight and weight >= least]


def _closest(asked: str, entries: Sequence[Statement], embed: Embed) -> list[Statement]:
    """The entry that is closest in meaning, if it is close enough."""
    if not (entries := entries[-_COMPARED:]):
        return []
    vector = embed([asked])[0]
    zero = float(np.median(embed(examples("statements")["fact"][:20]) @ vector))
    cosines = embed([one.text for one in entries]) @ vector
    return [entries[int(cosines.argmax())]] if cosines.max() - zero >= _CLOSE * (1 - zero) else []


def _lines(pair: Pair) -> list[str]:
    return [pair.input[start:end] for start, end in own_sentences(pair.input)]
