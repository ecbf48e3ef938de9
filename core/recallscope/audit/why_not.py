"""Why a fact or a memory was, or was not, in the prompt: one verdict, its evidence and a remedy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

from recallscope.audit.entry_fate import (
    entries_for,
    entry_saying,
    sent_fragments,
    sent_sentence,
    unsent_note,
)
from recallscope.audit.evaluation import harmed_checks
from recallscope.audit.facts import CONVINCING, Fact, Match, holders
from recallscope.audit.mend import find_mend
from recallscope.audit.rank import Ranked
from recallscope.audit.remedy import Remedy, describe_changes, find_remedy
from recallscope.audit.replay import mismatch_reasons, untried
from recallscope.audit.replayer import Outcome, Replayer
from recallscope.audit.verdicts import Ruling, Verdict, is_cut, rule
from recallscope.curation.mend import Mend
from recallscope.records.memory import Item, Pair, State, Summary, format_time
from recallscope.records.profile import Statement
from recallscope.store.snapshot import KEPT, Snapshot
from recallscope.text.plural import counted

_ORDER: tuple[Verdict, ...] = get_args(Verdict)
_FIXABLE = (
    "cut_for_budget",
    "unlucky_draw",
    "outranked",
    "not_relevant",
    "declined",
    "not_on_route",
)
_SENT = ("recalled", "in_history")
_NEAREST, _NEAREST_IF_UNSURE = 3, 5
_DOUBTFUL = 0.25  # the strength of a match
_MOST_EXAMINED = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class WhyNot:
    """One `verdict` in a `sentence`. Evidence that does not bear on it is None or empty."""

    verdict: Verdict
    sentence: str
    question: str
    memory: Item | None = None  # the one that the verdict is about
    match: Match | None = None  # how well it says the fact, if a fact was given
    place: Ranked | None = None  # its rank, and its score in parts
    chance: float | None = None  # of being among the N
    rival: Ranked | None = None  # what outranked it
    part: str | None = None  # the part of the score on which it lost most
    kept_by: tuple[Summary, ...] = ()  # the summaries above it that kept the fact
    nearest: tuple[Match, ...] = ()  # other memories that say the fact, or come closest
    mend: Mend | None = None  # a change to this one memory, which `Memory.mend` carries out
    remedy: Remedy | None = None  # a change of settings
    notes: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()  # ids of the profile's entries that say it
    unsure: bool = False  # no memory clearly says the fact, but one of `nearest` may


@dataclass(frozen=True, slots=True, kw_only=True)
class Mended:
    """What a mend changed, and the question replayed on today's store afterwards."""

    steps: tuple[str, ...]
    after: WhyNot

    @property
    def worked(self) -> bool:
        """Whether the replay sends the memory."""
        return self.after.verdict in _SENT

    @property
    def sentence(self) -> str:
        """The steps and their result, in words."""
        result = "now sends it" if self.worked else "still does not send it"
        return f"{' '.join(self.steps)} A replay of the question {result}."


def why_not_fact(replayer: Replayer, outcome: Outcome, today: Snapshot, text: str) -> WhyNot:
    """Of the memories that say the fact, explain the one that came nearest to the prompt."""
    explain = partial(_explain, replayer, outcome, today)
    fact, snapshot = Fact(text, replayer.embedder, replayer.question), replayer.snapshot
    close = fact.matches(snapshot.pairs, snapshot.pairs.in_state(*KEPT))
    found = holders(close)
    if (not found or found[0].only_asks) and (entry := entry_saying(snapshot, fact)):
        source = snapshot.get(entry.source)
        return explain(source, rule(replayer, outcome, source), fact)
    if not found:
        summaries = snapshot.summaries
        found = holders(fact.matches(summaries, summaries.in_state(State.LIVE, State.QUARANTINED)))
        if expired := _expired_source(snapshot, found):
            return explain(expired, rule(replayer, outcome, expired), fact)
    if not found:
        return _never_stored(replayer, outcome, today, fact, close)
    rulings = [(m, rule(replayer, outcome, m.item)) for m in _likeliest(replayer, outcome, found)]
    match, ruling = min(
        rulings,
        key=lambda one: _distance_from_prompt(
            _or_by_profile(outcome, one[1], entries_for(snapshot, one[0].item.id, fact))
        ),
    )
    if ruling.verdict == "recalled" and is_cut(replayer, match.item, fact, outcome.prompt):
        sentence = "It was sent, but only an excerpt of it fitted, and the fact was not in that."
        ruling = replace(ruling, verdict="cut_for_budget", sentence=sentence)
    others = tuple(other for other in found if other is not match)[:_NEAREST]
    answer = explain(match.item, ruling, fact)
    return replace(answer, match=match, nearest=others, notes=(*_doubts(match), *answer.notes))


