"""The drift audit as one HTML file, with no script and nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from recallscope.audit.drift import wording
from recallscope.audit.drift.findings import Audit
from recallscope.audit.drift.history import History, own_text
from recallscope.audit.drift.lineage import exposure_sentence, lineage
from recallscope.audit.drift.presence import CELL_LABELS, presence
from recallscope.records.memory import format_time
from recallscope.text.phrases import highlight
from recallscope_workbench.figures.drift import CELL_COLOURS, COLOURS, thinned


def drift_report(audit: Audit, history: History) -> str:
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
