"""Cells that a spreadsheet shows as text and never runs."""

import re

# Leading apostrophes are part of the pattern, so that guarding can be undone exactly.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|[\s\x00\ufeff]*[=+\-@＝＋－＠])")


def guard(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet could take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    """The text that `guard` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
