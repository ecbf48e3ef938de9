"""How relevant a text is to the input, on one scale whatever else the store holds.

The scale is the cross-encoder's logit. Text that it cannot read, such as another language, is
rated by closeness in meaning and shared words instead, as is everything if it cannot be loaded.
"""

import re
from collections.abc import Sequence
from functools import lru_cache, reduce
from math import log, sqrt

import numpy as np

from recallscope.errors import EmbedderError
from recallscope.models.reranker import Reranker, shared_reranker
from recallscope.profile.corrections import shown
from recallscope.recall.arrays import Scores, best_rows
from recallscope.recall.closeness import closeness
from recallscope.recall.excerpts import Excerpts, Note
from recallscope.recall.keywords import share_holding
from recallscope.recall.match import Match
from recallscope.recall.queries import respelt, subject_words
from recallscope.recall.score import Scored
from recallscope.recall.scoring import match_weakness
from recallscope.recall.weakness import DENIAL
from recallscope.records.memory import Pair, Summary
from recallscope.records.recall import Fallback
from recallscope.records.sides import is_long
from recallscope.settings import Settings
from recallscope.text.markdown import without_code
from recallscope.text.passages import ends
from recallscope.text.sentences import sentences
from recallscope.text.words import words

UNRELATED = -11.5
BY_OVERLAP = "meaning and shared words"
_QUESTION_CHARACTERS = 320
_MOST_SPLIT = 0.36  # if the tokenizer splits more of a text's words, it is another language
_OVERLAP_SCALE = 20.0  # brings closeness plus half the shared words to about the logit
_REPLY_WORDS = 0.7  # a long reply holds many words by chance
_NO_VECTOR = 0.3  # the closeness that is assumed for a matching pair that is not embedded yet
_ENOUGH_TO_COMPARE = 8  # rows, for their median to show what is unrelated
_ECHO_COST = 6.0  # times a pair's weakness as evidence
_NEAR = -6.0  # the least overlap rating of the closest pair, since some pair is always closest
_SUBJECT_WORDS = 2
_ANSWERS = 1.0  # the least logit of the answer checker
_REMEMBERED = 8192
_RARE = 0.02  # a word is rare if at most this share of the pairs has it


