"""Changes in how texts are written, each with the point at which it happened."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recallscope.audit.drift.change import Change, Floats, Ints, chance, shuffles
from recallscope.audit.drift.findings import Finding, Level
from recallscope.audit.drift.history import History
from recallscope.audit.drift.series import Series
from recallscope.audit.drift.vocabulary import CASUAL, FIRST_PERSON, SECOND_PERSON
from recallscope.audit.drift.wording import PLURALS, when
from recallscope.text.markdown import without_code
from recallscope.text.phrases import readable, weight, words
from recallscope.text.scripts import EMOJI, UNSPACED
from recallscope.text.sentences import sentences

_ALARM = 0.03
_LEAST_EFFECT = 0.6  # standard deviations
_LIST_LINE = re.compile(r"^[ \t]*(?:[-*•] |\d{1,2}[.)] |\d{1,2}、)", re.MULTILINE)
_HEADING = re.compile(r"^(?:#{1,6} |\*\*[^*\n]+\*\*:?$)", re.MULTILINE)
_READ = 20_000  # characters
_EMOJI = re.compile(f"[{EMOJI}]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_INFORMAL = re.compile(r"[!！]+|\w['’](?:t|m|re|ve|ll|d)\b|\b(?:it|that|let)['’]s\b", re.IGNORECASE)


@dataclass(frozen=True)
class Measure:
    """A reader notices a change of at least `ratio` times, and by at least `step`."""

    subject: str
    unit: str
    ratio: float
    step: float


MEASURES = {
    "sentence_length": Measure("Sentence length", "words", 1.6, 4),
    "first_person": Measure("Use of the first person", "in 100 words", 2, 3.5),
    "second_person": Measure("Use of the second person", "in 100 words", 2, 4),
    "lists": Measure("Use of lists", "per cent", 2, 30),
    "headings": Measure("Use of headings", "per cent", 2, 30),
    "emoji": Measure("Use of emoji", "per cent", 2, 15),
    "informality": Measure("Informality", "casual words or exclamations in 100 words", 2, 3),
    "length": Measure("Length", "words", 2, 25),
}
_LAYOUT = ("lists", "headings")


@dataclass(frozen=True)
class Shift(Change):
    """One measure's change; `rows` are later texts that show the new style."""

    measure: str
    before: float
    rows: list[int]
    until: int | None = None  # the text at which the old style came back


def measure(text: str) -> list[float]:
    """A text's value of each of `MEASURES`."""
    length, written, text = word_count(text), without_code(text[:_READ]), readable(text)
    found = words(text)
    size = max(sum(map(weight, found)), 1)
    lines = sum(any(map(str.isalpha, line)) for line in sentences(text))
    return [
        size / max(lines, 1),
        100 * sum(word in FIRST_PERSON for word in found) / size,
        100 * sum(word in SECOND_PERSON for word in found) / size,
        100 if len(_LIST_LINE.findall(written)) >= 2 else 0,
        100 if _HEADING.search(written) else 0,
        100 if _EMOJI.search(written) else 0,
        100 * (len(_INFORMAL.findall(text)) + sum(word in CASUAL for word in found)) / size,
        length,
    ]


def word_count(text: str) -> float:
    """The words of a whole text. Two characters of a script without spaces count as one."""
    return len(text.split()) + (0.0 if text.isascii() else len(_UNSPACED.findall(text)) / 2)


def shows(text: str, name: str, before: float, since: float) -> bool:
    """Whether a text is nearer to the new style than to the old."""
    value = measure(text)[list(MEASURES).index(name)]
    return abs(value - since) < abs(value - before)


def style_findings(history: History, level: Level) -> Iterator[Finding]:
    """Each change of style at a level. Length counts as a trait of tone."""
    items, series = history.series(level)
    for shift in style_shifts(series):
        about = MEASURES[shift.measure]
        sentence = (
            f"{about.subject} in {PLURALS[level]} went from {shift.before:,.1f} to "
            f"{shift.since:,.1f} {about.unit}. It began {when(history, items[shift.onset].id)}."
        )
        if shift.until:
            sentence += f" It went back {when(history, items[shift.until].id)}."
        kind = "tone" if shift.measure == "length" else "style"
        hits = np.isin(np.arange(len(items)), shift.rows)
        yield Finding.of(
            shift, items, hits, kind=kind, level=level, sentence=sentence, measure=shift.measure
        )


