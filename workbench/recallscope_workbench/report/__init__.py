"""The drift audit as one HTML file, with no script and nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from recallscope import Curve, Tone
from recallscope.audit.drift.findings import Audit
from recallscope.audit.drift.history import History, own_text
from recallscope.audit.drift.lineage import lineage
from recallscope.audit.drift.tone.traits import LENGTH
from recallscope.audit.drift.wording import title
from recallscope.records.memory import format_time
from recallscope.text.phrases import highlight
from recallscope_workbench.figures.drift import thinned


def drift_report(audit: Audit, history: History, tone: Tone | None = None) -> str:
    """The page. The template escapes every value, so stored text stays text."""
    loader = PackageLoader(__name__, ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template("drift.html").render(
        audit=audit,
        history=history,
        tone=tone,
        paths=[lineage(history, finding) for finding in audit.findings],
        curve_shape=_curve_shape,
        peak=_peak,
        title=title,
        format_time=format_time,
        highlight=highlight,
        own_text=own_text,
        thinned=thinned,
    )


def _peak(curve: Curve) -> str:
    top = max(curve.smooth, default=0)
    return f"{top:,.0f} words" if curve.trait == LENGTH else f"strength {top:.1f}"


def _curve_shape(curve: Curve, pairs: int) -> tuple[str, float, float]:
    """A curve's points in a box of 100 by 40, and the top and the height of its band."""
    top = 1.08 * max(1.1, *curve.smooth, curve.band[1])
    points = zip(curve.places, curve.smooth, strict=True)
    line = " ".join(f"{100 * (x + 1) / pairs:.1f},{40 - 40 * y / top:.1f}" for x, y in points)
    low, high = (40 * edge / top for edge in curve.band)
    return line, round(40 - high, 1), round(high - low, 1)
