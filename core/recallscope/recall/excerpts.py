"""One memory in few tokens: the user's words as typed, and the reply's passages that matter."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from math import log

from recallscope.profile.corrections import shown
from recallscope.reading.gist import gist
from recallscope.reading.read import has_question_mark
from recallscope.recall.keywords import share_holding
from recallscope.recall.match import Match
from recallscope.records.memory import Pair
from recallscope.records.readings import Asking
from recallscope.records.sides import is_long
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.markdown import without_code
from recallscope.text.passages import passages, pieces
from recallscope.text.sentences import QUESTION_MARKS, sentences
from recallscope.text.tokens import GAP, likely_tokens
from recallscope.text.words import query_words, words

SAID_TOKENS, REPLY_TOKENS, SUMMARY_TOKENS = 90, 120, 160
_OWN_WORDS = 0.15  # the weight of a pair's own input words when its reply is cut
_LEAD_SHARE = 0.35  # people say what a message is about at its start
_SHORT_REPLY = 60  # tokens
_SHORT_ANSWER = 300  # characters; a longer input makes sense without the question before it


@dataclass(frozen=True)
class Note:
    """What is sent of one pair. `asked` is the assistant's question that the user was answering."""

    said: str
    reply: str = ""
    asked: str = ""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.asked, self.said, self.reply)))


class Excerpts:
    """Cuts a snapshot's memories for one question."""

    def __init__(self, match: Match, snapshot: Snapshot, settings: Settings) -> None:
        self._snapshot, self._settings, self._request = snapshot, settings, match.asked
        self._wanted = match.keywords.rarities()
        self._rarities: dict[str, float] = {}
        self._is_a_question = match.kind not in ("advice", "list")
        # A sweep or a slider asks for the same cuts under each of its settings.
        self.pair = cache(self._pair)
        self.note = cache(self._note)
        self.passage = cache(self._passage)
        self.summary = cache(self._summary)
        self.line = cache(self._line)

    @classmethod
    def of(cls, match: Match, snapshot: Snapshot, settings: Settings) -> "Excerpts":
        """The judge and the packer share the cuts of the latest question."""
        latest: dict[object, Excerpts] = snapshot.cached("latest excerpts", dict)
        voice = (settings.persona, settings.drop_old_voices)
        muted = (settings.muted_phrases, settings.muted_personas)
        key = (match.asked, match.kind, settings.mask_secrets, voice, muted)
        if (found := latest.get(key)) is None:
            latest.clear()
            latest[key] = found = cls(match, snapshot, settings)
        return found

    def _pair(self, row: int) -> Pair:
        snapshot = self._snapshot
        pair = shown(snapshot, snapshot.pairs[row].id, self._settings, self._request)
        assert isinstance(pair, Pair)
        return pair

    def _note(self, row: int, *, with_reply: bool = False, tokens: int = SAID_TOKENS) -> Note:
        pair = self.pair(row)
        note = Note(self._said(pair, tokens))
        if with_reply or self._needs_reply(row):
            note = replace(note, reply=self.passage(row, tokens * REPLY_TOKENS // SAID_TOKENS))
        return replace(note, asked=self._question_before(row, note))

    def _passage(self, row: int, tokens: int = REPLY_TOKENS) -> str:
        """The reply's passages. A denial is left out, since a model tends to repeat it."""
        pair = self.pair(row)
        text = pair.reply.strip()
        if self._snapshot.pairs.asking[row] == Asking.DENIED and not is_long(pair):
            return ""
        if _fits(text, tokens):
            return text
        own = dict.fromkeys(query_words(pair.input[:500]), _OWN_WORDS)
        return self._cut(text, {**own, **self._wanted}, tokens, known=pair.input)

    def _line(self, row: int, tokens: int, *, with_reply: bool) -> Note:
        """A pair on a timeline. It keeps words that are rare in the store, or were asked for."""
        pair, pairs = self.pair(row), self._snapshot.pairs

        def weight(term: str) -> float:
            if term not in self._rarities:
                self._rarities[term] = -log(max(share_holding(pairs, term), 1 / pairs.size))
            return self._rarities[term] ** 2 + self._wanted.get(term, 0)

        said = without_code(pair.input).strip() or pair.input.strip()
        is_answer = not said or (pairs.asking[row] and not is_long(pair))
        reply = self.passage(row, 2 * tokens) if with_reply or is_answer else ""
        return Note(said and gist(said, weight, tokens), reply)

    def _summary(self, text: str, tokens: int = SUMMARY_TOKENS) -> str:
        return text if _fits(text, tokens) else self._cut(text, self._wanted, tokens, verbatim=True)

    def _said(self, pair: Pair, tokens: int) -> str:
        """The input. Its code is the first to go, unless the question is about that."""
        text = pair.input.strip()
        if _fits(text, tokens):
            return text
        own = without_code(text).strip()
        if (
            own
            and _fits(own, tokens)
            and self._matched_weight(own) >= self._matched_weight(text[:20_000]) / 2
        ):
            return f"{' '.join(own.split())} {GAP}"
        start = text[: tokens * 400 // max(likely_tokens(text[:400]), 1)]
        is_up_front = self._matched_weight(start) >= self._matched_weight(text[:20_000]) / 2
        lead = int(tokens * (1.0 if is_up_front else _LEAD_SHARE))
        return self._cut(text, self._wanted, tokens, verbatim=True, lead=lead)

    def _needs_reply(self, row: int) -> bool:
        """Whether the user's words would miss the point without the reply."""
        pair = self.pair(row)
        if not pair.input.strip():
            return True
        if is_long(pair) or not (self._is_a_question or self._snapshot.pairs.asking[row]):
            return False
        news = set(words(pair.reply)) - set(words(pair.input))
        is_answer = has_question_mark(pair.input) and _fits(pair.reply, _SHORT_REPLY)
        return is_answer or not news.isdisjoint(self._wanted)

    def _question_before(self, row: int, note: Note) -> str:
        """The previous reply's closing question, if it has query terms that the note lacks."""
        pairs = self._snapshot.pairs
        if not (self._is_a_question and 0 < len(note.said) <= _SHORT_ANSWER):
            return ""
        before = (pairs.conversation == pairs.conversation[row]) & (pairs.first < pairs.first[row])
        if not len(rows := (before & pairs.live).nonzero()[0]):
            return ""
        reply = self.pair(int(rows[pairs.first[rows].argmax()])).reply
        if not query_words(note.said) and _fits(reply, _SHORT_REPLY):  # "Remember that."
            return reply.strip()
        asked = [one for one in sentences(reply[-400:])[-2:] if one.endswith(QUESTION_MARKS)][-1:]
        lacking = set(self._wanted).difference(words(note.text))
        return next((line for line in asked if lacking.intersection(words(line))), "")

    def _matched_weight(self, text: str) -> float:
        return sum(self._wanted.get(term, 0) for term in sorted(set(words(text))))

    def _cut(
        self,
        text: str,
        wanted: Mapping[str, float],
        tokens: int,
        *,
        verbatim: bool = False,
        lead: int = 0,
        known: str = "",
    ) -> str:
        parts = pieces(text, self._wanted, verbatim=verbatim, known=known)
        return passages(parts, wanted, tokens, lead=lead)


def _fits(text: str, tokens: int) -> bool:
    return len(text) <= 12 * tokens and likely_tokens(text) <= tokens
