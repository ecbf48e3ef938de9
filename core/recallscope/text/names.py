"""The names, numbers and dates in a text: what a summary must keep, and what pruning may lose."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

from recallscope.text.folding import fold
from recallscope.text.markdown import blocks
from recallscope.text.sentences import TITLES, sentences
from recallscope.text.words import STOP_WORDS

_NUMBER = re.compile(r"(?:[^\W\d_]{1,24}-)?[A-Za-z]{0,8}\d(?:[0-9A-Za-z]|[.,:/-](?=\d))*")
_CAPITALISED = regex.compile(
    r"(?<![\p{L}\p{N}_'’])(?:\p{Lu}['’](?=\p{Lu}))?\p{Lu}[\p{L}\p{M}]{1,40}"
)
_OPENS = regex.compile(r"(?:^|[:|])[^\p{L}\p{N}]*$")
# A capital that opens a sentence marks a name only where a person would stand.
_AS_A_PERSON = regex.compile(
    r"(?:,| and|, and) \p{Lu}\p{Ll}| (?:said|says|asked|asks|told|met|mentioned|wants|wanted"
    r"|agreed|decided|called|phoned|bought|booked|visited|went|lives|likes|plans|planned"
    r"|discussed)\b"
)
_DATE = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|yester)day|tomorrow"
    r"|(?:last|next) (?:night|week|weekend|month|year)|(?:day|week|month|year)s? ago)\b"
    r"|[周週][一二三四五六日]|星期[一二三四五六日天]|昨天|明天",
    re.IGNORECASE,
)

# The same signs in Arrow's dialect, which reads a whole store at once.
_LAYOUT = r"(?m)^[ \t]*(?:#{1,6} .*|(?:\d+[.)]|[-*]) +(?:\*\*[^*\n]*\*\*)?)"
# A capital after a lower-case word: neither the start of a sentence nor "Thanks, Ann".
_NAME_OR_NUMBER = rf"(?:(?:^|\PL)\p{{Ll}}+|\b(?:{'|'.join(TITLES)})\.?) \"?\p{{Lu}}\pL|[0-9]+"
SAYS_WHEN = (
    r"(?i)\b(?:yesterday|tomorrow|recently|ago"
    r"|(?:last|next) (?:night|week|weekend|month|year|[a-z]+day))\b|昨天|明天|[上下]周|去年"
)


def key_terms(text: str) -> list[str]:
    """The names, numbers and dates, each once, in order. Headings and code have none."""
    read = [block.text for block in blocks(text) if block.kind in ("prose", "row")]
    lines = sentences("\n".join(read))
    return list(dict.fromkeys(term for line in lines for term in _key_terms(line)))


def date_words(text: str) -> list[str]:
    """Weekdays, and words such as `yesterday` and `last week`."""
    return _DATE.findall(text)


def lacks(text: str, terms: Sequence[str]) -> list[str]:
    """The terms that are not in `text` as whole words."""
    folded = fold(text)
    return [term for term in terms if not _is_word_of(folded, fold(term))]


def count_names_and_numbers(texts: Sequence[str]) -> NDArray[np.int64]:
    """For each of many texts, about how many names and numbers its prose has."""
    array = pc.replace_substring_regex(pa.array(texts, pa.large_string()), _LAYOUT, "")
    counts = pc.count_substring_regex(array, _NAME_OR_NUMBER)
    return np.asarray(counts.to_numpy(zero_copy_only=False), np.int64)


def matching(texts: Sequence[str], pattern: str) -> NDArray[np.bool_]:
    """For each of many texts, whether it holds a pattern of Arrow's dialect."""
    found = pc.match_substring_regex(pa.array(texts, pa.large_string()), pattern)
    return np.asarray(found.to_numpy(zero_copy_only=False), np.bool_)


def _is_word_of(text: str, word: str) -> bool:
    at = text.find(word)
    while at >= 0:
        beside = text[max(at - 1, 0) : at] + text[at + len(word) : at + len(word) + 1]
        if not any(letter.isascii() and letter.isalnum() for letter in beside):
            return True
        at = text.find(word, at + 1)
    return False


def _key_terms(sentence: str) -> list[str]:
    found = [(m.start(), m[0]) for pattern in (_NUMBER, _DATE) for m in pattern.finditer(sentence)]
    return [term for _, term in sorted([*found, *_names(sentence)], key=lambda one: one[0])]


def _names(sentence: str) -> Iterator[tuple[int, str]]:
    for match in _CAPITALISED.finditer(sentence):
        word, rest = match[0], sentence[match.end() : match.end() + 40]
        if word in TITLES or rest[:1].isdigit():
            continue
        if _OPENS.search(sentence, max(match.start() - 8, 0), match.start()):
            foreign = not word.isascii() and rest[:1] == " " and rest.isascii()
            if word.lower() in STOP_WORDS or not (foreign or _AS_A_PERSON.match(rest)):
                continue
            if rest[:1] == "," and word.isascii():  # as in "Thanks, Ann"
                continue
        yield match.start(), word
