"""The rare names, numbers, phrases and words that identify a text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from recallscope.text.folding import Span
from recallscope.text.names import key_terms, matching
from recallscope.text.scripts import BY_CHARACTER, is_by_character
from recallscope.text.words import STOP_WORDS, content_words

_TOKEN = re.compile(rf"[{BY_CHARACTER}]|[^\W_{BY_CHARACTER}]+")
_PHRASE_WORDS = 6  # words in a row
_READ = 4000  # characters of each text
_YEAR = re.compile(r"(?:19|20)\d\d")
_PAGE = 512
_MOST_PATTERNS = 400  # that are joined into one regular expression


@dataclass
class Clues:
    """Each clue is a run of words with single spaces, in lower case unless it is a name."""

    strong: set[str] = field(default_factory=set)  # names, numbers and phrases
    weak: set[str] = field(default_factory=set)  # single ordinary words

    @classmethod
    def of(cls, texts: Iterable[str], *, runs: bool = True) -> "Clues":
        clues = cls()
        for text in (text[:_READ] for text in texts):
            names = _names_and_numbers(text)
            clues.strong |= names
            named = {word for name in names for word in name.lower().split()}
            plain = content_words(text) - named
            clues.weak |= {spaced(word).strip() for word in plain if not word.isdigit()}
            tokens = spaced(text.lower()).split() if runs else []
            for at in range(len(tokens) - _PHRASE_WORDS + 1):
                run = tokens[at : at + _PHRASE_WORDS]
                if sum(token not in STOP_WORDS for token in run) >= _PHRASE_WORDS // 2:
                    clues.strong.add(" ".join(run))
        return clues


def spaced(text: str) -> str:
    """The words of a text, with one space around each."""
    return f" {' '.join(_TOKEN.findall(text))} "


def clues_in(clues: Iterable[str], text: str) -> set[str]:
    """Those of the clues that a text contains."""
    cased = spaced(text)
    both = cased + cased.lower()
    single = set(both.split())
    return {m for m in clues if m.partition(" ")[0] in single and (m in single or f" {m} " in both)}


def spans_of_clues(clues: Iterable[str], text: str) -> list[Span]:
    """Where a text contains the clues, matched as in `clues_in`."""
    tokens, spans = list(_TOKEN.finditer(text)), list[Span]()
    cased = [token[0] for token in tokens]
    for words in map(str.split, clues):
        for written in (cased, [word.lower() for word in cased]):
            starts = (at for at, word in enumerate(written) if word == words[0])
            spans += (
                (tokens[at].start(), tokens[at + len(words) - 1].end())
                for at in starts
                if written[at : at + len(words)] == words
            )
    return sorted(set(spans))


def find_rare_clues(clues: set[str], texts: Sequence[str], most: int) -> dict[str, list[int]]:
    """For each clue that is in at most `most` of the texts, the indexes of those texts."""
    found: dict[str, list[int]] = {clue: [] for clue in clues}
    for start in range(0, len(texts), _PAGE):
        if not found:
            break
        page = texts[start : start + _PAGE]
        # A fast regular expression over the whole page rules out most texts.
        patterns = sorted({_pattern(clue) for clue in found})
        likely = (
            matching(page, "|".join(patterns)).tolist() if len(patterns) <= _MOST_PATTERNS else None
        )
        for at, text in enumerate(page):
            for clue in clues_in(found, text) if likely is None or likely[at] else ():
                found[clue].append(start + at)
                if len(found[clue]) > most:
                    del found[clue]
    return found


def _pattern(clue: str) -> str:
    body = "[^0-9A-Za-z]*".join(clue.split())
    return f"(?i:{body})" if clue.islower() or is_by_character(clue) else body


def _names_and_numbers(text: str) -> set[str]:
    """Adjacent names form one clue, so that `King Street` is not found in `King Lear`."""
    terms = key_terms(text)
    names = {term for term in terms if term[0].isupper() and not term.endswith("day")}
    found = {t for t in terms if re.search(r"\d", t) and len(t) >= 4 and not _YEAR.fullmatch(t)}
    for run in re.findall(r"[^\W\d_a-z][\w'’]*(?: [^\W\d_a-z][\w'’]*)*", text):
        if own := [word for word in re.sub(r"['’]s\b", "", run).split() if word in names]:
            found.add(" ".join(own))
    codes = re.findall(r"\b[^\W\d]+-\d+\b", text)
    return {spaced(term).strip() for term in (*found, *codes) if len(term) >= 3}
