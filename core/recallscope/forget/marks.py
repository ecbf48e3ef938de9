"""The rare names, numbers, phrases and words that identify a text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from recallscope.text.folding import Span
from recallscope.text.names import key_terms, matching
from recallscope.text.scripts import BY_CHARACTER, is_by_character
from recallscope.text.words import STOP_WORDS, content_words

_TOKEN = re.compile(rf"[{BY_CHARACTER}]|[^\W_{BY_CHARACTER}]+")
_RUN = 6  # words in a row
_READ = 4000  # characters of each text
_YEAR = re.compile(r"(?:19|20)\d\d")
_PAGE = 512
_MOST_SOUGHT = 400  # in one pattern


@dataclass
class Marks:
    """Each mark is its words, with a space between them. Only names keep their case."""

    strong: set[str] = field(default_factory=set)  # one of these is evidence, if it is rare
    weak: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, texts: Iterable[str], *, runs: bool = True) -> "Marks":
        marks = cls()
        for text in (text[:_READ] for text in texts):
            names = _names_and_numbers(text)
            marks.strong |= names
            named = {word for name in names for word in name.lower().split()}
            plain = content_words(text) - named
            marks.weak |= {spaced(word).strip() for word in plain if not word.isdigit()}
            tokens = spaced(text.lower()).split() if runs else []
            for at in range(len(tokens) - _RUN + 1):
                run = tokens[at : at + _RUN]
                if sum(token not in STOP_WORDS for token in run) >= _RUN // 2:
                    marks.strong.add(" ".join(run))
        return marks


def spaced(text: str) -> str:
    """The words of a text, with one space around each."""
    return f" {' '.join(_TOKEN.findall(text))} "


def held(marks: Iterable[str], text: str) -> set[str]:
    """Those of the marks that a text has."""
    cased = spaced(text)
    both = cased + cased.lower()
    single = set(both.split())
    return {m for m in marks if m.partition(" ")[0] in single and (m in single or f" {m} " in both)}


def spans_of_marks(marks: Iterable[str], text: str) -> list[Span]:
    """Where a text has the marks, as `held` finds them."""
    tokens, spans = list(_TOKEN.finditer(text)), list[Span]()
    cased = [token[0] for token in tokens]
    for words in map(str.split, marks):
        for written in (cased, [word.lower() for word in cased]):
            starts = (at for at, word in enumerate(written) if word == words[0])
            spans += (
                (tokens[at].start(), tokens[at + len(words) - 1].end())
                for at in starts
                if written[at : at + len(words)] == words
            )
    return sorted(set(spans))


def holders(marks: set[str], texts: Sequence[str], most: int) -> dict[str, list[int]]:
    """For the marks that at most `most` of many texts have, the places of those texts."""
    found: dict[str, list[int]] = {mark: [] for mark in marks}
    for start in range(0, len(texts), _PAGE):
        if not found:
            break
        page = texts[start : start + _PAGE]
        # Arrow finds the few texts that are worth reading.
        signs = sorted({_sign(mark) for mark in found})
        likely = matching(page, "|".join(signs)).tolist() if len(signs) <= _MOST_SOUGHT else None
        for at, text in enumerate(page):
            for mark in held(found, text) if likely is None or likely[at] else ():
                found[mark].append(start + at)
                if len(found[mark]) > most:
                    del found[mark]
    return found


def _sign(mark: str) -> str:
    body = "[^0-9A-Za-z]*".join(mark.split())
    return f"(?i:{body})" if mark.islower() or is_by_character(mark) else body


def _names_and_numbers(text: str) -> set[str]:
    """Names that stand together are one, so that `King Street` is not found in `King Lear`."""
    terms = key_terms(text)
    names = {term for term in terms if term[0].isupper() and not term.endswith("day")}
    found = {t for t in terms if re.search(r"\d", t) and len(t) >= 4 and not _YEAR.fullmatch(t)}
    for run in re.findall(r"[^\W\d_a-z][\w'’]*(?: [^\W\d_a-z][\w'’]*)*", text):
        if own := [word for word in re.sub(r"['’]s\b", "", run).split() if word in names]:
            found.add(" ".join(own))
    codes = re.findall(r"\b[^\W\d]+-\d+\b", text)
    return {spaced(term).strip() for term in (*found, *codes) if len(term) >= 3}
