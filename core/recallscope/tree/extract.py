"""Choosing a window's most telling sentences, with no model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt

from recallscope.models.tokens import clip_tokens, count_tokens
from recallscope.records.memory import Item, Pair
from recallscope.tree.terms import content_words, key_terms, sentences

_TOKENS = 170
_SENTENCE_TOKENS = 80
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


def key_sentences(sources: Sequence[Item]) -> str:
    """Sentences copied in their order, each with its speaker. Empty if the sources have no text."""
    pool = [line for index, item in enumerate(sources) for line in _split(index, item)]
    counts = Counter(word for line in pool for word in line.words)
    worth = {word: 1 + log(count) for word, count in counts.items()}
    chosen: list[int] = []
    said: set[str] = set()
    used: Counter[int] = Counter()
    room = _TOKENS

    def gain(index: int) -> float:
        line = pool[index]
        news = sum(worth[word] for word in line.words - said) + 3 * len(line.terms - said)
        # What the user states is what they will expect to be remembered.
        stance = 0.5 if line.text[-1] in "?？" else 0.7 if line.speaker == _SPEAKERS[1] else 1.0
        return news * stance / sqrt(line.tokens + 8) / (1 + used[line.source])

    while fitting := [i for i, line in enumerate(pool) if line.tokens <= room and i not in chosen]:
        best = max(fitting, key=gain)
        if chosen and not gain(best):
            break
        chosen.append(best)
        said |= pool[best].words | pool[best].terms
        used[pool[best].source] += 1
        room -= pool[best].tokens
    return _join([pool[index] for index in sorted(chosen)])


def _split(source: int, item: Item) -> list[_Sentence]:
    parts = (item.input, item.reply) if isinstance(item, Pair) else (item.text,)
    found = []
    for part, label in zip(parts, _SPEAKERS, strict=False):
        speaker = label if isinstance(item, Pair) else ""
        lines = sentences(part)
        if len(lines) > _SENTENCES_PER_TEXT:
            lines = lines[: _SENTENCES_PER_TEXT // 2] + lines[-_SENTENCES_PER_TEXT // 2 :]
        for text in lines:
            if not isinstance(item, Pair) and text.startswith(_SPEAKERS):
                speaker = text[: text.index(" ") + 1]
                text = text.removeprefix(speaker)
            if (tokens := count_tokens(text[:2000])) > _SENTENCE_TOKENS:
                text, tokens = clip_tokens(text[:2000], _SENTENCE_TOKENS) + "…", _SENTENCE_TOKENS
            terms = set(key_terms(text))
            found.append(_Sentence(source, speaker, text, content_words(text), terms, tokens))
    return found


def _join(lines: Sequence[_Sentence]) -> str:
    parts, speaker = [], ""
    for line in lines:
        stop = "" if line.text[-1] in ".!?…。！？" else "."
        parts.append((line.speaker if line.speaker != speaker else "") + line.text + stop)
        speaker = line.speaker
    return " ".join(parts)
