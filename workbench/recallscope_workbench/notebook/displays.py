"""How Recallscope's objects look as the last line of a cell."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import is_dataclass, replace
from typing import Any

import recallscope
from recallscope import Diagnosis, Memory, Mended, ProfileEntry, Settings
from recallscope.audit.chances import percent
from recallscope.audit.evaluation import Evaluation
from recallscope.audit.replay import Replay
from recallscope.audit.why_not import WhyNot
from recallscope.curation.prune_plan import PrunePlan
from recallscope.errors import StoreError
from recallscope.records.memory import Item, Pair, State, Summary, format_time
from recallscope.records.recall import Found
from recallscope.records.trace import Trace, Turn
from recallscope.text.plural import counted
from recallscope.view import snapshot_of
from recallscope_workbench.figures.theme import GOOD, HIGHLIGHT, LEVEL_COLOURS
from recallscope_workbench.notebook import drift_cards
from recallscope_workbench.notebook.any_record import list_card, record_card
from recallscope_workbench.notebook.cards import Card, Section
from recallscope_workbench.sample import has_sample
from recallscope_workbench.wording import check_results, problem_lines, prune_warnings, why_not_rows


def register(shell: Any) -> None:
    """Register the cards with an IPython shell, so that the core needs no display code."""
    formatters = shell.display_formatter.formatters
    public = (getattr(recallscope, name) for name in vars(recallscope)["__all__"])
    records = [one for one in public if isinstance(one, type) and is_dataclass(one)]
    cards = dict.fromkeys([*records, Settings], record_card) | CARDS

    def listed(values: Sequence[object]) -> str | None:
        is_ours = values and all(type(one) in cards for one in values)
        return list_card(values).html() if is_ours else None

    for sequence in (list, tuple):
        formatters["text/html"].for_type(sequence, listed)
    for kind, card in cards.items():
        formatters["text/html"].for_type(kind, lambda value, card=card: card(value).html())
        formatters["text/plain"].for_type(
            kind, lambda value, printer, cycle, card=card: printer.text(card(value).text())
        )


def _memory(memory: Memory) -> Card:
    try:
        snapshot = snapshot_of(memory)
    except StoreError as error:
        return Card(str(error))
    settings = snapshot.settings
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
        ("Preset", settings.preset),
        ("Persona", settings.persona),
    ]
    headline = "Memory: the scripted sample" if has_sample(memory) else "Memory"
    return Card(headline, memory.path, [Section("", rows)])


def _item(item: Item) -> Card:
    if isinstance(item, Pair):
        rows, maker = [("User", item.input), ("Assistant", item.reply)], [item.origin, item.model]
    else:
        rows = [("Title", item.title), ("Text", item.text)]
        maker = [item.method, item.model, item.fallback, f"sources: {len(item.sources)}"]
    return Card(
        f"{item.kind.capitalize()} · {format_time(item.time)}",
        " · ".join(dict.fromkeys(filter(None, [*maker, item.id]))),
        [Section("", [row for row in rows if row[1]] or [("Text", "(erased)")])],
        LEVEL_COLOURS[item.kind],
    )


def _found(found: Found) -> Card:
    return Card(
        f"Recalled: {len(found.pairs)} of {found.search.searched:,} pairs.",
        f"seed {found.search.seed}",
        [
            Section("Pairs, best first", _dated(found.pairs)),
            Section("Summary", _dated([found.summary] if found.summary else [])),
            Section("Fallbacks", [(each.stage, each.reason) for each in found.search.fallbacks]),
        ],
        LEVEL_COLOURS["pair"],
    )


def _trace(trace: Trace) -> Card:
    search, prompt, settings = trace.search, trace.prompt, trace.settings
    drawn = [
        (each.id, f"score {each.score:.2f}, {percent(each.probability)} to be drawn first")
        for each in search.candidates
        if each.id in search.drawn
    ]
    return Card(
        f"Drawn: {len(search.drawn)} of {search.searched:,} pairs. "
        f"The prompt took {sum(prompt.tokens.values()):,} of {prompt.budget:,} tokens.",
        f"{format_time(trace.time)} · model {trace.model} · {settings.selection} at "
        f"T = {settings.temperature:g} · route {settings.route} · turn {trace.id}",
        [
            Section("", [("User", trace.input), ("Assistant", trace.reply)]),
            Section(
                "Expansion",
                [(f"{q.weight:.0%}", q.text) for q in search.queries if q.kind == "expansion"],
            ),
            Section("Fallbacks", [(each.stage, each.reason) for each in trace.fallbacks]),
            Section("Pruning", [("trash", trace.pruning_note)] if trace.pruned else []),
            Section("Left out", [(each.section, each.reason) for each in prompt.left_out]),
            Section("Tools", [(use.call.name, use.result) for use in trace.tool_uses]),
            Section("The draw", drawn, folded=True),
            Section("Tokens", [(k, f"{v:,}") for k, v in prompt.tokens.items()], folded=True),
            Section(
                "The exact prompt, with the recalled text",
                [(message.role, message.content) for message in prompt.messages],
                folded=True,
            ),
        ],
    )


def _verdict(why: WhyNot) -> Card:
    rows = [("Question", why.question), *why_not_rows(why, _line)]
    if why.mend:
        rows.append(("Mend", f"{why.mend.sentence} Call memory.mend with this answer."))
    if why.remedy:
        rows.append(("Remedy", why.remedy.sentence))
    colour = GOOD if why.verdict in ("recalled", "in_history") else HIGHLIGHT
    return Card(why.sentence, f"verdict: {why.verdict}", [Section("", rows)], colour)


def _mended(mended: Mended) -> Card:
    return replace(_verdict(mended.after), headline=mended.sentence)


def _replay(replay: Replay) -> Card:
    changes = ", ".join(f"{name} = {value}" for name, value in replay.changes.items())
    rows = [("Prompt", replay.diff)] if replay.diff else []
    return Card(replay.sentence, changes, [Section("", [*_notes(replay.notes), *rows])])


def _evaluation(evaluation: Evaluation) -> Card:
    rows = [(percent(chance), question) for chance, question in check_results(evaluation)]
    return Card(evaluation.sentence, evaluation.advice, [Section("Checks", rows)])


def _prune(plan: PrunePlan) -> Card:
    rows = [(format_time(c.pair.time), f"{c.pair.text}\n({c.reason})") for c in plan.candidates]
    return Card(
        f"To prune: {len(plan.candidates):,} of {plan.pairs:,} pairs.",
        f"Policy: {plan.policy}. Nothing changes until memory.prune(plan).",
        [Section("", prune_warnings(plan)), Section("Candidates", rows, folded=True)],
    )


def _diagnosis(found: Diagnosis) -> Card:
    rows = [(one.kind.replace("_", " "), "\n".join(problem_lines(one))) for one in found.problems]
    tried = [
        (one.pair, "\n".join([counted(one.entries, "profile entry"), *one.sent]))
        for one in found.tried
    ]
    sections = [
        Section("", [*rows, *_notes(found.notes)]),
        Section("What recall would have sent for imported inputs, by id", tried, folded=True),
    ]
    return Card(found.sentence, "", sections, HIGHLIGHT if found.problems else GOOD)


def _entry(entry: ProfileEntry) -> Card:
    about = f"{entry.kind} · {entry.state} · {format_time(entry.time)} · {entry.id}"
    rows = [
        ("You said", entry.quote),
        ("Source", entry.source),
        ("Sent in", counted(entry.sent, "turn")),
    ]
    return Card(entry.text, about, [Section("", rows)])


def _line(item: Item) -> str:
    return f"{_when(item)}\n{item.text}"


def _when(item: Item) -> str:
    made = item.model if isinstance(item, Pair) else item.method
    return format_time(item.time) + (f" ({made})" if made in ("scripted", "extractive") else "")


def _dated(items: Iterable[Item]) -> list[tuple[str, str]]:
    titles = ((item, item.title if isinstance(item, Summary) else "") for item in items)
    return [(_when(item), f"{title}\n{item.text}".lstrip("\n")) for item, title in titles]


def _notes(notes: Iterable[str]) -> list[tuple[str, str]]:
    return [("Note", note) for note in notes]


CARDS: dict[type, Callable[[Any], Card]] = {
    Memory: _memory,
    Pair: _item,
    Summary: _item,
    Found: _found,
    Trace: _trace,
    Turn: lambda turn: _trace(turn.trace),
    WhyNot: _verdict,
    Mended: _mended,
    Replay: _replay,
    Evaluation: _evaluation,
    **drift_cards.CARDS,
    PrunePlan: _prune,
    ProfileEntry: _entry,
    Diagnosis: _diagnosis,
}
