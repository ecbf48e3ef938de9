"""Finding a text as people mean it: whole words, whatever their case, accents or Markdown."""

import re
from collections.abc import Iterator
from itertools import pairwise

from recallscope.forget.common_words import is_common_word
from recallscope.text.folding import Span, fold_runs, may_hold, unfolded
from recallscope.text.scripts import BY_CHARACTER, is_by_character
from recallscope.text.words import words

MARK = "[forgotten]"
LONGEST = 20_000  # characters
_LETTER = rf"(?:[^\W_{BY_CHARACTER}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"[{BY_CHARACTER}]|{_LETTER}+")
_MARKUP = r"[*_~`\\\[\]]"
_SPACE = r"[\s*_~`\\\[\]>#|\"'“”‘()‐–—-]"
_SIGNS = "+#%$€£@"  # part of the text even at its ends, as in C++, unlike other punctuation
_GROUPING = r"[\s().,*\\‐–-]"
_LONG_NUMBER = 7  # digits; a card or telephone number matches however its digits are grouped
_CUT_OFF = 12  # a truncated title with this many characters of the text still reveals it


class Needle:
    """A text that is being forgotten. An empty one is found nowhere."""

    def __init__(self, text: str, *, anywhere: bool = False) -> None:
        self._folded = folded = " ".join(fold_runs(text).split())
        tokens = list(_TOKEN.finditer(folded))
        anywhere = anywhere or any(map(str.isdigit, folded))
        # `cat` finds `cats`, as recall does; `William` does not find `Williams`.
        inflects = bool(tokens) and not anywhere and text.split()[-1].islower()
        self._is_name = not anywhere and text.strip().isalpha() and text.strip().istitle()
        last = tokens[-1][0] if tokens else folded
        forms = _forms(last) if inflects else [last]
        body = _phrase_pattern(folded, tokens, forms) if tokens else re.escape(folded) or "(?!)"
        digits = re.sub(_GROUPING, "", folded).removeprefix("+")
        if is_number := digits.isdecimal() and len(digits) >= _LONG_NUMBER:
            body = f"{_GROUPING}{{0,4}}".join(digits)
        self._loose = re.compile(body)
        self._whole = self._loose
        if tokens and not anywhere:
            before = rf"(?:(?<!{_LETTER})|(?<=\\[nrt]))" if _is_letter(folded[0]) else ""
            after = rf"(?!{_LETTER}|(?<=n)'t\b)" if _is_letter(folded[-1]) else ""
            self._whole = re.compile(before + body + after)
        stem = min(forms, key=len)[: -1 if len(forms) > 1 else None]
        # Every match contains this, so a cheap test for it rules out most texts.
        required = [digits[0]] if is_number else [*(token[0] for token in tokens[:-1]), stem]
        self._required = max(required, key=len)

    def __bool__(self) -> bool:
        return bool(self._folded)

    def spans(self, text: str, *, inside: bool = False) -> list[Span]:
        """Where `text` holds it; with `inside`, also within other words and as a common word."""
        if not self._folded or not may_hold(text, self._required):
            return []
        pattern = self._loose if inside else self._whole
        spans = unfolded(text, [match.span() for match in pattern.finditer(fold_runs(text))])
        if self._is_name and not inside:
            return [span for span in spans if not is_common_word(text, span)]
        return spans

    def is_in(self, text: str) -> bool:
        """Whether a text holds it."""
        return self.where(text) == "whole"

    def where(self, text: str) -> str:
        """How a text holds it: `whole`, only `inside` words, only as a `common` word, or empty."""
        if not self._folded or not may_hold(text, self._required):
            return ""
        if not (first := self._loose.search(folded := fold_runs(text))):
            return ""
        if not self._whole.search(folded, first.start()):
            return "inside"
        return "common" if self._is_name and not self.spans(text) else "whole"

    def cut_off(self, title: str) -> list[Span]:
        """The end of a shortened title, if that is the start of the text."""
        folded = fold_runs(title).rstrip(". ")
        for at in range(len(folded) - _CUT_OFF + 1):
            # A title that just happens to end in the text's first words is not cut off.
            is_cut = title.endswith(("…", "...")) or _is_letter(self._folded[len(folded) - at :])
            if is_cut and self._folded.startswith(folded[at:]):
                return [(unfolded(title, [(at, len(folded))])[0][0], len(title))]
        return []


def redact(text: str, spans: list[Span]) -> str:
    """The text with `MARK` in place of each span."""
    done = 0
    kept: list[str] = []
    for start, end in sorted(spans):
        if start > done or not kept:
            kept += [text[done:start], MARK]
        done = max(done, end)
    return "".join(kept) + text[done:]


def _is_letter(text: str) -> bool:
    return re.match(_LETTER, text) is not None


def _forms(word: str) -> list[str]:
    """A word's plural and tenses, as far as recall takes them for the same word."""
    stem = words(word)
    if len(word) < 3 or not stem:
        return [word]
    bare = word[:-1]
    forms = [word + ending for ending in ("s", "es", "d", "ed", "ing")]
    forms += [f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"]
    forms += {"e": [f"{bare}ing"], "y": [f"{bare}ies", f"{bare}ied"], "s": [bare]}.get(word[-1], [])
    return sorted({word, *(form for form in forms if words(form) == stem)}, key=len, reverse=True)


def _phrase_pattern(folded: str, tokens: list[re.Match[str]], last: list[str]) -> str:
    def pieces() -> Iterator[str]:
        yield _signs_pattern(re.findall(rf"[{_SIGNS}]*\Z", folded[: tokens[0].start()])[0])
        for one, other in pairwise(tokens):
            between = folded[one.end() : other.start()]
            yield re.escape(one[0]) + _gap_pattern(one[0], between, other[0])
        yield f"(?:{'|'.join(map(re.escape, last))})"
        yield _signs_pattern(re.findall(rf"[{_SIGNS}]*", folded[tokens[-1].end() :])[0])

    return "".join(pieces())


def _signs_pattern(signs: str) -> str:
    return "".join(r"\\?" + re.escape(sign) for sign in signs)


def _gap_pattern(before: str, between: str, after: str) -> str:
    signs = re.escape("".join(sorted(set(between) - {" "})))
    if before[-1].isdigit() and after[0].isdigit():  # 3.5 is not 35, but a card's gaps vary
        is_grouping = not between.strip(" -")
        return f"{_SPACE}{{0,40}}" if is_grouping else rf"(?:{_MARKUP}|[\s{signs}]){{1,40}}"
    is_joined = is_by_character(before) or is_by_character(after) or between == "'"
    # A full stop may join two words, as in `john.smith`, but not if it ends a sentence.
    escapes = "" if "\\" in between else r"\\[nrt]|"  # in a path, a folder may start with an n
    gap = rf"(?:&amp;|&nbsp;|{escapes}{_SPACE}|[,{signs}]|\.(?=\w))"
    return f"(?>{gap}{{{int(not is_joined)},{40 + len(between)}}})"
