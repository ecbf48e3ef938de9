"""The draw, live: the slider redraws from the search alone, with no model, embedder or write."""

from dataclasses import dataclass
from secrets import randbits
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from recallscope.audit.chances import (
    DRAWS,
    Chances,
    Mentions,
    Redrawn,
    chances,
    mentions_of,
    percent,
    pool_of,
    redraw,
)
from recallscope.audit.replayer import Outcome
from recallscope.recall.select import Pool
from recallscope.records.memory import format_time
from recallscope.records.recall import Candidate, Search
from recallscope.records.sides import said
from recallscope.settings import Settings
from recallscope.settings.parts import label_of
from recallscope.view import Snapshot
from recallscope_workbench.figures.recall import MovingFigure, candidates_figure, shown_places
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.panels import recall_apply
from recallscope_workbench.panels.temperature_slider import slider, what_is_sent
from recallscope_workbench.ui import detail, page, text

_METHODS = ("softmax", "blend")
_RESETS = "draw.resets"  # in each control's key, so that counting it up makes new ones
_FATES = {"drawn": "drawn", "not_drawn": "not drawn", "near_duplicate": "near-duplicate, skipped"}
_GROUNDS = {
    "date": "for its date",
    "same_sort": "as a list item",
    "loose": "as a loose match",
    "timeline": "on the timeline",
}
_RATING = "The judge's rating of its relevance: about -11 if unrelated, and 10 for a plain answer."
_ODDS: dict[str, Any] = {
    "min_value": 0.0,
    "max_value": 1.0,
    "format": "percent",
    "width": 130,
    "color": "#3D8BD4",
}


@dataclass(frozen=True, kw_only=True)
class _Board:
    """All that stays the same while the slider moves."""

    key: str
    outcome: Outcome
    settings: Settings  # the outcome's, with the chosen method and N
    saved: Settings
    pool: Pool
    mentions: Mentions | None
    figure: MovingFigure
    charted: list[int]  # places in the pool
    places: list[int | None]  # for each row of the table, its place in the pool
    words: dict[str, list[Any]]
    numbers: dict[str, list[Any]]
    config: dict[str, Any]


def draw(
    outcome: Outcome, snapshot: Snapshot, *, saved: Settings, bar: DeltaGenerator, key: str
) -> None:
    """The answer, the slider, the chart and the table; other controls go into `bar`."""
    search, key = outcome.search, f"draw.{key}.{st.session_state.get(_RESETS, 0)}"
    pool = pool_of(search, outcome.settings)
    if not pool.ids:
        page.answer(_nothing(search))
        return
    if search.declined and search.is_closed:
        page.answer(f"Nothing was recalled. {search.declined.reason}")
        st.caption(
            "To recall for every input, turn off “Recall only when needed” in Settings, or try "
            "that in Replay."
        )
        return
    mentions = mentions_of(search, outcome.prompt)
    with bar:
        settings = _method(outcome.settings, key)
    places = {item_id: place for place, item_id in enumerate(pool.ids)}
    words, numbers = _columns(outcome, snapshot)
    board = _Board(
        key=key,
        outcome=outcome,
        settings=settings,
        saved=saved,
        pool=pool,
        mentions=mentions,
        figure=MovingFigure(candidates_figure(search, settings, snapshot, mentions)),
        charted=shown_places(pool, search, settings),
        places=[places.get(candidate.id) for candidate in search.candidates],
        words=words,
        numbers=numbers,
        config=_config(numbers),
    )
    _live(board)


@st.fragment
def _live(board: _Board) -> None:
    headline = st.container(gap=None)
    temperature, seed = _controls(board)
    settings = board.settings.model_copy(update={"temperature": temperature})
    search = board.outcome.search
    odds = chances(board.pool, settings, board.mentions)
    as_it_was = settings == board.outcome.settings and seed == search.seed
    if as_it_was:
        places = {id: place for place, id in enumerate(board.pool.ids)}
        sent = [places[id] for id in board.outcome.prompt.sent if id in places]
        drawn = Redrawn([places[id] for id in search.drawn], sent)
    else:
        drawn = redraw(board.pool, settings, seed, board.mentions)
    fates = dict.fromkeys(drawn.sent, "in brief")
    fates |= {at: "drawn" if at in drawn.sent else "drawn, not sent" for at in drawn.drawn}
    with headline:
        page.answer(_sentence(board, odds, drawn, as_it_was))
        st.caption(_spread(odds, settings, seed))
    board.figure.move(board.charted, odds, drawn, settings)
    page.chart(board.figure, key="draw.chart")
    detail.table(
        [candidate.id for candidate in search.candidates],
        {
            **board.words,
            "This draw": ["" if place is None else fates.get(place, "") for place in board.places],
            "Sent": [0.0 if place is None else odds.sent[place] for place in board.places],
            **board.numbers,
        },
        key="draw.table",
        column_config=board.config,
        column_order=[c for c in board.config if c != "This draw" or not as_it_was],
        height=min(len(board.places), 8) * 33 + 36,
    )


