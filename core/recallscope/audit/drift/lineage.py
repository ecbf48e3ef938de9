"""How a finding travelled: into summaries, back through recall, and into new replies."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import numpy as np

from recallscope.audit.drift import style
from recallscope.audit.drift.findings import Finding
from recallscope.audit.drift.history import History, voices_in
from recallscope.audit.drift.tone.reader import ToneReader, tone_lines
from recallscope.audit.drift.tone.stored import sampled
from recallscope.records.memory import Summary
from recallscope.store.level import Level
from recallscope.text.phrases import BREAK, Phrase, weight, words
from recallscope.text.words import content_words

Test = Callable[[str], bool]
_MOST_WORDS = 30
_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)  # a repeat may drop or change it


@dataclass(frozen=True, slots=True, kw_only=True)
class Exposure:
    """A turn whose prompt held summaries or earlier replies that showed the finding."""

    turn: str
    summaries: tuple[str, ...]  # and pairs
    repeated: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Lineage:
    """A finding's path through memory. The two rates are a correlation and prove no cause."""

    first: str  # its earliest appearance at any level
    summaries: tuple[str, ...]  # summaries and megasummaries that hold it now
    exposures: tuple[Exposure, ...]
    replies: tuple[str, ...]  # pairs whose reply holds it
    heirs: dict[str, tuple[str, ...]]  # by summary, the replies under it that repeated it
    # (replies that hold it, turns), since a memory first held it.
    exposed: tuple[int, int]
    unexposed: tuple[int, int]

    @property
    def sentence(self) -> str:
        """The finding's rate in replies with and without a memory that holds it."""
        (hits, turns), (other_hits, others) = self.exposed, self.unexposed
        if not turns:
            return "No recorded turn recalled a memory that holds it."
        return (
            f"It is in {hits:,} of {turns:,} replies that were sent a memory with it, "
            f"and in {other_hits:,} of {others:,} that were not."
        )


def recogniser(finding: Finding, reader: ToneReader | None = None) -> Test:
    """Tells whether a text shows what the finding found. A new text's tone needs the `reader`."""
    if is_trait(finding):
        if reader and finding.measure in reader.names:
            column, read = reader.names.index(finding.measure), reader.read
            return lambda text: bool(read([text]).hits[0, column])
        lines = {line for marked in finding.marks.values() for line in marked}
        return lambda text: not lines.isdisjoint(tone_lines(text))
    if finding.measure is not None:
        name, before, since = finding.measure, finding.before or 0, finding.since or 0
        return lambda text: style.shows(text, name, before, since)
    marked = suspect_words(finding)
    phrases = [Phrase(words(word)) for word in marked]
    if finding.phrase and finding.form != "inline":
        # A single common word counts only where it is a clause of its own.
        tokens = words(finding.phrase)
        if sum(map(weight, tokens)) <= 1 and (finding.before or not content_words(finding.phrase)):
            phrases = [Phrase((BREAK, *tokens, BREAK))]
    return lambda text: any(phrase.within(text) for phrase in phrases)


def is_trait(finding: Finding) -> bool:
    """Whether a finding rests on sentences that show a trait of tone."""
    return finding.kind == "tone" and bool(finding.marks)


def suspect_words(finding: Finding) -> tuple[str, ...]:
    """The words that a finding holds to be foreign, and that a reply could repeat."""
    if finding.phrase:
        return (_ARTICLE.sub("", finding.phrase),)
    if finding.kind not in ("persona", "unsupported", "copy"):
        return ()
    found = dict.fromkeys(word for marked in finding.marks.values() for word in marked)
    return tuple(found)[:_MOST_WORDS]


def lineage(history: History, finding: Finding) -> Lineage:
    """Read a finding's path from the stored summaries and the record of each turn."""
    snapshot, places, holds = history.snapshot, history.places, recogniser(finding)
    began = places.get(finding.onset_item, 0)
    # A wholly new phrase counts wherever it stands. Anything else counts from its onset on.
    start = 0 if finding.phrase and not finding.before else began
    versions = _versions(history, snapshot.summaries, finding, holds)
    versions |= _versions(history, snapshot.megasummaries, finding, holds)
    versions = {id: found for id, found in versions.items() if places.get(id, -1) >= start}
    if is_trait(finding):  # only the replies that were read for their tone can be counted
        read = {pair.id for pair in sampled(history, "reply")}
        replies = [p.id for p in history.pairs[start:] if p.id in finding.marks]
    else:
        read = set(places)
        replies = [p.id for p in history.pairs[start:] if p.reply and holds(p.reply)]
    repeated = set(replies)

    # A recalled reply carries it as well as a summary does.
    positions = {id: int(snapshot.pairs.log_position[snapshot.locate(id)[1]]) for id in replies}
    carriers = versions | {id: [(position, True)] for id, position in positions.items()}
    since = min((at for found in carriers.values() for at, held in found if held), default=inf)
    turns = [t for t in snapshot.turns if t.id in read and t.position >= since]
    exposures = [
        Exposure(turn=turn.id, summaries=recalled, repeated=turn.id in repeated)
        for turn in turns
        if (recalled := tuple(i for i in voices_in(turn) if _held(carriers.get(i), turn.position)))
    ]
    echoes = {exposure.turn for exposure in exposures if exposure.repeated}
    heirs = {s.id: tuple(i for i in s.sources if i in echoes) for s in history.summaries}
    ever = [*replies[:1], *versions] or list(finding.items)
    holding = (id for id, found in versions.items() if _held(found, snapshot.position))
    return Lineage(
        first=min(ever, key=lambda id: places.get(id, len(places))),
        summaries=tuple(sorted(holding, key=places.__getitem__)),
        exposures=tuple(exposures),
        replies=tuple(replies),
        heirs={id: sources for id, sources in heirs.items() if sources},
        exposed=(len(echoes), len(exposures)),
        unexposed=(sum(t.id in repeated for t in turns) - len(echoes), len(turns) - len(exposures)),
    )


_Versions = list[tuple[int, bool]]  # the position of each version, and whether it holds the finding


def _versions(
    history: History, level: Level[Summary], finding: Finding, holds: Test
) -> dict[str, _Versions]:
    """The summaries that ever held it; a repair does not change what past turns were given."""
    flagged = {*finding.items, *finding.marks}
    found: dict[str, _Versions] = {}
    is_current = np.zeros(level.size, np.bool_)
    is_current[level.current[level.first]] = True
    for row, summary in enumerate(level.take(range(level.size))):
        if finding.phrase:
            held = holds(history.masked.get(summary, summary).text)
        else:
            held = summary.id in flagged and bool(is_current[row])
        if held or summary.id in found:
            found.setdefault(summary.id, []).append((int(level.log_position[row]), held))
    return found


def _held(versions: _Versions | None, position: int) -> bool:
    return next((held for at, held in reversed(versions or []) if at <= position), False)