def why_not_memory(replayer: Replayer, outcome: Outcome, today: Snapshot, item_id: str) -> WhyNot:
    """Explain one memory, or one entry of the profile, named by its id."""
    item = today.get(today.source_of(item_id))
    if item.id not in replayer.snapshot:
        sentence = "It was not stored yet when this turn searched memory."
        return WhyNot(
            verdict="never_stored", sentence=sentence, question=replayer.question, memory=item
        )
    item = replayer.snapshot.get(item.id)
    ruling, entries = rule(replayer, outcome, item), entries_for(replayer.snapshot, item.id, None)
    if item_id != item.id:
        named = [one for one in entries if one.id == item_id]
        return _explain(replayer, outcome, today, item, ruling, None, named)
    fragments = [] if ruling.verdict in _SENT else sent_fragments(outcome, item, entries)
    rest = [one for one in entries if one not in fragments]
    answer = _explain(replayer, outcome, today, item, ruling, None, rest)
    if not fragments:
        return answer
    quotes = ", ".join(f"“{one.text}”" for one in fragments)
    return replace(answer, notes=(f"The profile sent only this of it: {quotes}.", *answer.notes))


def _explain(
    replayer: Replayer,
    outcome: Outcome,
    today: Snapshot,
    item: Item,
    ruling: Ruling,
    fact: Fact | None,
    entries: Sequence[Statement] | None = None,
) -> WhyNot:
    sentence, notes = ruling.sentence, _notes(replayer, outcome)
    missed = ruling.verdict not in (*_SENT, "never_stored")
    if entries is None:
        entries = entries_for(replayer.snapshot, item.id, fact)
    if missed and entries and not sent_sentence(outcome, entries):
        notes.append(unsent_note(replayer.snapshot, outcome, entries[0]))
    kept_by = _kept_by(replayer, item, fact, ruling) if missed else ()
    if ruling.verdict == "pruned" and (fact or item.text):
        sentence += " Its summary kept the fact." if kept_by else " No summary kept the fact."
    if any(summary.id in outcome.prompt.recalled for summary in kept_by):
        notes.append("A summary that kept the fact was in the prompt, so the model did see it.")
    is_fixable = ruling.verdict in _FIXABLE and replayer.snapshot.state(item.id) == State.LIVE
    remedy = None
    if is_fixable and item.kind != "megasummary" and outcome.search.queries:
        remedy = find_remedy(replayer, outcome, item, partial(is_cut, replayer, item, fact))
        if remedy is None:
            notes.append("No small change of settings brings it in.")
        elif harmed := harmed_checks(today, replayer.embedder, remedy.changes, replayer.now):
            notes.append(
                f"Changing {describe_changes(remedy.changes, remedy.was)} would bring it in, but "
                f"is not advised: {counted(harmed, 'saved check')} would do worse."
            )
            remedy = None
    ruling = _or_by_profile(outcome, replace(ruling, sentence=sentence), entries)
    mend = None
    if ruling.verdict in (*_FIXABLE, "pruned") and isinstance(item, Pair):
        mend = find_mend(replayer, outcome, today, item, fact)
    return WhyNot(
        verdict=ruling.verdict,
        sentence=f"{ruling.sentence} {mend.cause}".strip() if mend else ruling.sentence,
        question=replayer.question,
        memory=item,
        place=ruling.place,
        chance=ruling.chance,
        rival=ruling.rival,
        part=ruling.part,
        kept_by=kept_by,
        entries=tuple(one.id for one in entries),
        mend=mend,
        remedy=remedy,
        notes=tuple(notes),
    )


def _or_by_profile(outcome: Outcome, ruling: Ruling, entries: Sequence[Statement]) -> Ruling:
    """A memory that recall missed counts as recalled if the profile sent its entry."""
    if ruling.verdict in _SENT or not (sent := sent_sentence(outcome, entries)):
        return ruling
    sentence = f"{sent} Recall did not send its pair. {ruling.sentence}"
    return replace(ruling, verdict="recalled", sentence=sentence)


