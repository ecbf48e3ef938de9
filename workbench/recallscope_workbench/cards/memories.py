"""The cards of a store, its memories and entries, and a plan to prune them."""

from recallscope import Memory, Pair, ProfileEntry, PrunePlan, Summary
from recallscope.errors import StoreError
from recallscope.records.memory import Item, State, format_time
from recallscope.text.plural import counted
from recallscope.view import snapshot_of
from recallscope_workbench.cards.any_record import card_of
from recallscope_workbench.cards.card import Card, Row, Section
from recallscope_workbench.figures.theme import LEVEL_COLOURS
from recallscope_workbench.sample import has_sample
from recallscope_workbench.wording import shorten

_QUOTED_CHARACTERS = 400


def quoted(item: Item) -> str:
    """A memory inside another card: its date and id, and the start of each of its texts."""
    made = item.model if isinstance(item, Pair) else item.method
    mark = f" ({made})" if made in ("scripted", "extractive") else ""
    lines = [f"{label}: {shorten(text, _QUOTED_CHARACTERS)}" for label, text in _texts(item)]
    return "\n".join([f"{format_time(item.time)}, {item.kind} {item.id}{mark}", *lines])


def _texts(item: Item) -> list[Row]:
    if isinstance(item, Pair):
        rows = [("User", item.input), ("Assistant", item.reply)]
    else:
        rows = [("Title", item.title), ("Text", item.text)]
    return [row for row in rows if row[1]] or [("Text", "(erased)")]


@card_of.register
def _item(item: Pair | Summary) -> Card:
    if isinstance(item, Pair):
        maker = [item.origin, item.model]
    else:
        maker = [item.method, item.model, item.fallback, f"sources: {len(item.sources)}"]
    return Card(
        f"{item.kind.capitalize()} · {format_time(item.time)}",
        " · ".join(dict.fromkeys(filter(None, [*maker, item.id]))),
        [Section("", _texts(item))],
        LEVEL_COLOURS[item.kind],
    )


@card_of.register
def _memory(memory: Memory) -> Card:
    try:
        snapshot = snapshot_of(memory)
    except StoreError as error:
        return Card(str(error))
    counts = {
        "Pairs": snapshot.pairs.count,
        "Summaries": snapshot.summaries.count,
        "Megasummaries": snapshot.megasummaries.count,
        "Pruned": int(snapshot.pairs.in_state(State.PRUNED).sum()),
        "Turns": len(snapshot.turns),
    }
    rows = [
        *((name, f"{count:,}") for name, count in counts.items()),
        ("Embedder", memory.embedder),
        ("Preset", snapshot.settings.preset),
        ("Persona", snapshot.settings.persona),
    ]
    headline = "Memory: the scripted sample" if has_sample(memory) else "Memory"
    return Card(headline, memory.path, [Section("", rows)])


@card_of.register
def _entry(entry: ProfileEntry) -> Card:
    about = f"{entry.kind} · {entry.state} · {format_time(entry.time)} · {entry.id}"
    rows = [
        ("You said", entry.quote),
        ("Source", entry.source),
        ("Sent in", counted(entry.sent, "turn")),
    ]
    return Card(entry.text, about, [Section("", rows)])


@card_of.register
def _prune_plan(plan: PrunePlan) -> Card:
    if not plan.candidates:
        kept = ", ".join(f"{count:,} {why}" for why, count in plan.protected.items() if count)
        return Card(f"Nothing to prune among {plan.pairs:,} pairs{f': {kept}' if kept else ''}.")
    costs = [("Breaks the check", check.question) for check in plan.broken_checks]
    if plan.expiring:
        pairs = counted(plan.expiring, "pair")
        costs.append(("Deleted for good", f"{pairs}, by your limit on the trash (trash_size)."))
    rows = [
        (str(number), f"{quoted(one.pair)}\nWhy: {one.reason}")
        for number, one in enumerate(plan.candidates, 1)
    ]
    return Card(
        f"Candidates for the trash: {len(rows):,} of {plan.pairs:,} pairs.",
        f"Policy: {plan.policy}.",
        [Section("The pairs", rows, folded=True), Section("Costs", costs)],
    )
