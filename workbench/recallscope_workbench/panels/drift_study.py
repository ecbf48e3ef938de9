"""What the Drift page works from, and the parts that its sections share."""

import html
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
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
from recallscope.curation.repair import revertible
from recallscope.errors import EmbedderError
from recallscope.records.memory import Pair, State, Summary, format_time
from recallscope.records.progress import OnProgress
from recallscope.text.phrases import highlight
from recallscope.view import Snapshot, StoreView
from recallscope_workbench.figures.drift import timeline
from recallscope_workbench.figures.tone import tone_chart
from recallscope_workbench.ui import detail, jobs, page, session, text

_JOB = "drift.audit"
_LONGEST_SHOWN = 20_000
MARK = '<mark style="background:rgba(230,159,0,.4);color:inherit;border-radius:3px">'


@dataclass(frozen=True, kw_only=True)
class Study:
    """All that takes longer with a larger store, worked out once in the background."""

    history: History
    audit: Audit
    tone: Tone | None  # None if the embedder failed, which the audit's notes say
    tone_chart: go.Figure | None
    timeline: go.Figure
    presence: Presence
    personas: list[str]  # the present one first
    quarantined: list[Summary]
    rewritten: list[Summary]


def current_study() -> Study | None:
    """The study of the store as it stands; None while it is under way, or if it failed."""
    snapshot, job = session.snapshot(), jobs.get(_JOB)
    if job is None or (job.succeeded and job.result.history.snapshot.position != snapshot.position):
        embedder = StoreView(session.memory()).embedder
        jobs.start(_JOB, lambda progress: _study(snapshot, embedder, progress), label="Auditing")
    if done := jobs.show(_JOB):
        study: Study = done.result
        return study
    if (job := jobs.get(_JOB)) and not job.running:
        st.button("Audit again", on_click=jobs.clear, args=(_JOB,), help="Start the audit anew.")
    return None


def lineage_of(study: Study, finding: Finding) -> Lineage | None:
    """A finding's lineage; None while it is being read."""
    name = f"drift.lineage.{study.history.snapshot.position}.{key_of(finding)}"
    if jobs.get(name) is None:
        jobs.start(name, lambda progress: lineage(study.history, finding), label="Tracing")
    done = jobs.show(name, stop="")
    return done.result if done else None


def key_of(finding: Finding) -> str:
    """Names a finding from one audit to the next, without giving away its words."""
    return digest(
        f"{finding.kind} {finding.level} {finding.phrase} {finding.measure} {finding.onset_item}"
    )


def digest(words: str) -> str:
    """A short name for a text."""
    return f"{crc32(words.encode(errors='replace')):08x}"


def show_marked(body: str, words: Iterable[str]) -> None:
    """Show text exactly, with the words highlighted."""
    pieces = highlight(body[:_LONGEST_SHOWN] + "…" * (len(body) > _LONGEST_SHOWN), words)
    show_html(
        "".join(f"{MARK}{html.escape(p)}</mark>" if hit else html.escape(p) for p, hit in pieces)
    )


def show_html(escaped: str) -> None:
    """Lay out markup whose text is escaped already."""
    st.html(f'<div class="rs-plain{" rs-long" * (len(escaped) > 2000)}" dir="auto">{escaped}</div>')


def show_memory(history: History, item_id: str, words: Iterable[str], *, key: str) -> None:
    """A reply or a summary in a box, with the words highlighted."""
    item = history.get(item_id)
    origin = item.model if isinstance(item, Pair) else item.method
    label = " · ".join(
        filter(None, [history.name(item_id).capitalize(), format_time(item.time), origin])
    )
    with st.container(border=True):
        detail.button(item, key=key, label=label)
        if isinstance(item, Pair) and item.input:
            text.plain(item.input[:300] + "…" * (len(item.input) > 300), muted=True)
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


def _study(snapshot: Snapshot, embedder: Embedder, progress: OnProgress) -> Study:
    found, history = audit(snapshot, embedder, progress), history_of(snapshot)
    curves = None
    with suppress(EmbedderError):
        curves = tone(history, reader_of(history, embedder), progress)
    past = [one.persona for one in history.summaries] + [turn.persona for turn in snapshot.turns]
    return Study(
        history=history,
        audit=found,
        tone=curves,
        tone_chart=tone_chart(curves, found.findings) if curves and curves.curves else None,
        timeline=timeline(found, history),
        presence=presence(found, history),
        personas=[p for p in dict.fromkeys([snapshot.settings.persona, *past[::-1]]) if p.strip()],
        quarantined=[
            *snapshot.summaries.items(State.QUARANTINED),
            *snapshot.megasummaries.items(State.QUARANTINED),
        ],
        rewritten=revertible(snapshot),
    )