def _never_stored(
    replayer: Replayer, outcome: Outcome, today: Snapshot, fact: Fact, close: list[Match]
) -> WhyNot:
    then, now = replayer.snapshot.pairs, today.pairs
    later = now.in_state(*KEPT) & (now.log_position > replayer.snapshot.position)
    if replayer.trace and (own := now.row(replayer.trace.id)) is not None:
        later[own] = False
    sentence, nearest = f"None of the {then.count:,} stored pairs says that.", close
    if found := holders(fact.matches(then, then.in_state(State.SUPERSEDED, State.REPLACED))):
        sentence = "It was stored once, but that text has been edited or regenerated away."
        nearest = found
    elif found := holders(fact.matches(now, later)):
        when = format_time(found[0].item.time)
        sentence = f"It was not stored yet at this turn; it came later, in a pair dated {when}."
        nearest = found
    if is_unsure := bool(nearest is close and close and close[0].strength >= _DOUBTFUL):
        sentence = (
            f"Not sure: none of the {then.count:,} stored pairs clearly says that, but some come "
            "close. Choose the one that you meant."
        )
    notes = _notes(replayer, outcome)
    if erased := int(then.in_state(State.EXPIRED, State.FORGOTTEN).sum()):
        notes.append(f"Erased pairs cannot be searched, and this store has {erased:,}.")
    return WhyNot(
        verdict="never_stored",
        sentence=sentence,
        question=replayer.question,
        nearest=tuple(nearest[: _NEAREST_IF_UNSURE if is_unsure else _NEAREST]),
        unsure=is_unsure,
        mend=Mend(action="add_fact", text=fact.text) if nearest is close else None,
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


def _notes(replayer: Replayer, outcome: Outcome) -> list[str]:
    inexact = mismatch_reasons(replayer, replayer.run(replayer.settings)) if replayer.trace else ()
    fallbacks = [fallback.reason for fallback in outcome.search.fallbacks]
    return [*inexact, *untried(replayer, replayer.runnable(outcome)), *fallbacks]


def _likeliest(replayer: Replayer, outcome: Outcome, found: list[Match]) -> list[Match]:
    """A common word is in many pairs; only those sent, or scored best, can decide the verdict."""
    if len(found) <= _MOST_EXAMINED:
        return found
    prompt, snapshot = outcome.prompt, replayer.snapshot
    sent = {*prompt.sent, *prompt.history, *prompt.cut}
    scored = replayer.scored(replayer.runnable(outcome))

    def priority(match: Match) -> tuple[bool, bool, float]:
        row = snapshot.pairs.row(match.item.id)
        if row is None:
            return match.item.id in sent, False, 0.0
        return match.item.id in sent, bool(scored.allowed[row]), float(scored.total[row])

    return sorted(found, key=priority, reverse=True)[:_MOST_EXAMINED]


def _distance_from_prompt(ruling: Ruling) -> tuple[int, int]:
    return _ORDER.index(ruling.verdict), ruling.place.rank if ruling.place else 0


def _expired_source(snapshot: Snapshot, summaries: list[Match]) -> Item | None:
    """If only a summary has the fact, it came from a pair that was deleted from the trash."""
    sources = (s for m in summaries if isinstance(m.item, Summary) for s in m.item.sources)
    expired = (s for s in sources if s in snapshot and snapshot.state(s) == State.EXPIRED)
    return next(map(snapshot.get, expired), None)


def _kept_by(
    replayer: Replayer, item: Item, fact: Fact | None, ruling: Ruling
) -> tuple[Summary, ...]:
    if not isinstance(item, Pair):
        return ()
    if fact is None:
        # No fact was named, so look for the pair's input.
        if ruling.verdict != "pruned" or not item.text.strip():
            return ()
        fact = Fact((item.input.strip() or item.reply.strip())[:300], replayer.embedder)
    summaries = replayer.snapshot.summaries
    above = summaries.mask(one.id for one in replayer.snapshot.parents(item.id)) & summaries.live
    kept = [match.item for match in fact.matches(summaries, above) if match.holds]
    return tuple(summary for summary in kept if isinstance(summary, Summary))
