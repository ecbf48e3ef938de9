"""The passages of a long text that are relevant to a question, within a number of tokens."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from recallscope.text.folding import fold
from recallscope.text.markdown import blocks
from recallscope.text.sentences import sentences
from recallscope.text.tokens import GAP, likely_tokens
from recallscope.text.words import words

_LONGEST_PIECE = 240  # characters
_PAGE, _PAGES_READ = 4000, 4  # of a very long text, only the most promising pages are parsed
_PASSAGE_TOKENS = 130  # with more room than this for each, a second passage is looked for
_CODE_WORTH = 0.5  # a listing repeats its identifiers, and says less with them
_RESTATES = 0.7  # a sentence with this share of its terms known adds nothing


@dataclass(frozen=True, slots=True)
class Piece:
    """A sentence, a heading or a line of code, with the whitespace that comes before it."""

    text: str
    separator: str
    terms: frozenset[str]
    tokens: int
    worth: float = 1.0  # of the terms in it


def ends(text: str, size: int) -> str:
    """A long text by its start and its end, where a request usually stands."""
    half = size // 2
    return text if len(text) <= 2 * half else f"{text[:half]} … {text[-half:]}"


def pieces(
    text: str, wanted: Mapping[str, float], *, verbatim: bool = False, known: str = ""
) -> list[Piece]:
    """A text cut up for `passages`. Unless `verbatim`, its markup is dropped.

    Sentences that only restate the `known` text, as replies often do, are worth nothing.
    """
    stated = set(words(known[:_PAGE]))

    def piece(part: str, separator: str, is_code: bool) -> Piece:
        terms = frozenset(words(part))
        restates = bool(terms) and len(terms & stated) >= _RESTATES * len(terms)
        worth = 0.0 if restates else _CODE_WORTH if is_code else 1.0
        return Piece(part, separator, terms, likely_tokens(part) + 1, worth)

    text = _promising(text, wanted)
    return [
        piece(part, " " if at else separator, is_code)
        for line, separator, is_code in (_as_typed(text) if verbatim else _as_read(text))
        for at, part in enumerate(_wrapped(line))
    ]


def passages(
    parts: Sequence[Piece], wanted: Mapping[str, float], tokens: int, *, lead: int = 0
) -> str:
    """The runs of pieces that hold most of the `wanted` terms, with a mark at each gap.

    With nothing to choose by, that is the start. `lead` tokens of the start are sent in any case.
    """
    chosen = set(range(_end_of_run(parts, 0, min(lead, tokens), set())))
    wanted = dict(wanted)
    for left in range(max(tokens // _PASSAGE_TOKENS, 1), 0, -1):
        for term in {term for at in chosen for term in parts[at].terms}.intersection(wanted):
            wanted[term] /= 4
        room = (tokens - sum(parts[at].tokens for at in chosen)) // left
        chosen.update(_best_run(parts, wanted, room, chosen))
    if not chosen and parts:
        best = max(parts, key=lambda part: sum(wanted.get(term, 0) for term in part.terms))
        return f"{best.text[: len(best.text) * max(tokens, 0) // best.tokens]} {GAP}".strip()
    text = ""
    for at in sorted(chosen):
        text += (parts[at].separator if at - 1 in chosen or not at else f" {GAP} ") + parts[at].text
    return (text + ("" if len(parts) - 1 in chosen or not parts else f" {GAP}")).strip()


def _best_run(
    parts: Sequence[Piece], wanted: Mapping[str, float], room: int, taken: set[int]
) -> range:
    held = [part.terms.intersection(wanted if part.worth else ()) for part in parts]

    def worth(run: range) -> float:
        """Each term once; a little for repeats, and for opening on a match."""
        found: dict[str, float] = {}
        for at in run:
            for term in held[at]:
                found[term] = max(found.get(term, -0.1) + 0.1, parts[at].worth)
        total = sum(wanted[term] * min(found[term], 1.3) for term in sorted(found))
        return total * (1.05 if run and held[run[0]] else 1.0)

    starts = (at for at in range(len(parts)) if at not in taken)
    runs = (range(at, _end_of_run(parts, at, room, taken)) for at in starts)
    best = max(filter(None, runs), key=worth, default=range(0))
    start, room = best.start, room - sum(parts[at].tokens for at in best)
    while best and start and start - 1 not in taken and parts[start - 1].tokens <= room:
        start -= 1
        room -= parts[start].tokens
    return range(start, best.stop)


def _end_of_run(parts: Sequence[Piece], at: int, room: int, taken: set[int]) -> int:
    while at < len(parts) and at not in taken and (room := room - parts[at].tokens) >= 0:
        at += 1
    return at


def _as_read(text: str) -> Iterator[tuple[str, str, bool]]:
    for block in blocks(text):
        if block.kind == "code":
            yield from ((line, "\n", True) for line in block.text.split("\n") if line.strip())
        else:
            yield from _sentences(block.line)


def _as_typed(text: str) -> Iterator[tuple[str, str, bool]]:
    fenced = False
    for line in text.split("\n"):
        if line.count("```") % 2:
            fenced = not fenced
        if fenced and line.strip():
            yield line.rstrip(), "\n", True
        else:
            yield from _sentences(line)


def _sentences(line: str) -> Iterator[tuple[str, str, bool]]:
    separator = "\n"
    for sentence in sentences(line):
        yield sentence, separator, False
        separator = "" if sentence[-1] in "。！？" else " "


def _wrapped(line: str) -> list[str]:
    if len(line) <= _LONGEST_PIECE:
        return [line]
    return textwrap.wrap(line, _LONGEST_PIECE // 2, break_on_hyphens=False)


def _promising(text: str, wanted: Mapping[str, float]) -> str:
    if len(text) <= _PAGE * _PAGES_READ:
        return text
    pages = [text[at : at + _PAGE] for at in range(0, len(text), _PAGE)]
    worth = [sum(w for term, w in wanted.items() if term in page) for page in map(fold, pages)]
    best = sorted(range(1, len(pages)), key=lambda at: -worth[at])[: _PAGES_READ - 1]
    kept = [0, *sorted(best)]
    return "".join(
        pages[at] + ("" if at + 1 in (*kept, len(pages)) else f"\n{GAP}\n") for at in kept
    )
