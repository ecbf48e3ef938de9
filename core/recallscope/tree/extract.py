"""Choosing a window's most telling sentences, with no model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt

from recallscope.models.tokens import clip_tokens, count_tokens
from recallscope.reading.patterns import is_denial, only_asks
from recallscope.records.memory import Item, Pair
from recallscope.records.sides import is_long
from recallscope.text.markdown import blocks, without_code
from recallscope.text.names import key_terms
from recallscope.text.sentences import sentences
from recallscope.text.words import content_words

_TOKENS = 200
_SENTENCE_TOKENS = 110
_CHARACTERS = 3000  # read at each end of a long text
_SHORTEST = 30  # characters of a sentence of a long reply
_REPLIES_SHARE = 0.2  # of the room, at most, where replies are long
_SENTENCES_PER_TEXT = 12  # half from the start of a long text, and half from its end
_SPEAKERS = ("User: ", "Assistant: ")


@dataclass(frozen=True)
class _Sentence:
    source: int
    speaker: str
    text: str
    words: set[str]
    terms: set[str]
    tokens: int
    asks: bool
    comments: bool  # it is from a long reply, and not from one side of a short exchange


def key_sentences(sources: Sequence[Item]) -> str:
    """Sentences of prose, each with its speaker. Empty if the sources have no text.

    Short exchanges keep their order. What long replies add follows all that the user said.
    """
    pool = [line for index, item in enumerate(sources) for line in _split(index, item)]
    counts = Counter(word for line in pool for word in line.words)
    worth = {word: 1 + log(count) for word, count in counts.items()}
    chosen: list[int] = []
    said: set[str] = set()
    used: Counter[int] = Counter()
    room = _TOKENS
    for_comments = _TOKENS * (1 if all(line.comments for line in pool) else _REPLIES_SHARE)

    def gain(index: int) -> float:
        line = pool[index]
        news = sum(worth[word] for word in line.words - said) + 3 * len(line.terms - said)
        # What the user states is what they will expect to be remembered.
        stance = 0.3 if line.comments else 0.7 if line.speaker == _SPEAKERS[1] else 1.0
        stance *= 0.5 if line.asks else 1.0
        return news * stance / sqrt(line.tokens + 8) / (1 + used[line.source])

    def fits(index: int) -> bool:
        line = pool[index]
        if chosen and len(line.words) < 2 and not line.terms:  # a scrap, such as "Best."
            return False
        return index not in chosen and line.tokens <= min(
            room, for_comments if line.comments else room
        )

    while fitting := list(filter(fits, range(len(pool)))):
        best = max(fitting, key=gain)
        if chosen and not gain(best):
            break
        chosen.append(best)
        said |= pool[best].words | pool[best].terms
        used[pool[best].source] += 1
        room -= pool[best].tokens
        for_comments -= pool[best].tokens * pool[best].comments
    return _join([pool[index] for index in sorted(chosen, key=lambda i: (pool[i].comments, i))])


def _split(source: int, item: Item) -> list[_Sentence]:
    parts = (item.input, item.reply) if isinstance(item, Pair) else (item.text,)
    found = []
    for part, label in zip(parts, _SPEAKERS, strict=False):
        speaker = label if isinstance(item, Pair) else ""
        comments = is_long(item) and label == _SPEAKERS[1]
        lines = _sentences(part, comments=comments) if isinstance(item, Pair) else sentences(part)
        if len(lines) > _SENTENCES_PER_TEXT:
            lines = lines[: _SENTENCES_PER_TEXT // 2] + lines[-_SENTENCES_PER_TEXT // 2 :]
        for text in lines:
            if not isinstance(item, Pair) and text.startswith(_SPEAKERS):
                speaker = text[: text.index(" ") + 1]
                text = text.removeprefix(speaker)
            if not text:
                continue
            if (tokens := count_tokens(text[:2000])) > _SENTENCE_TOKENS:
                text, tokens = clip_tokens(text[:2000], _SENTENCE_TOKENS) + "…", _SENTENCE_TOKENS
            terms, asks = set(key_terms(text)), only_asks(text) or is_denial(text)
            found.append(
                _Sentence(source, speaker, text, content_words(text), terms, tokens, asks, comments)
            )
    return found


def _sentences(text: str, *, comments: bool) -> list[str]:
    """Without markup and code. Of a long reply, only whole sentences that can stand alone."""
    text = without_code(text).strip()
    if len(text) > 2 * _CHARACTERS:
        text = f"{text[:_CHARACTERS]}\n\n{text[-_CHARACTERS:]}"
    read = [one for one in blocks(text) if one.kind == "prose" and not (comments and one.marker)]
    lines = [line for block in read for line in sentences(block.text)]
    if comments:
        return [
            line
            for line in lines
            if line[-1] in ".。" and len(line) >= _SHORTEST and "\\" not in line
        ]
    return [bare for line in lines if (bare := line.rstrip(":：,; "))]


def _join(lines: Sequence[_Sentence]) -> str:
    parts, speaker = [], ""
    for line in lines:
        stop = "" if line.text[-1] in ".!?…。！？" else "."
        parts.append((line.speaker if line.speaker != speaker else "") + line.text + stop)
        speaker = line.speaker
    return " ".join(parts)
