"""The ways to colour the map."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal, get_args

import numpy as np

from recallscope.curation.prune_plan import nearness_to_pruning
from recallscope.records.memory import KINDS, Conversation, Item
from recallscope.view import Snapshot
from recallscope_workbench.figures.theme import (
    LEVEL_COLOURS,
    MUTED,
    PALETTE,
    escape,
)
from recallscope_workbench.layout.atlas import Map

Colouring = Literal["level", "time", "retrievals", "conversation", "persona", "pruning"]
COLOURINGS: tuple[Colouring, ...] = get_args(Colouring)
# A legend name, the rows of the map that it covers, and their marker's colouring.
Group = tuple[str, list[int], dict[str, Any]]


def groups_of(
    snapshot: Snapshot, drawn: Map, colour: Colouring
) -> tuple[list[Group], dict[str, Any]]:
    """The groups of points, and the colour bar's labels if the colour is a scale."""
    items = drawn.sample.items
    if colour == "conversation":
        return _by_conversation(snapshot, items), {}
    if colour == "persona":
        return _by_persona(snapshot, items), {}
    levels = {kind: [row for row, item in enumerate(items) if item.kind == kind] for kind in KINDS}
    if colour == "level":
        return [(k.capitalize(), levels[k], {"color": LEVEL_COLOURS[k]}) for k in KINDS], {}
    if colour == "time":
        values = np.array([item.time.toordinal() if item.time else 0 for item in items])
        absent, scale = "Date unknown", _date_scale(values[values > 0])
    elif colour == "pruning":
        nearness = snapshot.cached("nearness to pruning", lambda: nearness_to_pruning(snapshot))
        values = np.array([nearness.get(item.id, 0) for item in items])
        ticks = {"tickvals": [0.05, 1], "ticktext": ["Last to go", "First to go"]}
        absent, scale = "Cannot be pruned", {"title": "Pruning", **ticks}
    else:
        values = np.array([snapshot.retrievals[item.id] for item in items])
        absent, scale = "Never recalled", {"title": "Retrievals"}
    groups: list[Group] = [(absent, np.flatnonzero(values == 0).tolist(), {"color": MUTED})]
    for kind, rows in levels.items():
        known = [row for row in rows if values[row]]
        groups.append(
            (kind.capitalize(), known, {"color": values[known], "coloraxis": "coloraxis"})
        )
    return groups, scale


def _date_scale(days: Any) -> dict[str, Any]:
    ticks = sorted(set(np.linspace(days.min(), days.max(), 5).astype(int))) if len(days) else []
    dates = [date.fromordinal(tick) for tick in ticks]
    return {"title": "Date", "tickvals": ticks, "ticktext": [f"{d.day} {d:%b %Y}" for d in dates]}


def _by_conversation(snapshot: Snapshot, items: Sequence[Item]) -> list[Group]:
    """A colour for each of the largest conversations, as far as the palette goes."""
    sizes = Counter(item.conversation for item in items if item.conversation)
    largest = {conversation for conversation, _ in sizes.most_common(len(PALETTE))}
    rows: dict[str, list[int]] = {name: [] for name in sizes if name in largest}
    rest = [row for row, item in enumerate(items) if item.conversation not in largest]
    for row, item in enumerate(items):
        if item.conversation in largest:
            rows[item.conversation].append(row)
    groups: list[Group] = []
    for (conversation, members), colour in zip(rows.items(), PALETTE, strict=False):
        note = snapshot.note(Conversation, conversation)
        title = escape(note.title if note else conversation, limit=24)
        groups.append((title or "Untitled", members, {"color": colour}))
    return [("Others", rest, {"color": MUTED}), *groups]


def _by_persona(snapshot: Snapshot, items: Sequence[Item]) -> list[Group]:
    """The system prompt that was in force, for the latest few."""
    of_turns = {turn.id: turn.persona for turn in snapshot.turns}
    personas = [of_turns.get(item.id) or getattr(item, "persona", "") for item in items]
    latest = [one for one in dict.fromkeys(personas) if one][-len(PALETTE) :]
    groups: list[Group] = [
        (
            escape(persona, limit=40),
            [at for at, one in enumerate(personas) if one == persona],
            {"color": colour},
        )
        for persona, colour in zip(latest, PALETTE, strict=False)
    ]
    rest = [at for at, one in enumerate(personas) if one not in latest]
    return [("None on record", rest, {"color": MUTED}), *groups]
