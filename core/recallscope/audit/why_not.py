"""Why a fact or a memory was, or was not, in the prompt: one verdict, its evidence and a remedy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np

from recallscope.audit.entry_fate import entries_for, entry_saying, sent_sentence, unsent_note
from recallscope.audit.facts import CONVINCING, Fact, Match, holders
from recallscope.audit.place import Place
from recallscope.audit.remedy import Remedy, find_remedy
from recallscope.audit.replay import departures, untried
from recallscope.audit.scene import Outcome, Scene
from recallscope.audit.verdicts import Ruling, Verdict, rule
from recallscope.records.memory import Item, Pair, State, Summary, format_time
from recallscope.records.messages import Prompt
from recallscope.store.level import Level
from recallscope.store.snapshot import KEPT, Snapshot

_ORDER: tuple[Verdict, ...] = get_args(Verdict)
_CURABLE = ("cut_for_budget", "unlucky_draw", "outranked", "declined", "not_on_route")
_NEAREST = 3
_MOST_RULED = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class WhyNot:
    """One `verdict` in a `sentence`. Evidence that does not bear on it is None or empty."""

    verdict: Verdict
    sentence: str
    question: str
    memory: Item | None = None  # the one that the verdict is about
    match: Match | None = None  # how well it says the fact, if a fact was given
    place: Place | None = None  # its rank, and its score in parts
    chance: float | None = None  # of being among the N
    rival: Place | None = None  # what outranked it
    part: str | None = None  # the part of the score on which it lost most
    kept_by: tuple[Summary, ...] = ()  # the summaries above it that kept the fact
    nearest: tuple[Match, ...] = ()  # other memories that say the fact, or come closest
    remedy: Remedy | None = None
    notes: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()  # ids of the profile's entries that say it


def why_not_fact(scene: Scene, outcome: Outcome, today: Snapshot, text: str) -> WhyNot:
    """Of the memories that say the fact, explain the one that came nearest to the prompt."""
    fact, snapshot = Fact(text, scene.embedder, scene.question), scene.snapshot
    close = fact.matches(snapshot.pairs, snapshot.pairs.in_state(*KEPT))
    found = holders(close)
    if (not found or found[0].only_asks) and (entry := entry_saying(snapshot, fact)):
        source = snapshot.get(entry.source)
        return _explain(scene, outcome, source, rule(scene, outcome, source), fact)
    if not found:
        summaries = snapshot.summaries
        found = holders(fact.matches(summaries, summaries.in_state(State.LIVE, State.QUARANTINED)))
        if expired := _expired_source(snapshot, found):
            return _explain(scene, outcome, expired, rule(scene, outcome, expired), fact)
    if not found:
        return _never_stored(scene, outcome, today, fact, close)
    rulings = [(m, rule(scene, outcome, m.item)) for m in _likeliest(scene, outcome, found)]
    match, ruling = min(
        rulings,
        key=lambda one: _distance(_or_by_profile(scene, outcome, one[0].item, one[1], fact)),
    )
    if ruling.verdict == "recalled" and _is_cut(scene, match.item, fact, outcome.prompt):
        sentence = "It was sent, but only an excerpt of it fitted, and the fact was not in that."
        ruling = replace(ruling, verdict="cut_for_budget", sentence=sentence)
    others = tuple(other for other in found if other is not match)[:_NEAREST]
    answer = _explain(scene, outcome, match.item, ruling, fact)
    return replace(answer, match=match, nearest=others, notes=(*_doubts(match), *answer.notes))


def why_not_memory(scene: Scene, outcome: Outcome, today: Snapshot, item_id: str) -> WhyNot:
    """Explain one memory, named by its id."""
    item = today.get(item_id := today.source_of(item_id))
    if item_id not in scene.snapshot:
        sentence = "It was not stored yet when this turn searched memory."
        return WhyNot(
            verdict="never_stored", sentence=sentence, question=scene.question, memory=item
        )
    item = scene.snapshot.get(item_id)
    return _explain(scene, outcome, item, rule(scene, outcome, item), None)


def _explain(
    scene: Scene, outcome: Outcome, item: Item, ruling: Ruling, fact: Fact | None
) -> WhyNot:
    sentence, notes = ruling.sentence, _notes(scene, outcome)
    missed = ruling.verdict not in ("recalled", "in_history", "never_stored")
    entries = entries_for(scene.snapshot, item.id, fact)
    if missed and entries and not sent_sentence(outcome, entries):
        notes.append(unsent_note(scene.snapshot, outcome, entries[0]))
    kept_by = _kept_by(scene, item, fact, ruling) if missed else ()
    if ruling.verdict == "pruned" and (fact or item.text):
        sentence += " Its summary kept the fact." if kept_by else " No summary kept the fact."
    if any(summary.id in outcome.prompt.recalled for summary in kept_by):
        notes.append("A summary that kept the fact was in the prompt, so the model did see it.")
    curable = ruling.verdict in _CURABLE and scene.snapshot.state(item.id) == State.LIVE
    remedy = None
    if curable and item.kind != "megasummary" and outcome.search.queries:
        remedy = find_remedy(scene, outcome, item, partial(_is_cut, scene, item, fact))
        if remedy is None:
            notes.append("No small change of settings brings it in; try its own words or its date.")
    ruling = _or_by_profile(scene, outcome, item, replace(ruling, sentence=sentence), fact)
    return WhyNot(
        verdict=ruling.verdict,
        sentence=ruling.sentence,
        question=scene.question,
        memory=item,
        place=ruling.place,
        chance=ruling.chance,
        rival=ruling.rival,
        part=ruling.part,
        kept_by=kept_by,
        entries=tuple(one.id for one in entries),
        remedy=remedy,
        notes=tuple(notes),
    )


def _or_by_profile(
    scene: Scene, outcome: Outcome, item: Item, ruling: Ruling, fact: Fact | None
) -> Ruling:
    """What recall passed over may have reached the model all the same."""
    if ruling.verdict in ("recalled", "in_history"):
        return ruling
    if not (sent := sent_sentence(outcome, entries_for(scene.snapshot, item.id, fact))):
        return ruling
    sentence = f"{sent} Recall did not send its pair. {ruling.sentence}"
    return replace(ruling, verdict="recalled", sentence=sentence)


def _never_stored(
    scene: Scene, outcome: Outcome, today: Snapshot, fact: Fact, close: list[Match]
) -> WhyNot:
    then, now = scene.snapshot.pairs, today.pairs
    later = now.in_state(*KEPT) & (now.came > scene.snapshot.position)
    if scene.trace and (own := now.row(scene.trace.id)) is not None:
        later[own] = False
    sentence, nearest = f"None of the {then.count:,} stored pairs says that.", close
    if found := holders(fact.matches(then, then.in_state(State.SUPERSEDED, State.REPLACED))):
        sentence = "It was stored once, but that text has been edited or regenerated away."
        nearest = found
    elif found := holders(fact.matches(now, later)):
        when = format_time(found[0].item.time)
        sentence = f"It was not stored yet at this turn; it came later, in a pair dated {when}."
        nearest = found
    notes = _notes(scene, outcome)
    if erased := int(then.in_state(State.EXPIRED, State.FORGOTTEN).sum()):
        notes.append(f"Erased pairs cannot be searched, and this store has {erased:,}.")
    return WhyNot(
        verdict="never_stored",
        sentence=sentence,
        question=scene.question,
        nearest=tuple(nearest[:_NEAREST]),
        notes=tuple(notes),
    )


def _doubts(match: Match) -> Iterator[str]:
    if match.only_asks:
        yield "These words were found only in a question; no pair states them."
    if match.missing and match.strength < CONVINCING:
        yield (
            f"This is a loose match, which does not say {', '.join(match.missing[:5])}. If that "
            "was the point, the fact was never stored."
        )


def _notes(scene: Scene, outcome: Outcome) -> list[str]:
    inexact = departures(scene, scene.run(scene.settings)) if scene.trace else ()
    fallbacks = [fallback.reason for fallback in outcome.search.fallbacks]
    return [*inexact, *untried(scene, outcome.settings), *fallbacks]


def _likeliest(scene: Scene, outcome: Outcome, found: list[Match]) -> list[Match]:
    """A common word is in many pairs; only those sent, or scored best, can decide the verdict."""
    if len(found) <= _MOST_RULED:
        return found
    prompt, snapshot = outcome.prompt, scene.snapshot
    sent = {*prompt.sent, *prompt.history, *prompt.cut}
    scored = scene.scored(outcome.settings)

    def promise(match: Match) -> tuple[bool, bool, float]:
        row = snapshot.pairs.row(match.item.id)
        if row is None:
            return match.item.id in sent, False, 0.0
        return match.item.id in sent, bool(scored.allowed[row]), float(scored.total[row])

    return sorted(found, key=promise, reverse=True)[:_MOST_RULED]


def _distance(ruling: Ruling) -> tuple[int, int]:
    return _ORDER.index(ruling.verdict), ruling.place.rank if ruling.place else 0


def _is_cut(scene: Scene, item: Item, fact: Fact | None, prompt: Prompt) -> bool:
    """Whether the budget dropped a memory, or sent an excerpt of it that lacks the fact."""
    if item.id in prompt.cut:
        return True
    if fact is None or item.id not in (*prompt.shortened, *(gap.id for gap in prompt.left_out)):
        return False
    sent = "\n".join(message.content for message in prompt.messages).replace(scene.question, "")
    return not fact.words_in(item.text) <= fact.words_in(sent)


def _expired_source(snapshot: Snapshot, summaries: list[Match]) -> Item | None:
    """Where only a summary says the fact, a source of it that is gone from the trash did."""
    sources = (s for m in summaries if isinstance(m.item, Summary) for s in m.item.sources)
    expired = (s for s in sources if s in snapshot and snapshot.state(s) == State.EXPIRED)
    return next(map(snapshot.get, expired), None)


def _kept_by(scene: Scene, item: Item, fact: Fact | None, ruling: Ruling) -> tuple[Summary, ...]:
    if not isinstance(item, Pair):
        return ()
    if fact is None:
        # With no fact named, what the user said stands for it.
        if ruling.verdict != "pruned" or not item.text.strip():
            return ()
        fact = Fact((item.input.strip() or item.reply.strip())[:300], scene.embedder)
    summaries = scene.snapshot.summaries
    above = _mask(summaries, scene.snapshot.parents(item.id)) & summaries.live
    kept = [match.item for match in fact.matches(summaries, above) if match.holds]
    return tuple(summary for summary in kept if isinstance(summary, Summary))


def _mask(level: Level[Any], items: list[Summary]) -> np.ndarray:
    mask = np.zeros(level.size, np.bool_)
    mask[[row for item in items if (row := level.row(item.id)) is not None]] = True
    return mask
