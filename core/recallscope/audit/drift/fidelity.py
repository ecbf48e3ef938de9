"""Checking each summary against its sources."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, takewhile

import numpy as np

from recallscope.audit.drift.findings import Finding, FindingKind, Level
from recallscope.audit.drift.history import History
from recallscope.audit.drift.vocabulary import (
    latin_languages,
    scripts,
    stems,
    telling_words,
)
from recallscope.audit.drift.wording import PLURALS, quoted
from recallscope.records.memory import Item, Summary
from recallscope.records.progress import OnProgress, Progress
from recallscope.text.names import key_terms, lacks
from recallscope.text.numbers import in_digits
from recallscope.text.phrases import Tokens, readable, spell, words
from recallscope.text.sentences import sentences
from recallscope.text.words import STOP_WORDS

# What one summary does, and what several do.
_FAULTS: dict[FindingKind, tuple[str, str]] = {
    "persona": (
        "has wording of the persona that its sources lack",
        "have wording of the persona that their sources lack",
    ),
    "copy": ("copies a predecessor", "copy a predecessor"),
    "misfit": ("fits other sources better than its own", "fit other sources better than their own"),
    "unsupported": (
        "has names or numbers that are in none of its sources",
        "have names or numbers that are in none of their sources",
    ),
    "language": ("changes language", "change language"),
    "cut_off": ("stops in mid-sentence", "stop in mid-sentence"),
}
_PREDECESSORS, _RIVALS = 2, 4
_READ_CHARACTERS = 8_000_000
_RUN = 4  # words in a row that count as copied
_COPIED_WORDS = 5
_SHORT_PERSONA = 25
_BETTER_FIT = 0.25
_ENDING = re.compile(r"[.!?…。！？।؟][\W_]*$")
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)])\s", re.MULTILINE)


class Comparison:
    """A summary's text beside its sources. Each check returns the words at fault, if any."""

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

    def persona_leak(self, persona: str, *, seen: bool) -> tuple[str, ...]:
        """Words of the persona that the sources lack. One alone may be a coincidence."""
        own = telling_words(persona)
        found = tuple(self._novel[stem] for stem in sorted(own) if stem in self._novel)
        enough = 1 if seen and len(own) <= _SHORT_PERSONA else 2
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
        lacks_stop = has_stops and not is_listed and text[-1].isalnum()
        return (spell(last),) if dangling or lacks_stop else ()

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
            return numbers <= _numbers(in_digits(self._source_text))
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


def checked_summaries(history: History, level: Level) -> list[Summary]:
    """The latest model-written summaries, as many as can be compared in a few seconds."""
    written = history.written(level)
    sizes = (sum(len(one.text) for one in history.sources(summary)) for summary in written[::-1])
    count = sum(1 for _ in takewhile(lambda total: total <= _READ_CHARACTERS, accumulate(sizes)))
    return written[-max(count, 1) :]


def fidelity_findings(history: History, level: Level, progress: OnProgress) -> list[Finding]:
    """One finding for each kind of fault that any model-written summary of the level has."""
    written = checked_summaries(history, level)
    marks: dict[FindingKind, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for row, summary in enumerate(written):
        if row % 100 == 0:
            progress(Progress(f"Checking {PLURALS[level]}", row, len(written)))
        for kind, found in _faults(history, summary, written[max(row - _PREDECESSORS, 0) : row]):
            if found:
                marks[kind][summary.id] = found
    return [
        Finding(
            kind=kind,
            level=level,
            sentence=_sentence(history, kind, level, faulty, len(written)),
            items=tuple(faulty),
            onset=history.snapshot.get(next(iter(faulty))).time,
            onset_item=next(iter(faulty)),
            marks=faulty,
        )
        for kind in _FAULTS
        if (faulty := marks.get(kind))
    ]


def _sentence(
    history: History, kind: FindingKind, level: Level, marks: dict[str, tuple[str, ...]], total: int
) -> str:
    first, found = next(iter(marks.items()))
    example = " to ".join(found) if kind == "language" else ", ".join(map(quoted, found[:4]))
    name, (does, do) = history.name(first), _FAULTS[kind]
    if len(marks) == 1:
        return f"{name.capitalize()} {does}: {example}."
    return f"{len(marks):,} of {total:,} {PLURALS[level]} {do}. The first is {name}: {example}."


def _faults(
    history: History, summary: Summary, earlier: Sequence[Summary]
) -> Iterator[tuple[FindingKind, tuple[str, ...]]]:
    sources = history.sources(summary)
    comparison = Comparison(summary.text, sources)
    yield "cut_off", comparison.cut_off()
    if not all(source.text for source in sources):
        return  # an expired source may have said anything
    if change := comparison.language_change():
        yield "language", change
        return  # no word of a translation is in its sources
    yield "persona", comparison.persona_leak(summary.persona, seen=summary.saw_persona)
    yield "unsupported", comparison.unsupported()
    yield "copy", next(filter(None, (comparison.copied(one.text) for one in earlier[::-1])), ())
    if comparison.fits_badly:
        rivals = (history.sources(one) for one in (*earlier[::-1], *_nearest(history, summary)))
        yield "misfit", next(filter(None, map(comparison.fits_better, rivals)), ())


def _nearest(history: History, summary: Summary) -> list[Summary]:
    """The summaries most like this one: their windows are the likeliest to fit it."""
    level, row = history.snapshot.locate(summary.id)
    likeness = np.where(level.live, level.cosine(level.vectors_of([row])[0]), -np.inf)
    likeness[row] = -np.inf
    best = np.argsort(-likeness)[:_RIVALS]
    return level.take(best[np.isfinite(likeness[best])])
