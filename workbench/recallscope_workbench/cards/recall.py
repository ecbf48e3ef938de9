"""The cards of a recall, a turn, and the explanations of one."""

from collections.abc import Mapping
from dataclasses import replace

from recallscope import Found, Mended, Replay, Trace, Turn, WhyNot
from recallscope.audit.chances import percent
from recallscope.records.memory import format_time
from recallscope_workbench.cards.any_record import card_of
from recallscope_workbench.cards.card import Card, Section, notes
from recallscope_workbench.cards.memories import quoted
from recallscope_workbench.figures.theme import GOOD, HIGHLIGHT, LEVEL_COLOURS


@card_of.register
def _found(found: Found) -> Card:
    search = found.search
    if not search.searched and not found.summary:
        return Card("There is no pair to recall; import a file or chat.")
    scores = {one.id: _score(one.score, one.parts) for one in search.candidates}
    rows = [
        (str(rank), f"{quoted(pair)}\nScore: {scores[pair.id]}")
        for rank, pair in enumerate(found.pairs, 1)
    ]
    rows += [("Summary", quoted(found.summary))] if found.summary else []
    return Card(
        f"Drawn: {len(found.pairs)} of {search.searched:,} pairs, with seed {search.seed}.",
        sections=[Section("", rows), Section("", notes([one.reason for one in search.fallbacks]))],
        colour=LEVEL_COLOURS["pair"],
    )


@card_of.register
def _trace(trace: Trace) -> Card:
    search, prompt, settings = trace.search, trace.prompt, trace.settings
    drawn = [
        (each.id, f"score {each.score:.2f}, {percent(each.probability)} to be drawn first")
        for each in search.candidates
        if each.id in search.drawn
    ]
    expansion = [(f"{q.weight:.0%}", q.text) for q in search.queries if q.kind == "expansion"]
    messages = [(message.role, message.content) for message in prompt.messages]
    return Card(
        f"Drawn: {len(search.drawn)} of {search.searched:,} pairs. "
        f"The prompt took {sum(prompt.tokens.values()):,} of {prompt.budget:,} tokens.",
        f"{format_time(trace.time)} · model {trace.model} · {settings.selection} at "
        f"T = {settings.temperature:g} · route {settings.route} · turn {trace.id}",
        [
            Section("", [("User", trace.input), ("Assistant", trace.reply)]),
            Section("Fallbacks", [(each.stage, each.reason) for each in trace.fallbacks]),
            Section("Left out", [(each.section, each.reason) for each in prompt.left_out]),
            Section("", notes([trace.pruning_note] if trace.pruned else [])),
            Section("Expansion", expansion),
            Section("Tools", [(use.call.name, use.result) for use in trace.tool_uses]),
            Section("The draw", drawn, folded=True),
            Section("Tokens", [(k, f"{v:,}") for k, v in prompt.tokens.items()], folded=True),
            Section("The exact prompt, with the recalled text", messages, folded=True),
        ],
    )


@card_of.register
def _turn(turn: Turn) -> Card:
    return _trace(turn.trace)


@card_of.register
def _why_not(why: WhyNot) -> Card:
    rows = [("Question", why.question)]
    if why.memory:
        rows.append(("Memory", quoted(why.memory)))
    if why.match and why.match.strength < 1:
        missing = ", ".join(why.match.missing)
        rows.append(("Match", f"loose; it does not say: {missing}" if missing else "loose"))
    if place := why.place:
        rows.append(("Score", _score(place.score, place.parts)))
    if rival := why.rival:
        rows.append(("Outranked by", quoted(rival.item)))
        rows.append(("Its score", _score(rival.score, rival.parts)))
    rows += [("Kept by", quoted(summary)) for summary in why.kept_by]
    rows += [("Also said in" if why.memory else "Nearest", quoted(one.item)) for one in why.nearest]
    offers = {"Mend": why.mend, "Remedy": why.remedy}
    return Card(
        why.sentence,
        f"Verdict: {why.verdict}",
        [
            Section("", [*rows, *notes(why.notes)]),
            Section("What to do", [(name, one.sentence) for name, one in offers.items() if one]),
        ],
        GOOD if why.verdict in ("recalled", "in_history") else HIGHLIGHT,
    )


@card_of.register
def _mended(mended: Mended) -> Card:
    return replace(_why_not(mended.after), headline=mended.sentence)


@card_of.register
def _replay(replay: Replay) -> Card:
    changes = ", ".join(f"{name} = {value}" for name, value in replay.changes.items())
    rows = {"Enter": " ".join(replay.entered), "Leave": " ".join(replay.left), "Diff": replay.diff}
    filled = [(label, text) for label, text in rows.items() if text]
    return Card(replay.sentence, changes, [Section("", [*notes(replay.notes), *filled])])


def _score(score: float, parts: Mapping[str, float]) -> str:
    """Such as `2.50 (meaning 2.00, keywords 0.50)`."""
    each = ", ".join(f"{name} {value:.2f}" for name, value in parts.items() if value)
    return f"{score:.2f} ({each})" if each else f"{score:.2f}"
