"""One memory in few tokens: the user's words as typed, and the reply's passages that matter."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from recallscope.recall.intent import is_denial, only_asks
from recallscope.records.memory import Pair
from recallscope.records.sides import is_long
from recallscope.text.markdown import without_code
from recallscope.text.passages import GAP, Piece, passages, pieces
from recallscope.text.size import likely_tokens
from recallscope.text.words import query_words, words

_OWN_WORDS = 0.15  # in a reply, what the pair's own input asked about counts a little too
_LEAD_SHARE = 0.35  # people say what a message is about at its start
_SHORT_REPLY = 60  # tokens
_LINE = re.compile(r"[^\n]+\n*|\n+")  # no token reaches past the end of one


@dataclass(frozen=True)
class Excerpt:
    """The text of one side, and whether that is all of it."""

    text: str = ""
    whole: bool = True


class Excerpts:
    """Cuts texts for one question. `wanted` has its terms, each with how much it tells."""

    def __init__(self, wanted: Mapping[str, float]) -> None:
        self._wanted = wanted
        self._pieces: dict[tuple[str, bool], list[Piece]] = {}
        # A sweep or a slider asks for the same cuts under each of its settings.
        self.said = cache(self._said)
        self.reply = cache(self._reply)
        self.summary = cache(self._summary)
        self.needs_reply = cache(self._needs_reply)
        self._line_size = cache(likely_tokens)

    def size(self, text: str) -> int:
        """`likely_tokens`, for layouts that share most of their lines."""
        return sum(map(self._line_size, _LINE.findall(text)))

    def _said(self, pair: Pair, tokens: int) -> Excerpt:
        """The input. Its code is the first to go, unless the question is about that."""
        text = pair.input.strip()
        if _fits(text, tokens):
            return Excerpt(text)
        own = without_code(text).strip()
        if own and _fits(own, tokens) and self._held(own) >= self._held(text[:20_000]) / 2:
            return Excerpt(f"{' '.join(own.split())} {GAP}", whole=False)
        start = text[: tokens * 400 // max(likely_tokens(text[:400]), 1)]
        is_up_front = self._held(start) >= self._held(text[:20_000]) / 2
        lead = int(tokens * (1.0 if is_up_front else _LEAD_SHARE))
        return self._cut(text, self._wanted, tokens, verbatim=True, lead=lead)

    def _reply(self, pair: Pair, tokens: int) -> Excerpt:
        """The reply's passages. A denial is left out, since a model tends to repeat it."""
        text = pair.reply.strip()
        if tokens <= 0 or (is_denial(text) and not is_long(pair) and only_asks(pair.input)):
            return Excerpt(whole=not text)
        if _fits(text, tokens):
            return Excerpt(text)
        own = dict.fromkeys(query_words(pair.input[:500]), _OWN_WORDS)
        return self._cut(text, {**own, **self._wanted}, tokens, known=pair.input)

    def _summary(self, text: str, tokens: int) -> Excerpt:
        """A summary, which is cut only where the budget is very small."""
        if _fits(text, tokens):
            return Excerpt(text)
        return self._cut(text, self._wanted, tokens, verbatim=True)

    def _needs_reply(self, pair: Pair) -> bool:
        """Whether a brief mention would miss the point without some of the reply."""
        if not pair.input.strip():
            return True
        if is_long(pair):
            return False
        news = set(words(pair.reply)) - set(words(pair.input))
        is_answer = pair.input.rstrip().endswith(("?", "？")) and _fits(pair.reply, _SHORT_REPLY)
        return is_answer or not news.isdisjoint(self._wanted)

    def _held(self, text: str) -> float:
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
    ) -> Excerpt:
        if (text, verbatim) not in self._pieces:
            self._pieces[text, verbatim] = pieces(
                text, self._wanted, verbatim=verbatim, known=known
            )
        cut = passages(self._pieces[text, verbatim], wanted, tokens, lead=lead)
        return Excerpt(cut, whole=False)


def _fits(text: str, tokens: int) -> bool:
    return len(text) <= 12 * tokens and likely_tokens(text) <= tokens
