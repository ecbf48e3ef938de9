"""Two judgements that diagnosis and why-not rest on: what answers a question, and what is outdated.

Both are stricter than recall's own, since a problem that is not real costs the user's trust.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from recallscope.audit.replayer import Replayer
from recallscope.models.reranker import entailment, shared_reranker
from recallscope.profile.entries import profile_of
from recallscope.reading.read import has_question_mark
from recallscope.reading.statements import attributes
from recallscope.recall.rater import UNRELATED, Rater
from recallscope.records.memory import Pair
from recallscope.text.markdown import without_code
from recallscope.text.names import key_terms, lacks
from recallscope.text.passages import passages, pieces
from recallscope.text.sentences import sentences
from recallscope.text.words import query_words, words

_NOTES = 4  # the best of recall's, in which an answer is looked for
_RELEVANT = -2.0
_ANSWERS = 4.5  # a logit of the answer checker
_LIKELY_ANSWERS = 1.5  # with other evidence, such as a note that has every word of the question
_QUOTED_TOKENS = 45
_SHORT_SUBJECT = 2  # words
_RELEVANT_BY_OVERLAP = 4.0


@dataclass(frozen=True)
class Answer:
    """Words of a pair that answer a question."""

    pair: Pair
    text: str
    relevance: float
    is_checked: bool = True  # false if the answer checker is off, or could not read it

    def passage(self, question: str) -> str:
        """The part of a long note that is most relevant to the question."""
        wanted = dict.fromkeys(query_words(question), 1.0)
        prose = without_code(self.text).strip() or self.text
        return passages(pieces(prose, wanted, verbatim=True), wanted, _QUOTED_TOKENS)


class Answers:
    """What memory holds in answer to a replayer's question, under that replayer's settings."""

    def __init__(self, replayer: Replayer) -> None:
        self._snapshot, self._question = replayer.snapshot, replayer.question
        self._embedder, self._checker = replayer.embedder, replayer.settings.answer_checker
        self._judged = replayer.judged(replayer.settings)
        self._rater = Rater(self._judged.scored, replayer.settings)

    def best(self, *, is_claimed: bool = False) -> Answer | None:
        """The note or entry of the profile that surely answers, if one does.

        With `is_claimed`, the user has said that there is an answer, so the bar is lower.
        """
        subject = set(self._rater.match.subject)
        for pair, text, relevance in self._notes():
            if not self._rater.uses_model:
                if relevance >= _RELEVANT_BY_OVERLAP:
                    return Answer(pair, text, relevance, is_checked=False)
            elif relevance >= _RELEVANT:
                if not self._checker:
                    return Answer(pair, text, relevance, is_checked=False)
                is_likely = is_claimed or subject <= set(words(text))
                least = _LIKELY_ANSWERS if is_likely else _ANSWERS
                if self._answer_logit(text) >= least:
                    return Answer(pair, text, relevance)
        return self._by_attribute()

    def statements(self) -> list[Answer]:
        """The user's relevant sentences, from the earliest."""
        ratings, pairs = self._judged.ratings, self._snapshot.pairs
        rows = self._best_rows()
        updates = (pairs.row(id) for row in rows for id in ratings[row].updates)
        rows += [row for row in updates if row is not None]
        found = [
            Answer(pairs[row], line, relevance)
            for row in dict.fromkeys(rows)
            if not pairs.asking[row]
            for line in sentences(self._rater.note(row).said)
            if (relevance := self._rater.of_text(line, UNRELATED)) >= _RELEVANT
        ]
        return sorted(found, key=lambda one: self._snapshot.time_key(one.pair.id))

    def _answer_logit(self, text: str) -> float:
        """By the question alone too, since what leads up to it distracts the checker."""
        checker = shared_reranker(self._checker)
        asked = [line for line in sentences(self._question) if has_question_mark(line)]
        return max(checker.relevance(one, text) for one in {self._question, *asked[-1:]})

    def _by_attribute(self) -> Answer | None:
        """`I am a nurse` answers `What is my job?` with no word in common."""
        if len(self._rater.match.subject) > _SHORT_SUBJECT:
            return None
        vector, embedder = self._rater.reader.vector(self._question), self._embedder
        asked = set(attributes([self._question], vector, embedder)[0])
        for entry in reversed(profile_of(self._snapshot).standing):
            source = self._snapshot.get(entry.source)
            if asked.intersection(entry.attributes or ()) and isinstance(source, Pair):
                return Answer(source, entry.text, _RELEVANT)
        return None

    def _best_rows(self) -> list[int]:
        ratings = self._judged.ratings
        relevant = (row for row, rating in ratings.items() if rating.ground)
        return sorted(relevant, key=lambda row: -ratings[row].relevance)[:_NOTES]

    def _notes(self) -> Iterator[tuple[Pair, str, float]]:
        for row in self._best_rows():
            rating = self._judged.ratings[row]
            note = self._rater.excerpts.note(row, with_reply=rating.with_reply)
            yield self._snapshot.pairs[row], note.text, rating.relevance
        entries = profile_of(self._snapshot).by_id
        for entry in [entries[one.id] for one in self._judged.entries if one.answers][:_NOTES]:
            source = self._snapshot.get(entry.source)
            assert isinstance(source, Pair)
            yield source, entry.text, self._rater.of_text(entry.text, UNRELATED)


def new_values(old: str, new: str) -> list[str]:
    """The names, numbers and dates of a later statement that an earlier one lacks."""
    return lacks(old, key_terms(new))


def relation(old: str, new: str) -> str:
    """Whether the later statement `affirms` the earlier one, `replaces` it, or is `unrelated`."""
    logits = entailment(new, old)
    return ("affirms", "unrelated", "replaces")[logits.index(max(logits))]