class Rater:
    """Rates the memories of one search. It reads each as the model would be sent it."""

    def __init__(self, scored: Scored, settings: Settings) -> None:
        searching = self._searching = scored.searching
        self.scored, self._settings = scored, settings
        self.reading, self.reader = searching.reading, searching.reader
        self.match = searching.match(scored.snapshot.pairs, scored.queries[0], settings)
        self.has_profile = settings.profile
        self.fallbacks: list[Fallback] = []
        kinds = ("input", "last_pair") if self.reading.follows else ("input",)
        self.queries = [q for q in scored.queries if q.kind in kinds]
        self.excerpts = Excerpts.of(self.match, scored.snapshot, settings)
        self._model = shared_reranker(settings.reranker) if settings.rerank else None
        self._question = self._standalone_question()
        if self._model and not self._is_readable(self._question) and self.uses_model:
            self._without_model("The reranker does not know the input's language.")

    @property
    def uses_model(self) -> bool:
        return self._model is not None

    @property
    def name(self) -> str:
        """What did the rating."""
        return self._model.name if self._model else BY_OVERLAP

    def pair(self, row: int) -> Pair:
        """A pair with its secrets masked and the user's corrections applied."""
        return self.excerpts.pair(row)

    def note(self, row: int) -> Note:
        """What would be sent of a pair."""
        return self.excerpts.note(row)

    def of_pair(self, row: int) -> float:
        """By the user's words, with a short reply where that is part of the point."""
        relevance = self.of_text(self.note(row).text, self.overlap("pair")[row])
        return round(
            max(relevance - _ECHO_COST * float(match_weakness(self.match)[row]), UNRELATED), 3
        )

    def of_reply(self, row: int) -> float:
        """By the best passage of a reply that the note leaves out."""
        if self.note(row).reply or not self.pair(row).reply or match_weakness(self.match)[row]:
            return UNRELATED
        held = self.match.keywords.coverage[row] - self.match.said_keywords.coverage[row]
        overlap = self.overlap("pair")[row] + _OVERLAP_SCALE * 0.25 * held
        if not is_long(self.pair(row)):
            return self.of_text(self.excerpts.note(row, with_reply=True).text, overlap)
        return self.of_text(self.excerpts.passage(row), overlap)

    def of_summary(self, summary: Summary) -> float:
        snapshot = self.scored.snapshot
        text = shown(snapshot, summary.id, self._settings, self.match.asked).text
        overlap = self.overlap("summary")[snapshot.locate(summary.id)[1]]
        return self.of_text(self.excerpts.summary(text), overlap)

    def of_text(self, text: str, by_overlap: float) -> float:
        """The cross-encoder's logit, or `by_overlap` where there can be none."""
        if not text:
            return UNRELATED
        if self._model and self._is_readable(text) and (model := self._model):
            try:
                return round(self.logit(model, text), 3)
            except EmbedderError as error:
                self._without_model(str(error))
        return round(float(by_overlap), 3)

    def logit(self, model: Reranker, text: str) -> float:
        """A cross-encoder's score, which is remembered for replays, sweeps and diagnoses."""
        pairs = self.scored.snapshot.pairs
        rate = pairs.index(
            f"logits of {model.name}", lambda: lru_cache(_REMEMBERED)(model.relevance)
        )
        return rate(self._question, text)

    def lacks_the_answer(self, texts: Sequence[str]) -> bool:
        """Whether none of them answers the input. Relevance shows only that the subject came up.

        The checker often misses an answer in other words, so it is asked only if the texts have
        the words of the question's subject, and lack another of its words.
        """
        asked, held = set(self.match.subject), set(words(" ".join(texts)))
        is_on_subject = len(asked & held) >= _SUBJECT_WORDS and not asked <= held
        if not (is_on_subject and self._model and self._settings.answer_checker):
            return False
        checker = shared_reranker(self._settings.answer_checker)

        def may_answer(text: str) -> bool:
            return not self._is_readable(text) or self.logit(checker, text) >= _ANSWERS

        try:
            return not any(may_answer(text) for text in texts if text)
        except EmbedderError as error:
            self.fallbacks.append(Fallback("answer check", f"{error} The notes were not checked."))
            return False

    def overlap(self, kind: str) -> Scores:
        """For each pair or summary, its relevance by meaning and shared words."""
        level = self.scored.snapshot.level("pair" if kind == "pair" else "summary")
        matches = [self._searching.match(level, q, self._settings) for q in self.queries]
        key = ("overlap", *matches)
        return self._searching.once(key, lambda: reduce(np.maximum, map(_overlap, matches)))

    def closest_in_meaning(self) -> list[int]:
        """The pair whose meaning leads by more than chance gives, if there is one."""
        lead = np.maximum(self.match.meaning, self.match.said_meaning)
        by_chance = sqrt(2 * log(max(self.match.level.count, _ENOUGH_TO_COMPARE)))
        among = self.scored.allowed & (lead > by_chance) & (self.overlap("pair") >= _NEAR)
        return [int(row) for row in best_rows(lead, among, 1)]

    def is_denied(self, row: int) -> bool:
        """Whether the pair is a question that got no answer."""
        return bool(match_weakness(self.match)[row] >= DENIAL)

    def corrected(self, rows: Sequence[int]) -> set[int]:
        """Those of the rows whose reply opens by correcting what the user said."""
        pairs = {row: self.pair(row) for row in rows if self.pair(row).input}
        openings = {row: s[0] for row, one in pairs.items() if (s := sentences(one.reply[:400]))}
        self.reader.vectors(list(openings.values()))  # in one batch
        return {row for row, opening in openings.items() if self.reader.corrects(opening)}

    def shares_a_rare_word(self, row: int) -> bool:
        """Whether the pair has a word of the input that few others have."""
        level, terms = self.match.level, set(words(self.note(row).text))
        most = max(_RARE, 2 / max(level.count, 1))
        rare = (t for t in terms & {*self.match.subject} if share_holding(level, t) <= most)
        return self.reading.kind != "small_talk" and any(rare)

    def _standalone_question(self) -> str:
        """The input as a question that stands alone."""
        text = respelt(self.match.asked, self.match.respelt)
        text = ends(without_code(text).strip() or text, _QUESTION_CHARACTERS)
        if self.reading.kind == "advice" and (subject := subject_words(text, "advice")):
            return f"Which {subject} do I like or dislike?" if len(subject.split()) <= 2 else text
        earlier = (ends(q.text[: q.reply_at], _QUESTION_CHARACTERS // 2) for q in self.queries[1:])
        return " ".join([*earlier, text])

    def _is_readable(self, text: str) -> bool:
        assert self._model
        try:
            pieces = self._model.pieces(text[:_QUESTION_CHARACTERS])
        except EmbedderError as error:
            self._without_model(str(error))
            return False
        # Names are cut up in any language, and a script without spaces has a piece for each sign.
        known = [
            count == 1 and not re.match(r"[^\x00-\u052f]", word)
            for at, (word, count) in enumerate(pieces)
            if word.isalpha() and not (at and word.istitle() and word.isascii() and count > 3)
        ]
        return sum(known) >= (1 - _MOST_SPLIT) * len(known)

    def _without_model(self, cause: str) -> None:
        self._model = None
        self.fallbacks.append(Fallback("rerank", f"{cause} Relevance was judged by {BY_OVERLAP}."))


def _overlap(match: Match) -> Scores:
    level, cosines = match.level, np.maximum(*match.cosines)
    known = level.live & level.embedded
    # An embedder finds all texts of a language that it does not know alike.
    usual = float(np.median(cosines[known])) if known.sum() >= _ENOUGH_TO_COMPARE else -1.0
    near = closeness(cosines, min(max(match.query.unrelated, usual - 0.01), 0.99))
    held = np.maximum(match.said_keywords.coverage, _REPLY_WORDS * match.keywords.coverage)
    near = np.where(level.embedded, near, _NO_VECTOR * (held > 0))
    return np.asarray(UNRELATED + _OVERLAP_SCALE * (near + 0.5 * held), np.float32)
