"""The drift audit as one HTML file, with no script and nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from recallscope import Curve, Tone
from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import Audit
from recallscope.audit.drift.history import History, own_text
from recallscope.audit.drift.lineage import exposure_sentence, lineage
from recallscope.audit.drift.presence import CELL_LABELS, presence
from recallscope.audit.drift.tone.traits import LENGTH
from recallscope.records.memory import format_time
from recallscope.text.phrases import highlight
from recallscope_workbench.figures.drift import CELL_COLOURS, COLOURS, thinned


def drift_report(audit: Audit, history: History, tone: Tone | None = None) -> str:
    """The page. The template escapes every value, so stored text stays text."""
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("drift.html").render(
        audit=audit,
        history=history,
        tone=tone,
        outline=_outline,
        peak=_peak,
        paths=[lineage(history, finding) for finding in audit.findings],
        heat=presence(audit, history),
        along=lambda place: f"{1 + 98 * place / max(len(history.pairs), 1):.2f}%",
        wording=wording,
        exposure_sentence=exposure_sentence,
        format_time=format_time,
        highlight=highlight,
        own_text=own_text,
        thinned=thinned,
        colours=COLOURS,
        cell_colours=CELL_COLOURS,
        cell_labels=CELL_LABELS,
    )


def _peak(curve: Curve) -> str:
    top = max(curve.smooth, default=0)
    return f"{top:,.0f} words" if curve.trait == LENGTH else f"strength {top:.1f}"


def _outline(curve: Curve, pairs: int) -> tuple[str, float, float]:
    """A curve's points in a box of 100 by 40, and the top and the height of its band."""
    top = 1.08 * max(1.1, *curve.smooth, curve.band[1])
    points = zip(curve.places, curve.smooth, strict=True)
    line = " ".join(f"{100 * (x + 1) / pairs:.1f},{40 - 40 * y / top:.1f}" for x, y in points)
    low, high = (40 * edge / top for edge in curve.band)
    return line, round(40 - high, 1), round(high - low, 1)
