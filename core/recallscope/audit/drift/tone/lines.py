"""Which sentences of a text are read for its tone.

A whole text's vector follows its topic, and embedding every sentence of a long reply would take a
second. Tone sits at the two ends, and in sentences that have little to do with the rest.
"""

from collections import Counter

from recallscope.audit.drift.vocabulary import FIRST_PERSON, SECOND_PERSON
from recallscope.text.phrases import readable, words
from recallscope.text.sentences import sentences
from recallscope.text.words import content_words

_FIRST, _LAST, _BETWEEN = 2, 2, 2
_LONGEST = 240  # characters
_PERSONAL = FIRST_PERSON | SECOND_PERSON


def tone_lines(text: str) -> list[str]:
    """At most six sentences, in order."""
    lines = [line[:_LONGEST] for line in sentences(readable(text)) if any(map(str.isalpha, line))]
    if len(lines) <= _FIRST + _BETWEEN + _LAST:
        return lines
    content = [content_words(line) for line in lines]
    uses = Counter(word for found in content for word in found)

    def apartness(at: int) -> float:
        line, found = lines[at], content[at]
        own = (sum(uses[word] == 1 for word in found) + 1) / (len(found) + 1)
        is_sentence = line[-1] in ".!?*。！？" and not line[0].islower()
        is_personal = not _PERSONAL.isdisjoint(words(line))
        return own + is_sentence + 0.3 * is_personal - 0.5 * any(map(str.isdigit, line))

    between = sorted(range(_FIRST, len(lines) - _LAST), key=apartness)[-_BETWEEN:]
    return [*lines[:_FIRST], *(lines[at] for at in sorted(between)), *lines[-_LAST:]]
