"""What the Drift page works from, and the parts that its sections share."""

import html
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar
from zlib import crc32

import plotly.graph_objects as go
import streamlit as st

from recallscope import Embedder, Tone
from recallscope.audit.drift.audit import audit
from recallscope.audit.drift.findings import Audit, Finding
from recallscope.audit.drift.history import History, history_of, own_text
from recallscope.audit.drift.lineage import Lineage, lineage
from recallscope.audit.drift.presence import Presence, presence
from recallscope.audit.drift.tone.curves import tone
from recallscope.audit.drift.tone.stored import reader_of
from recallscope.audit.drift.wording import title
from recallscope.curation.repair import revertible
from recallscope.errors import EmbedderError
from recallscope.records.memory import Pair, Summary, format_time
from recallscope.records.progress import OnProgress
from recallscope.text.phrases import highlight
from recallscope.view import Snapshot, StoreView
from recallscope_workbench.figures.tone import tone_chart
from recallscope_workbench.ui import detail, jobs, links, page, session, synced, text

T = TypeVar("T")
_JOB = "drift.audit"
_LONGEST_SHOWN = 20_000
_MARK = '<mark style="background:rgba(230,159,0,.4);color:inherit;border-radius:3px">'


@dataclass(frozen=True)
class Study:
    """All that takes longer with a larger store, worked out once in the background."""

    history: History
    audit: Audit
    tone: Tone | None  # None if the embedder failed, which the audit's notes say
    tone_chart: go.Figure | None
    presence: Presence
    rewritten: list[Summary]


def current_study() -> Study | None:
    """The study of the store as it stands; None while it is under way, or if it failed."""
    snapshot = session.snapshot()
    study = partial(_study, snapshot, StoreView(session.memory()).embedder)
    return jobs.result(
        _JOB, study, label="Auditing", version=snapshot.position, again="Audit again"
    )


def computed(study: Study, name: str, work: Callable[[OnProgress], T]) -> T | None:
    """Run `work` in the background, once for each study; None until it has ended."""
    return jobs.result(f"drift.{name}.{study.history.snapshot.position}", work, label="Reading")


def lineage_of(study: Study, finding: Finding) -> Lineage | None:
    """A finding's lineage; None while it is being read."""
    return computed(study, key_of(finding), lambda _: lineage(study.history, finding))


def chosen_finding(study: Study) -> Finding | None:
    """Draw the choice of a finding, which the address keeps, and return it."""
    if not (by_key := {key_of(finding): finding for finding in study.audit.findings}):
        return None
    key, keys = links.get("finding") or "", list(by_key)
    if key and key not in by_key:
        st.success("The finding that you were on is gone from the audit. Those below are others.")
    key = key if key in by_key else keys[0]
    st.selectbox(
        "Finding",
        keys,
        keys.index(key),
        lambda one: title(by_key[one]),
        help="The one that Trace, Experiments and Undo work on.",
        **synced.control("drift.finding", key, lambda new: links.choose(finding=new)),
    )
    st.caption(text.escape(f"{by_key[key].sentence} {by_key[key].certainty}"))
    return by_key[key]


def key_of(finding: Finding) -> str:
    """Names a finding from one audit to the next, without giving away its words."""
    about = (finding.kind, finding.level, finding.phrase, finding.measure, finding.instruction)
    return digest(f"{about} {finding.onset_item}")


def digest(words: str) -> str:
    """A short name for a text."""
    return f"{crc32(words.encode(errors='replace')):08x}"


def show_marked(body: str, words: Iterable[str]) -> None:
    """Show text exactly, with the words highlighted."""
    pieces = highlight(_clipped(body, _LONGEST_SHOWN), words)
    escaped = ((html.escape(piece), is_hit) for piece, is_hit in pieces)
    show_html("".join(f"{_MARK}{piece}</mark>" if is_hit else piece for piece, is_hit in escaped))


def show_html(escaped: str) -> None:
    """Lay out markup whose text is escaped already. A long one scrolls."""
    classes = "rs-plain rs-long" if len(escaped) > 1000 else "rs-plain"
    st.html(f'<div class="{classes}" dir="auto">{escaped}</div>')


def show_memory(history: History, item_id: str, words: Iterable[str], *, key: str) -> None:
    """A reply or a summary in a box, with the words highlighted."""
    item = history.get(item_id)
    label = f"{history.name(item_id).capitalize()} · {format_time(item.time)}"
    with st.container(border=True):
        detail.button(item, key=key, label=label)
        if isinstance(item, Pair) and item.input:
            text.plain(_clipped(item.input, 300), muted=True)
        show_marked(own_text(item), words)


def explorable(
    figure: go.Figure, history: History, words: Callable[[str, int], Iterable[str]], *, key: str
) -> None:
    """A chart with the text of the clicked point below it; `words` takes its id and row."""
    event = page.chart(figure, key=key, on_select="rerun", selection_mode="points")
    for point in event.selection.points[:1]:
        item_id, row = point["customdata"]
        if item_id in history.places:
            show_memory(history, item_id, words(item_id, row), key=key)


def _clipped(body: str, limit: int) -> str:
    return body if len(body) <= limit else f"{body[:limit]}…"


def _study(snapshot: Snapshot, embedder: Embedder, progress: OnProgress) -> Study:
    found, history = audit(snapshot, embedder, progress), history_of(snapshot)
    curves = None
    with suppress(EmbedderError):
        curves = tone(history, reader_of(history, embedder), progress)
    chart = tone_chart(curves, found.findings) if curves and curves.curves else None
    return Study(history, found, curves, chart, presence(found, history), revertible(snapshot))
