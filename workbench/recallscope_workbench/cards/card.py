"""A headline over labelled rows, as plain text or as HTML with all stored text escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import indent

from recallscope_workbench.figures.theme import GRID, MUTED
from recallscope_workbench.wording import shorten

Row = tuple[str, str]  # a label and its text

_MOST_ROWS = 25
_MOST_CHARACTERS = 4000
_CELL = "text-align:left;vertical-align:top;padding:2px 14px 2px 0;white-space:pre-wrap"


@dataclass(frozen=True)
class Section:
    """Rows under a title. In a notebook, a `folded` one opens on a click and is never cut short."""

    title: str
    rows: Sequence[Row]
    folded: bool = False


@dataclass(frozen=True)
class Card:
    """A headline, a line of small print, and the sections that have any rows."""

    headline: str
    about: str = ""
    sections: Sequence[Section] = ()
    colour: str = MUTED

    def text(self) -> str:
        """All of it, for a terminal."""
        blocks = [[self.headline, self.about]]
        blocks += ([one.title, *map(_row_text, one.rows)] for one in self.sections if one.rows)
        return "\n\n".join("\n".join(filter(None, lines)) for lines in blocks)

    def brief(self) -> str:
        """A line for each unfolded row, for a notebook that is read without its HTML."""
        sections = [
            Section(one.title, [(label, shorten(value, 300)) for label, value in _shown(one)])
            for one in self.sections
            if not one.folded
        ]
        return Card(self.headline, self.about, sections).text()

    def html(self) -> str:
        """The classes keep MathJax from reading dollar signs."""
        sections = "".join(_section_html(section) for section in self.sections if section.rows)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid '
            f'{self.colour};padding:4px 12px;max-width:60em;overflow-wrap:anywhere">'
            f'<b>{escape(self.headline)}</b><div style="opacity:.7">{escape(self.about)}</div>'
            f"{sections}</div>"
        )


def notes(lines: Sequence[str]) -> list[Row]:
    """A row for each note."""
    return [("Note", line) for line in lines]


def _row_text(row: Row) -> str:
    first, _, rest = row[1].partition("\n")
    return f"  {row[0]}: {first}\n{indent(rest, '    ')}".rstrip()


def _shown(section: Section) -> list[Row]:
    if section.folded:
        return list(section.rows)
    rows = [
        (label, value if len(value) <= _MOST_CHARACTERS else f"{value[:_MOST_CHARACTERS]}…")
        for label, value in section.rows[:_MOST_ROWS]
    ]
    more = len(section.rows) - len(rows)
    return [*rows, ("…", f"and {more:,} more")] if more else rows


def _section_html(section: Section) -> str:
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
