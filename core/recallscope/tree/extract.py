"""A summary in the sources' own words, with no model: a line for each, from first to last."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from math import log
from typing import get_args

from recallscope.reading.gist import gist
from recallscope.reading.statements import telling
from recallscope.records.memory import Item, Pair, Summary, format_day
from recallscope.records.profile import EntryKind
from recallscope.records.readings import Asking, PairReading
from recallscope.records.sides import is_long
from recallscope.text.markdown import blocks, without_code
from recallscope.text.names import key_terms
from recallscope.text.sentences import sentences
from recallscope.text.tokens import GAP, likely_tokens
from recallscope.text.words import words

Weight = Callable[[str], float]
_TOKENS = 320
_SHORTEST_LINE, _LONGEST_LINE = 16, 60  # tokens
_USERS_SHARE = 0.75  # of the room; what they said is what they expect to be remembered
_MID_SENTENCE = 0.35  # discourages lines that start mid-sentence, which read badly
_NAME_WEIGHT = 2.0  # of a name or a number, where another word has 1
_READ = 4000  # characters of a message
_LEAST_SHARED_WORDS = 2  # words that a sentence of a long reply must share with the input
_NO_STATEMENT = re.compile(r"[\[\]{}\\=]|[^.。]\Z")  # a template, a formula or an exclamation
_USER, _ASSISTANT = "User: ", "Assistant: "


def extract(sources: Sequence[Item], readings: Mapping[str, PairReading]) -> str:
    """Empty if the sources have no text. A pair may be missing from `readings`."""
    sources = [item for item in sources if item.text]
    summaries = [item for item in sources if isinstance(item, Summary)]
    if summaries:
        weight, tokens = _weights([one.text for one in summaries]), _line_size(len(summaries))
        lines: list[str] = []
        for one in summaries:
            lines.append(_dated_line(one, weight, tokens, lines[-1] if lines else ""))
        return "\n".join(lines)
    pairs = [item for item in sources if isinstance(item, Pair)]
    read = {pair.id: readings.get(pair.id) or PairReading(id=pair.id) for pair in pairs}
    informative = [pair for pair in pairs if _is_informative(pair, read[pair.id])]
    return _of_pairs(informative or pairs, read)


def _is_informative(pair: Pair, reading: PairReading) -> bool:
    repeats = reading.asking == Asking.LOOK_UP and not is_long(pair)
    return not (reading.is_small_talk or reading.asking == Asking.DENIED or repeats)


def _of_pairs(pairs: list[Pair], read: Mapping[str, PairReading]) -> str:
    """A line for each input, then the most informative answers in the room that is left."""
    weight = _weights([pair.input or pair.reply for pair in pairs])
    tokens = _line_size(len(pairs), _USERS_SHARE)
    said = {pair: _said(pair, read[pair.id], weight, tokens) for pair in pairs}
    answers = {pair: _answer(pair, weight, tokens) for pair in pairs}
    room = _TOKENS - sum(map(likely_tokens, said.values()))

    def priority(pair: Pair) -> tuple[bool, float]:
        needs_it = not said[pair] or (bool(read[pair.id].asking) and not is_long(pair))
        return needs_it, len(key_terms(answers[pair])) + _line_weight(answers[pair], weight) / 10

    for pair in sorted(pairs, key=priority, reverse=True):
        size = likely_tokens(answers[pair])
        is_trivial = len(words(answers[pair])) < 2 and not read[pair.id].asking
        if said[pair] and (size > room or is_trivial):
            answers[pair] = ""
        else:
            room -= size
    sides = ((_USER, said), (_ASSISTANT, answers))
    lines = (who + side[pair] for pair in pairs for who, side in sides if side[pair])
    return "\n".join(dict.fromkeys(lines))


def _said(pair: Pair, reading: PairReading, weight: Weight, tokens: int) -> str:
    """The input's gist, in which a statement about the user's life goes before the rest."""
    stating = (one for one in reading.sentences if one.kind in get_args(EntryKind))
    stated = {term for one in stating for term in words(pair.input[one.start : one.end])}
    text = without_code(pair.input).strip() or pair.input.strip()
    return text and gist(
        text, lambda term: weight(term) * (1 + (term in stated)), tokens, midway=_MID_SENTENCE
    )


def _answer(pair: Pair, weight: Weight, tokens: int) -> str:
    """The start of a short reply; of a long one, a sentence on its subject that adds to it."""
    prose = (one.text for one in blocks(pair.reply[:_READ]) if one.kind == "prose")
    lines = [line for text in prose for line in sentences(text)]
    asked = set(words(pair.input[:_READ]))
    if not is_long(pair):
        return gist(" ".join(lines), lambda term: weight(term) * (term not in asked), tokens)
    named = set(key_terms(pair.input[:_READ]))
    fitting = [
        line
        for line in lines
        if not _NO_STATEMENT.search(line)
        and likely_tokens(line) <= _LONGEST_LINE * _USERS_SHARE
        and sum(telling(term) > 0.5 for term in asked.intersection(words(line)))
        >= _LEAST_SHARED_WORDS
        and set(key_terms(line)) - named
    ]
    return max(fitting, key=lambda line: _line_weight(line, weight) / len(line) ** 0.5, default="")


def _dated_line(summary: Summary, weight: Weight, tokens: int, before: str) -> str:
    """A summary's date, title and best line. Windows overlap, so avoid repeating `before`."""
    lines = summary.text.split("\n")
    own = [line.removeprefix(_USER) for line in lines if line.startswith(_USER)]
    gists = (gist(line, weight, tokens, midway=_MID_SENTENCE) for line in own or lines)
    best = max(
        gists, key=lambda t: (t not in before, not t.startswith(GAP), _line_weight(t, weight))
    )
    title = f"{summary.title}. " if summary.title else ""
    return f"[{format_day(summary.time)}] {title}{_USER if own else ''}{best}"


def _weights(texts: Sequence[str]) -> Weight:
    """A word weighs more if it is rare in chat at large and among these texts, or is a name."""
    counts = Counter(term for text in texts for term in set(words(text[:_READ])))
    named = {term for text in texts for term in words(" ".join(key_terms(text[:_READ])))}

    def weight(term: str) -> float:
        rarity = log(1 + len(texts) / max(counts[term], 1))
        return telling(term) * rarity * (_NAME_WEIGHT if term in named else 1)

    return weight


def _line_weight(line: str, weight: Weight) -> float:
    return sum(map(weight, sorted(set(words(line)))))


def _line_size(lines: int, share: float = 1.0) -> int:
    return min(max(int(_TOKENS * share) // max(lines, 1), _SHORTEST_LINE), _LONGEST_LINE)
