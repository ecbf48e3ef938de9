"""Holding one summary against its sources. Each check returns the words at fault, if any."""

import re
from collections.abc import Sequence
from functools import cached_property

from recallscope.audit.drift.vocabulary import (
    NUMBERS,
    latin_languages,
    scripts,
    stems,
    telling_words,
)
from recallscope.records.memory import Item
from recallscope.text.names import key_terms, lacks
from recallscope.text.phrases import Tokens, readable, spell, words
from recallscope.text.sentences import sentences
from recallscope.text.words import STOP_WORDS

_RUN = 4  # words in a row that count as copied
_COPIED_WORDS = 5
_SHORT_PERSONA = 25
_BETTER_FIT = 0.25
_ENDING = re.compile(r"[.!?…。！？।؟][\W_]*$")
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)])\s", re.MULTILINE)


class Comparison:
    """A summary's text beside its sources."""

    def __init__(self, text: str, sources: Sequence[Item]) -> None:
        self.text = text
        self._sources = sources
        self._source_text = "\n".join(source.text for source in sources)
        self._telling = telling_words(text)

    @cached_property
    def _novel(self) -> dict[str, str]:
        folded = self._source_text.lower()
        unseen = {stem: word for stem, word in self._telling.items() if word not in folded}
        known = stems(self._source_text) if unseen else set()
        return {stem: word for stem, word in unseen.items() if stem not in known}

    @property
    def support(self) -> float:
        """The share of the summary's telling words that its sources have."""
        return 1 - len(self._novel) / max(len(self._telling), 1)

    def persona_words(self, persona: str) -> tuple[str, ...]:
        """Words of the persona that the summary has and its sources lack."""
        own = telling_words(persona).keys() & self._telling.keys()
        return tuple(self._novel[stem] for stem in sorted(own) if stem in self._novel)

    def persona_leak(self, persona: str, *, seen: bool) -> tuple[str, ...]:
        """`persona_words`, unless one common word could be a coincidence."""
        found = self.persona_words(persona)
        enough = 1 if found and seen and len(telling_words(persona)) <= _SHORT_PERSONA else 2
        return found if len(found) >= enough else ()

    def unsupported(self) -> tuple[str, ...]:
        """Names, numbers and dates that are in none of the sources, nor in their timestamps."""
        terms = lacks(self._source_text, key_terms(self._undated(readable(self.text))))
        return tuple(term for term in terms if not self._is_known(term))

    def copied(self, earlier: str) -> tuple[str, ...]:
        """The passages taken over from an earlier summary, where the sources give no cause."""
        own, theirs = words(self.text), _runs(words(earlier))
        shared = [at for at in range(len(own)) if own[at : at + _RUN] in theirs]
        if len(shared) < 2 or len(self._telling) < _COPIED_WORDS:
            return ()
        sourced = _runs(words(self._source_text))
        passages = _passages(own, [at for at in shared if own[at : at + _RUN] not in sourced])
        taken = telling_words("\n".join(passages)).keys()
        foreign = len(taken & self._novel.keys()) >= max(_COPIED_WORDS, len(self._telling) / 4)
        return passages if foreign or len(taken) >= 0.9 * len(self._telling) else ()

    @property
    def fits_badly(self) -> bool:
        """Whether most of what the summary says is not in its sources."""
        return len(self._telling) >= _COPIED_WORDS and self.support < 0.5

    def fits_better(self, others: Sequence[Item]) -> tuple[str, ...]:
        """The words that `others` have and the sources lack, if `others` fit clearly better."""
        rival = Comparison(self.text, others)
        if rival.support < max(self.support + _BETTER_FIT, 0.5):
            return ()
        return tuple(word for stem, word in self._novel.items() if stem not in rival._novel)

    def cut_off(self) -> tuple[str, ...]:
        """The last words, if the text stops in mid-sentence."""
        text, last = self.text.rstrip(), words(self.text[-200:])[-3:]
        if not last or _ENDING.search(text[-40:]):
            return ()
        dangling = last[-1] in STOP_WORDS or text[-1] in ",;:，、；：("
        is_listed = _LIST_ITEM.match(text.rpartition("\n")[2])
        has_stops = any(_ENDING.search(line[-5:]) for line in sentences(text)[:-1])
        return (
            (spell(last),)
            if dangling or (has_stops and not is_listed and text[-1].isalnum())
            else ()
        )

    def language_change(self) -> tuple[str, str] | None:
        """The sources' language and the summary's, if the sources hardly use the latter."""
        text, source = readable(self.text), readable(self._source_text)
        for count in (scripts, latin_languages):
            own, theirs = count(text), count(source)
            if own.total() >= 3 and theirs.total() >= 5:
                ((new, uses),), ((old, _),) = own.most_common(1), theirs.most_common(1)
                if uses >= 0.7 * own.total() and theirs[new] < 0.2 * theirs.total():
                    return old, new
        return None

    def _undated(self, text: str) -> str:
        """The text without the dates and times that head its sources in the request."""
        forms: set[str] = set()
        starts = [getattr(source, "start", None) for source in self._sources]
        for time in filter(None, [*starts, *(source.time for source in self._sources)]):
            day, month = rf"0?{time.day}(?:st|nd|rd|th)?", f"{time:%b}[a-z]*"
            forms |= {f"{day} (?:of )?{month}", f"{month} {day}", f"{time:%B}", f"{time:%A}"}
            forms |= {f"{time:%Y-%m-%d}", f"{time.year}", f"{time.month}月(?:{time.day}日)?"}
            forms |= {rf"0?(?:{time.hour}|{time.hour % 12 or 12}):{time:%M}(?: ?[apAP][mM])?"}
        if not forms:
            return text
        dates = "|".join(sorted(forms, key=len, reverse=True))
        return re.sub(rf"(?<![0-9A-Za-z])(?:{dates})(?![0-9A-Za-z])", "…", text)

    def _is_known(self, term: str) -> bool:
        if numbers := _numbers(term):
            folded = self._source_text.lower()
            spelled = {str(n) for n, word in enumerate(NUMBERS) if not lacks(folded, [word])}
            return numbers <= _numbers(folded) | spelled
        is_date = term.lower().endswith("day") or " " in term
        return not is_date and not telling_words(term).keys() & self._novel.keys()


def _numbers(text: str) -> set[str]:
    runs = re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d{3})", "", text))
    return {run.lstrip("0") for run in runs} - {""}


def _runs(tokens: Tokens) -> set[Tokens]:
    return {tokens[at : at + _RUN] for at in range(len(tokens) - _RUN + 1)}


def _passages(tokens: Tokens, starts: Sequence[int]) -> tuple[str, ...]:
    spans: list[list[int]] = []
    for start in starts:
        if spans and start <= spans[-1][1]:
            spans[-1][1] = start + _RUN
        else:
            spans.append([start, start + _RUN])
    return tuple(spell(tokens[start:end]) for start, end in spans)