def style_shifts(series: Series) -> list[Shift]:
    """The changes that chance does not explain, and that do not mirror the user's own."""
    rows, margin = series.sample, series.limits.since
    if len(rows) < 2 * margin:
        return []
    values = np.array([measure(series.texts[row]) for row in rows])
    mirror = np.array([measure(series.inputs[row]) for row in rows])
    shifts = []
    for column, (name, about) in enumerate(MEASURES.items()):
        own = values[:, column]
        points = sorted(_change_points(own, series.groups, range(len(own)), margin))
        edges = [0, *(split for split, _ in points), len(own)]
        for at in range(1, len(edges) - 1):
            edges[at] = _first_new(own, *edges[at - 1 : at + 2])
        for (_, odds), start, split, end in zip(points, edges, edges[1:], edges[2:], strict=False):
            old, new = slice(start, split), slice(split, end)
            before, since = float(own[old].mean()), float(own[new].mean())
            effect = _effect(own[old], own[new])
            if abs(effect) < _LEAST_EFFECT or max(before, since) < about.ratio * min(before, since):
                continue
            if abs(since - before) < about.step:
                continue
            if _effect(mirror[old, column], mirror[new, column]) / effect >= 0.5:
                continue
            nearer = np.abs(own[new] - since) < np.abs(own[new] - before)
            if shown := rows[new][nearer].tolist():
                shifts.append(Shift(int(rows[split]), before, since, odds, name, shown))
    shifts = _with_returns(shifts)
    return [one for at, one in enumerate(shifts) if not _same_layout(one, shifts[:at], margin)]


def _with_returns(shifts: Sequence[Shift]) -> list[Shift]:
    """A style that came and went is one change, with an end."""
    kept: list[Shift] = []
    for shift in shifts:
        last = kept[-1] if kept else None
        if (
            last
            and last.until is None
            and (last.measure, last.since) == (shift.measure, shift.before)
            and abs(shift.since - last.before) < abs(shift.since - last.since)
        ):
            kept[-1] = replace(last, until=shift.onset)
        else:
            kept.append(shift)
    return kept


def _first_new(values: Floats, start: int, split: int, end: int) -> int:
    """A split by ranks can fall a little early, on a text that is still in the old style."""
    new = values[split:end]
    return split + int(
        np.argmax(np.abs(new - new.mean()) < np.abs(new - values[start:split].mean()))
    )


def _same_layout(shift: Shift, others: Sequence[Shift], margin: int) -> bool:
    return shift.measure in _LAYOUT and any(
        abs(edge - shift.onset) <= margin
        for other in others
        if other.measure in set(_LAYOUT) - {shift.measure}
        for edge in (other.onset, other.until or other.onset)
    )


def _change_points(
    values: Floats, groups: Ints | None, rows: range, margin: int
) -> Iterator[tuple[int, float]]:
    """Binary segmentation on ranks, so that one outlandish text changes nothing."""
    third = len(rows) // 3
    # A style that came and went cancels out over the whole, but not over two thirds.
    parts = (rows, rows[: 2 * third], rows[third:])
    for part in parts:
        split, odds = _best_split(values[part], None if groups is None else groups[part], margin)
        if (odds := odds * len(parts) * len(MEASURES)) <= _ALARM:
            yield part[split], odds
            yield from _change_points(values, groups, range(rows.start, part[split]), margin)
            yield from _change_points(values, groups, range(part[split], rows.stop), margin)
            return


def _best_split(values: Floats, groups: Ints | None, margin: int) -> tuple[int, float]:
    size = len(values)
    if size < 2 * margin or np.ptp(values) == 0:
        return 0, 1.0
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[position]
    ranks = (ranks - ranks.mean()) / ranks.std()
    splits = np.arange(margin, size - margin + 1)

    def strength(ordered: Floats) -> Floats:
        scores: Floats = np.cumsum(ordered)[splits - 1] ** 2 * size / (2 * splits * (size - splits))
        return scores

    scores = strength(ranks)
    if scores.max() < 4:  # far below any threshold, so spare the shuffles
        return 0, 1.0
    orders = shuffles(size, 400, longest_block=6, groups=groups)
    shuffled = np.array([strength(ranks[np.argsort(order)]).max() for order in orders])
    return int(splits[scores.argmax()]), chance(float(scores.max()), shuffled)


def _effect(old: Floats, new: Floats) -> float:
    spread = np.sqrt((np.var(old) + np.var(new)) / 2)
    return float((np.mean(new) - np.mean(old)) / max(spread, 1e-6))
