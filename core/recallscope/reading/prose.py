"""Where the user's own sentences stand in a message, as far as its markup shows."""

import re
from collections.abc import Iterator

from recallscope.text.folding import Span
from recallscope.text.sentences import sentences

_HEAD, _TAIL = 6000, 1500  # characters read of a long input
_DOCUMENT_CHARACTERS = 1500  # between the first and last paragraph; more than this is pasted
_SET_APART = re.compile(
    r"(?s:(```|~~~|\"\"\").*?(?:\1|\Z))|(?s:<(\w+)[^>\n]*>.*?</\2>)|\{[^{}]*\}"
    r"|(?m:^(?:[ \t]*>|    |\t|[ \t]*(?://|#|--)).*)|(?s:/\*.*?\*/)"
    r"|(?ms:^(?:From|Subject|To): .*)"
    # Two or more lines that each start with a speaker's name.
    r"|(?m:^\[?[A-Z]\w{1,15}\]?: .*(?:\n+\[?[A-Z]\w{1,15}\]?: .*)+)"
    # A quotation of several sentences; a shorter one is read with the sentence around it.
    r"|(?<=\s)[\"“«](?=[^\"”»]{0,600}[.!?]\s)[^\"”»]{1,3000}[\"”»]"
)
# As in "virtual reality (VR) games", a short gloss ends no clause.
_CLAUSE = re.compile(r"(?:\(\S{1,20}\)|(?<=\d)[,:](?=\d)|(?!\s[-–]\s)[^,;:()—，；：（）])+")
_LETTER = re.compile(r"[^\W\d_]")


def own_sentences(text: str) -> list[Span]:
    """The sentences that are not code, a block quotation, a transcript or a pasted document."""
    found = []
    for start, end in _own_spans(text):
        for line in sentences(text[start:end]):
            start = text.index(line, start) + len(line)
            if _LETTER.search(line):
                found.append((start - len(line), start))
    return found


def clauses(text: str, sentence: Span) -> list[Span]:
    """The parts of a sentence between its commas, dashes and brackets."""
    parts = (match for match in _CLAUSE.finditer(text, *sentence) if _LETTER.search(match[0]))
    return [(m.end() - len(m[0].lstrip(" -–")), m.start() + len(m[0].rstrip())) for m in parts]


def _own_spans(text: str) -> Iterator[Span]:
    if len(text) > _HEAD + _TAIL:
        yield from _own_spans(text[: min(_HEAD, text.find("\n\n") % len(text))])
        last = max(text.rfind("\n\n", len(text) - _TAIL), 0)
        if last and not text.count("```", 0, last) % 2:
            yield from ((last + a, last + b) for a, b in _own_spans(text[last:]))
        return
    others = [match.span() for match in _SET_APART.finditer(text)]
    breaks = [match.start() for match in re.finditer(r"\n\s*\n", text.rstrip())]
    if breaks and breaks[-1] - breaks[0] > _DOCUMENT_CHARACTERS:
        others.append((breaks[0], breaks[-1]))
    done = 0
    for start, end in sorted([*others, (len(text), len(text))]):
        if start > done:
            yield done, start
        done = max(done, end)