def _method(own: Settings, key: str) -> Settings:
    """The controls that the curves depend on. They stand outside the fragment, to keep it quick."""
    st.space("stretch")
    selection = st.selectbox(
        "Selection",
        _METHODS,
        _METHODS.index(own.selection),
        key=f"{key}.selection",
        help="Sample by score, or match random blends of the queries.",
        width=112,
    )
    most = min(max(own.pool_size, own.n), 50)
    n = st.number_input("N", 0, most, own.n, key=f"{key}.n", help="Pairs to draw.", width=70)
    if st.button("Reset", help="Back to the draw as it was."):
        st.session_state[_RESETS] = st.session_state.get(_RESETS, 0) + 1
        st.rerun()
    return own.changed(selection=selection, n=n)


def _controls(board: _Board) -> tuple[float, int]:
    key, own = board.key, board.outcome.settings
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        temperature = slider(own, key=f"{key}.temperature")
    if row.button("Redraw", icon=":material/casino:", help="Draw again, with another seed."):
        st.session_state[f"{key}.seed"] = randbits(32)
    shown = board.settings
    values = {"temperature": temperature, "selection": shown.selection, "n": shown.n}
    changes = recall_apply.moved(values, own, key="draw", controls=key)
    with row:
        offer = recall_apply.buttons(changes, board.saved, key="draw", fields=values)
    note = st.empty()  # always there, so that the chart keeps its place among the elements
    if offer:
        note.caption(offer)
    return temperature, st.session_state.get(f"{key}.seed", board.outcome.search.seed)


def _sentence(board: _Board, odds: Chances, draw: Redrawn, as_it_was: bool) -> str:
    search = board.outcome.search
    what = what_is_sent(board.pool, draw, board.outcome.prompt.sent, is_redrawn=not as_it_was)
    if as_it_was and search.declined:
        return f"Nothing was recalled. {search.declined.reason} A warmer draw sends associations."
    best = f"The best match's chance {'was' if as_it_was else 'is'} {percent(odds.sent[0])}."
    return f"Of {text.counted(search.searched, 'pair')}, {what}. {best}"


def _spread(odds: Chances, settings: Settings, seed: int) -> str:
    is_exact = settings.selection == "softmax" and odds.sent == odds.among
    method = "exact" if is_exact else f"counted in {DRAWS:,} draws"
    return (
        f"What two draws send differs by **{odds.variety:.0%}** · entropy of the first draw "
        f"**{odds.entropy:.2f} bits** · effective number of candidates **{odds.effective:.1f}** · "
        f"chances are {method} · seed {seed}"
    )


def _nothing(search: Search) -> str:
    if not search.queries:
        return "Nothing was drawn: the search failed."
    if search.searched and not search.candidates:
        return "The scores of this turn came from text that has been forgotten, and went with it."
    if search.excluded:
        return "Nothing was drawn: every pair on the route was already in the prompt."
    return "Nothing was drawn: there was no pair to search."


def _columns(
    outcome: Outcome, snapshot: Snapshot
) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
    candidates = outcome.search.candidates
    items = [snapshot.get(candidate.id) for candidate in candidates]
    ranks = iter(range(1, len(candidates) + 1))
    words: dict[str, list[Any]] = {
        "#": ["" if one.fate == "near_duplicate" else str(next(ranks)) for one in candidates],
        "Pair": [shorten(said(item), 160) or "(erased)" for item in items],
        "Fate": [_fate(one, outcome) for one in candidates],
        "Said": [format_time(item.time) for item in items],
    }
    numbers: dict[str, list[Any]] = {"Score": [one.score for one in candidates]}
    if outcome.search.rater:
        numbers = {"Rating": [one.rating and one.rating.relevance for one in candidates], **numbers}
    for name in candidates[0].parts:
        if any(values := [one.parts[name] for one in candidates]):
            numbers[label_of(name)] = values
    return words, numbers


def _fate(candidate: Candidate, outcome: Outcome) -> str:
    prompt, rating = outcome.prompt, candidate.rating
    if candidate.id in prompt.cut:
        return "drawn, but cut"
    if candidate.fate == "near_duplicate" or not prompt.spending:
        return _FATES[candidate.fate]
    if candidate.id in prompt.sent:
        how = "drawn" if candidate.id in prompt.recalled else "in brief"
        updates = {
            id for one in outcome.search.candidates if one.rating for id in one.rating.updates
        }
        why = (
            "as an update"
            if candidate.id in updates
            else _GROUNDS.get(rating.ground if rating else "")
        )
        why = "as an association" if candidate.association else why
        return f"{how}, {why}" if why else how
    if candidate.association:
        return "an association"
    if candidate.relevant:
        return "over the budget"
    unsent = "not rated" if outcome.search.rater and not rating else "not relevant"
    return f"drawn, but {unsent}" if candidate.fate == "drawn" else unsent


def _config(numbers: dict[str, list[Any]]) -> dict[str, Any]:
    column = st.column_config
    return {
        "#": column.TextColumn(width=36, pinned=True),
        "Pair": column.TextColumn(width=300, help="Click a row to read it."),
        "Fate": column.TextColumn(help="What became of it, as it was."),
        "This draw": column.TextColumn(help="With the controls as they are now."),
        "Sent": column.ProgressColumn("Chance of being sent", **_ODDS),
        **{name: column.NumberColumn(format="%.3f") for name in numbers},
        **(
            {"Rating": column.NumberColumn(format="%.1f", help=_RATING)}
            if "Rating" in numbers
            else {}
        ),
        "Said": column.TextColumn(),
    }
