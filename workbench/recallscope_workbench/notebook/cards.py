"""A small display that renders as HTML or as plain text, with all stored text escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from recallscope_workbench.cli.common import plain
from recallscope_workbench.figures.theme import GRID, MUTED
from recallscope_workbench.wording import shorten

_MOST_ROWS = 25
_MOST_CHARACTERS = 4000
_CELL = "text-align:left;vertical-align:top;padding:2px 14px 2px 0;white-space:pre-wrap"


@dataclass(frozen=True)
class Section:
    """Labelled lines under a title. A `folded` one opens on a click, and is never cut short."""

    title: str
    rows: Sequence[tuple[str, str]]
    folded: bool = False


@dataclass(frozen=True)
class Card:
    """A headline, a line of small print, and the sections that have any rows."""

    headline: str
    about: str = ""
    sections: Sequence[Section] = ()
    colour: str = MUTED

    def html(self) -> str:
        """The classes keep MathJax from reading dollar signs."""
        sections = "".join(_section(section) for section in self.sections if section.rows)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid '
            f'{self.colour};padding:4px 12px;max-width:60em;overflow-wrap:anywhere">'
            f'<b>{escape(self.headline)}</b><div style="opacity:.7">{escape(self.about)}</div>'
            f"{sections}</div>"
        )

    def text(self) -> str:
        """For a terminal, and for a notebook that is read without its HTML."""
        lines = [self.headline, self.about]
        for section in self.sections:
            if section.rows and not section.folded:
                lines.append(section.title)
                lines += [f"  {label}: {shorten(value, 300)}" for label, value in _shown(section)]
        return plain("\n".join(filter(None, lines)))


def _shown(section: Section) -> list[tuple[str, str]]:
    if section.folded:
        return list(section.rows)
    rows = [
        (label, value if len(value) <= _MOST_CHARACTERS else f"{value[:_MOST_CHARACTERS]}…")
        for label, value in section.rows[:_MOST_ROWS]
    ]
    more = len(section.rows) - len(rows)
    return [*rows, ("…", f"and {more:,} more")] if more else rows


def _section(section: Section) -> str:
    rows = "".join(
        f'<tr style="background:none;border-top:1px solid {GRID}">'
        f'<td style="{_CELL};white-space:nowrap;opacity:.7">{escape(label)}</td>'
        f'<td style="{_CELL};width:100%" dir="auto">{escape(value)}</td></tr>'
        for label, value in _shown(section)
    )
    table = f'<table style="margin:4px 0;table-layout:auto;font-size:inherit">{rows}</table>'
    if section.folded:
        return f"<details><summary>{escape(section.title)}</summary>{table}</details>"
    return f'<div style="margin-top:8px"><b>{escape(section.title)}</b></div>{table}'
