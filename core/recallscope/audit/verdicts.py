"""What became of one memory in one search, and the words for it."""

from dataclasses import dataclass, replace
from typing import Literal

from recallscope.audit.chances import percent
from recallscope.audit.facts import Fact
from recallscope.audit.rank import Ranked, chance_in, ranked_in
from recallscope.audit.replayer import Outcome, Replayer
from recallscope.recall.draw import is_sent_if_drawn
from recallscope.recall.select import USUAL_TEMPERATURE
from recallscope.records.memory import Item, Pair, State
from recallscope.records.messages import Prompt
from recallscope.settings.parts import label_of

Verdict = Literal[
    "recalled",
    "in_history",
    "cut_for_budget",
    "unlucky_draw",
    "outranked",
    "not_relevant",
    "declined",
    "not_on_route",
    "pruned",
    "never_stored",
]  # from the nearest to the prompt to the farthest

_GONE: dict[State, tuple[Verdict, str]] = {
    State.PRUNED: ("pruned", "It was pruned, and is in the trash, from which it can be restored."),
    State.EXPIRED: ("pruned", "It was pruned, and has since been deleted from the trash."),
    State.FORGOTTEN: ("never_stored", "It was forgotten, so nothing of it is stored."),
    State.LOOKUP: ("never_stored", "It is what an agent searched for, and no memory."),
    State.REPLACED: ("never_stored", "Its turn was regenerated or edited, which replaced it."),
    State.WITHHELD: ("not_on_route", "This summary is withheld from recall until it is rebuilt."),
    State.QUARANTINED: ("not_on_route", "This summary is quarantined, so recall passes it by."),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Ruling:
    """A verdict, in a sentence, with the numbers behind it."""

    verdict: Verdict
    sentence: str
    place: Ranked | None = None
    chance: float | None = None
    rival: Ranked | None = None
    part: str | None = None


def rule(replayer: Replayer, outcome: Outcome, item: Item) -> Ruling:
    """Follow a memory down the stages of recall, to the one that stopped it."""
    if item.id in outcome.prompt.history and item.id not in outcome.prompt.sent:
        sentence = "It was already in the prompt as recent history, so recall left it out."
        return Ruling(verdict="in_history", sentence=sentence)
    state = replayer.snapshot.state(item.id)
    if state == State.LIVE and not item.text:
        return Ruling(verdict="never_stored", sentence="Its text has been erased since that turn.")
    if state in _GONE:
        return Ruling(verdict=_GONE[state][0], sentence=_GONE[state][1])
    if not outcome.search.queries:
        sentence = "Nothing was searched in this turn, because the embedder failed."
        return Ruling(verdict="not_on_route", sentence=sentence)
    if item.kind == "megasummary" and item.id not in outcome.search.overview:
        sentence = (
            "A megasummary is sent only for a broad question to which many summaries are relevant."
        )
        return Ruling(verdict="not_on_route", sentence=sentence)
    place, chance = ranked_in(replayer, outcome, item), chance_in(replayer, outcome, item)
    ruling = _selected(replayer, outcome, place) or _unreached(replayer, outcome, place)
    if not ruling and (declined := outcome.search.declined):
        sentence = f"It ranked {_rank(place)}, but nothing was recalled. {declined.reason}"
        ruling = Ruling(verdict="declined", sentence=sentence)
    ruling = ruling or _not_relevant(outcome, place)
    ruling = ruling or _passed_over(replayer, outcome, place, chance)
    return replace(ruling, place=place, chance=chance)


def _selected(replayer: Replayer, outcome: Outcome, place: Ranked) -> Ruling | None:
    prompt, item = outcome.prompt, place.item
    lost = next((gap.tokens for gap in prompt.left_out if gap.id == item.id), 0)
    if item.id in prompt.cut and not lost:  # only in the turns of format 2
        sentence = "It only copies sentences of live pairs, and those pairs took the whole budget."
        return Ruling(verdict="cut_for_budget", sentence=sentence)
    if item.id in prompt.cut:
        budget = prompt.spending.budget if prompt.spending else prompt.budget
        return Ruling(
            verdict="cut_for_budget",
            sentence=f"It was drawn, but its {lost:,} tokens did not fit into the "
            f"{budget:,} that {'recall' if prompt.spending else 'the prompt'} may take.",
        )
    if item.id in prompt.sent:
        how = f", less {lost:,} tokens that did not fit" if lost else ""
        how = ", as the passages that match the question" if item.id in prompt.shortened else how
        how = " as a brief mention" if item.id in prompt.mentioned else how
        if any(c.id == item.id and c.association for c in outcome.search.candidates):
            how = " as a loose association"
        if any(c.rating and item.id in c.rating.updates for c in outcome.search.candidates):
            how += ", as a later version of another pair"
        sentence = f"It ranked {_rank(place)} and was put into the prompt{how}."
        return Ruling(verdict="recalled", sentence=sentence)
    if replayer.trace and any(item.id in use.memories for use in replayer.trace.tool_uses):
        sentence = "Recall did not draw it, but the model fetched it with a memory tool."
        return Ruling(verdict="recalled", sentence=sentence)
    return None


def _unreached(replayer: Replayer, outcome: Outcome, place: Ranked) -> Ruling | None:
    item, search, snapshot = place.item, outcome.search, replayer.snapshot
    if item.id in search.excluded:
        sentence = (
            "It belongs to a turn or a branch that this one replaced, so it was not searched."
        )
        return Ruling(verdict="not_on_route", sentence=sentence)
    if not isinstance(item, Pair) or not search.descended:
        return None
    parents = [one for one in snapshot.parents(item.id) if snapshot.state(one.id) == State.LIVE]
    if not parents or any(parent.id in search.descended for parent in parents):
        return None
    above = min((ranked_in(replayer, outcome, one) for one in parents), key=lambda one: one.rank)
    width = outcome.settings.route_width
    stopped = (
        f"its summary ranked {_rank(above)}, and the route follows the best {width}"
        if above.rank > width
        else "its summary lies under a megasummary that the route did not follow"
    )
    return Ruling(
        verdict="not_on_route",
        sentence=f"It was never scored: {stopped}. It would have ranked {_rank(place)}.",
    )


def _not_relevant(outcome: Outcome, place: Ranked) -> Ruling | None:
    search = outcome.search
    if search.bar is None:
        return None
    if not isinstance(place.item, Pair):
        if search.overview or place.rank > 1:
            return None
        sentence = "It is the best summary, but it was not relevant or only repeats live pairs."
        return Ruling(verdict="not_relevant", sentence=sentence)
    found = next((one for one in search.candidates if one.id == place.item.id), None)
    if found is None or is_sent_if_drawn(found, search, outcome.settings.temperature):
        return None
    if found.rating is None:
        sentence = (
            f"It ranked {_rank(place)}, and is only a loose association. Those are sent at a "
            f"temperature above {USUAL_TEMPERATURE:g}."
        )
        return Ruling(verdict="not_relevant", sentence=sentence) if found.association else None
    return Ruling(
        verdict="not_relevant",
        sentence=f"It ranked {_rank(place)}, but its relevance was rated "
        f"{found.rating.relevance:.1f}, and this input needed {search.bar:.1f}.",
    )


def _passed_over(replayer: Replayer, outcome: Outcome, place: Ranked, chance: float) -> Ruling:
    search, settings, item = outcome.search, outcome.settings, place.item
    if not isinstance(item, Pair):
        if search.overview:
            taken = "only the best summary of each stretch of time is sent"
            return _outranked(replayer, outcome, place, None, taken)
        taken = "only the best summary is added"
        return _outranked(replayer, outcome, place, search.summary, taken)
    if twin := next((c.duplicate_of for c in search.candidates if c.id == item.id), None):
        sentence = "It is a near-duplicate of a better pair, so it was kept out of the draw."
        rival = ranked_in(replayer, outcome, replayer.snapshot.get(twin))
        return Ruling(verdict="outranked", sentence=sentence, rival=rival)
    best = [c.id for c in search.candidates if c.fate != "near_duplicate"][: settings.n]
    rated = search.bar is None or any(
        c.id == item.id and (c.rating or c.association) for c in search.candidates
    )
    if not rated and item.id in best:
        sentence = "It was left out as a greeting or a bare question, which tells nothing."
        return Ruling(verdict="not_relevant", sentence=sentence)
    if settings.temperature and _is_drawn_at_zero(replayer, outcome, item):
        return Ruling(
            verdict="unlucky_draw",
            sentence=f"It ranked {_rank(place)}, but the draw passed it over: its chance at "
            f"temperature {settings.temperature:g} was {percent(chance)}.",
        )
    taken = f"{settings.n} {'is' if settings.n == 1 else 'are'} recalled"
    taken = taken if settings.n else "N is 0, so no pair is recalled"
    last = best[-1] if best else None
    if outcome.prompt.spending and settings.brief_mentions:
        mentioned = outcome.prompt.mentioned
        if mentioned:
            taken += f", with {len(mentioned)} more in brief"
        if any(c.id == item.id and not (c.relevant or c.association) for c in search.candidates):
            taken += "; it scored too low for the judge to read it"
        elif ahead := [
            c.id for c in search.candidates if c.id in mentioned and c.score > place.score
        ]:
            last = ahead[-1]
    return _outranked(replayer, outcome, place, last, taken)


def _is_drawn_at_zero(replayer: Replayer, outcome: Outcome, item: Item) -> bool:
    """Luck is to blame only if temperature 0 would have drawn the memory."""
    cold = replayer.run(replayer.runnable(outcome).changed(temperature=0)).prompt
    return item.id in (*cold.sent, *cold.cut)


def _outranked(
    replayer: Replayer, outcome: Outcome, place: Ranked, rival_id: str | None, taken: str
) -> Ruling:
    """The rival is the last that makes the cut: the one it had to beat."""
    sentence = f"It ranked {_rank(place)}, and {taken}."
    if rival_id is None:
        return Ruling(verdict="outranked", sentence=sentence)
    rival = ranked_in(replayer, outcome, replayer.snapshot.get(rival_id))
    gaps = {name: value - place.parts.get(name, 0.0) for name, value in rival.parts.items()}
    part = max(gaps, key=lambda name: gaps[name])
    sentence += (
        f" It is {rival.score - place.score:.3g} behind the one it had to beat, "
        f"and loses most on {label_of(part).lower()}."
    )
    return Ruling(verdict="outranked", sentence=sentence, rival=rival, part=part)


def _rank(place: Ranked) -> str:
    rank = place.rank
    ending = "th" if 11 <= rank % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank:,}{ending} of {place.of:,}"


def is_cut(replayer: Replayer, item: Item, fact: Fact | None, prompt: Prompt) -> bool:
    """Whether the budget dropped a memory, or sent an excerpt of it that lacks the fact."""
    if item.id in prompt.cut:
        return True
    if fact is None or item.id not in (*prompt.shortened, *(gap.id for gap in prompt.left_out)):
        return False
    return is_unsent(replayer, item.id, fact, prompt)


def is_unsent(replayer: Replayer, item_id: str, fact: Fact, prompt: Prompt) -> bool:
    """Whether a memory has words of the fact that the prompt lacks."""
    sent = "\n".join(message.content for message in prompt.messages).replace(replayer.question, "")
    return not fact.words_in(replayer.snapshot.get(item_id).text) <= fact.words_in(sent)
