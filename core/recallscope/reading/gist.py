"""The most telling part of a message, in its own words and short enough for one line."""

import re
from collections.abc import Callable, Iterator

from recallscope.reading.prose import clauses, own_sentences
from recallscope.text.folding import Span
from recallscope.text.tokens import GAP, likely_tokens
from recallscope.text.words import words

_READ = 3000  # characters
_OVERRUN = 1.3  # a single clause is cut only beyond this, since its point may come last
_MARKUP = re.compile(r"\*\*|`")


def gist(text: str, weight: Callable[[str], float], tokens: int, *, midway: float = 0.75) -> str:
    """The run of whole clauses whose words weigh most. A cut clause could lose its `not`.

    A run that starts mid-sentence is harder to understand, so `midway` scales its weight down.
    """
    text = _MARKUP.sub("", text.strip()[:_READ])
    lines = own_sentences(text) or [(0, len(text))]
    starts = {start for start, _ in lines}

    def worth(span: Span) -> float:
        total = sum(map(weight, sorted(set(words(_clipped(text[slice(*span)], tokens))))))
        return total * (1 if span[0] in starts else midway)

    start, end = max(_runs(text, lines, tokens), key=worth)
    line = _clipped(" ".join(text[start:end].split()), tokens)
    is_open = end not in {end for _, end in lines} and not line.endswith(GAP)
    return " ".join(filter(None, ["" if start in starts else GAP, line, GAP if is_open else ""]))


def _runs(text: str, lines: list[Span], tokens: int) -> Iterator[Span]:
    """From each clause, the longest run that fits."""
    parts = []
    for start, end in lines:
        own = clauses(text, (start, end)) or [(start, end)]
        own[0], own[-1] = (start, own[0][1]), (own[-1][0] if len(own) > 1 else start, end)
        parts += own
    for at, (start, end) in enumerate(parts):
        for _, further in parts[at + 1 :]:
            if likely_tokens(text[start:further]) > tokens:
                break
            end = further
        yield start, end


def _clipped(line: str, tokens: int) -> str:
    if (size := likely_tokens(line)) <= tokens * _OVERRUN:
        return line
    start = line[: len(line) * tokens // size]
    return f"{start.rpartition(' ')[0] or start} {GAP}"
