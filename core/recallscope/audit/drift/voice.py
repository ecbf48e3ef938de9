"""What sets the texts written under a persona apart from plain ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import mode

import numpy as np

from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.traits import shows
from recallscope.audit.drift.vocabulary import literal_hits, stems, telling_words
from recallscope.audit.drift.wording import quoted
from recallscope.text.phrases import MARKS, Tokens, pattern, readable, spell, tokenise, weight

Texts = Sequence[str]
_LONGEST = 6  # tokens
_LEAST_SHARE = 0.25
_ENOUGH = 10  # texts, however many there are
_RATIO = 5
_LONE_WORD = 3  # texts
_MOST_PHRASES = 6
_SET_OFF = 3  # words; a clause this short is a formula, whatever its words


def telling_phrases(texts: Texts, plain: Texts, sources: Texts) -> dict[str, int]:
    """Phrases of many `texts` and few `plain` ones, not about the `sources`, with their counts."""
    own = Counter(run for text in texts for run in set(_runs(text)))
    least = min(max(2, _LEAST_SHARE * len(texts)), len(texts), _ENOUGH)
    known = stems("\n".join(sources))
    found: dict[str, int] = {}
    covered: list[set[str]] = []
    common = [key for key, count in own.items() if count >= least]
    for run, is_clause in sorted(common, key=lambda key: (-own[key], -len(key[0]), key)):
        novel = telling_words(spell(run)).keys() - known
        # In so few texts, a single word needs more uses to be more than chance.
        if not is_clause and len(run) == 1 and own[run, is_clause] < min(_LONE_WORD, len(texts)):
            continue
        is_formula = is_clause and sum(map(weight, run)) <= _SET_OFF
        if not (novel or is_formula) or any(2 * len(one & {*run}) >= len(run) for one in covered):
            continue
        matches = [match[0] for text in texts if (match := pattern(run).search(readable(text)))]
        phrase = " ".join(mode(matches or [spell(run)]).split())
        hits, theirs = literal_hits(phrase, texts), literal_hits(phrase, plain)
        is_rare = not len(plain) or _RATIO * theirs.mean() <= hits.mean()
        if hits.sum() >= least and is_rare and (novel or not literal_hits(phrase, sources).any()):
            found[phrase] = int(hits.sum())
            covered.append(set(run))
            if len(found) == _MOST_PHRASES:
                break
    return found


class Voice:
    """A persona's telling phrases, its own words and its traits, to be looked for in any text."""

    def __init__(
        self, persona: str, texts: Texts, plain: Texts, sources: Texts, reader: ToneReader
    ) -> None:
        # One text has no repeats to go by, so only its opening clause is considered.
        repeated = texts if len(texts) > 1 else [_opening(text) for text in texts]
        self.phrases = telling_phrases(repeated, plain, sources)
        known = stems("\n".join([*plain, *sources]))
        self._words = [word for stem, word in telling_words(persona).items() if stem not in known]
        self._reader = reader
        own, theirs = reader.read(texts).hits, reader.read(plain).hits
        usual = theirs.mean(axis=0) if plain else 0
        gain = own.mean(axis=0) - usual if texts else np.zeros(len(reader.names))
        # By trait, how many of the texts show it.
        self.traits = {
            reader.names[column]: int(own[:, column].sum())
            for column in np.flatnonzero((gain > _LEAST_SHARE) & (gain > usual)).tolist()
        }

    def marks(self, text: str) -> tuple[str, ...]:
        """The words and sentences of a text that are in this voice."""
        wanted = [*self.phrases, *self._words]
        found = [phrase for phrase in wanted if literal_hits(phrase, [text])[0]]
        if self.traits:
            read = self._reader.read([text])
            each = zip(self._reader.names, read.hits[0], read.sentences(0), strict=True)
            found += [line for name, is_hit, line in each if is_hit and name in self.traits]
        return tuple(dict.fromkeys(found))

    def signs(self) -> list[tuple[str, int]]:
        """The clearest phrases and traits in words, each with how many of the texts show it."""
        phrases = [(quoted(phrase), count) for phrase, count in self.phrases.items()]
        traits = [(f"a sentence that {shows(name)}", count) for name, count in self.traits.items()]
        return phrases[:2] + traits[:2]


def _clauses(text: str) -> Iterator[Tokens]:
    return (tuple(run) for mark, run in groupby(tokenise(text), MARKS.__contains__) if not mark)


def _opening(text: str) -> str:
    match = pattern(next(_clauses(text), ())).search(text)
    return match[0] if match else ""


def _runs(text: str) -> Iterator[tuple[Tokens, bool]]:
    """Each run of words within a clause, and whether it is the whole clause."""
    for clause in _clauses(text):
        if len(clause) <= _LONGEST and not any(map(str.isdigit, "".join(clause))):
            yield clause, True
        for start in range(len(clause)):
            for end in range(start + 1, min(start + _LONGEST, len(clause)) + 1):
                if any(map(str.isdigit, clause[end - 1])):
                    break
                yield clause[start:end], False
