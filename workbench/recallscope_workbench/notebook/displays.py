"""Makes each of Recallscope's objects show as its card, as the last line of a cell."""

from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import Any

import recallscope
from recallscope_workbench.cards import card_of, list_card
from recallscope_workbench.cli.common import plain


def register(shell: Any) -> None:
    """Register the cards with an IPython shell, so that the core needs no display code."""
    formatters = shell.display_formatter.formatters
    public = (getattr(recallscope, name) for name in vars(recallscope)["__all__"])
    records = [one for one in public if isinstance(one, type) and is_dataclass(one)]
    kinds = {*records, recallscope.Settings, recallscope.Memory}

    def listed(values: Sequence[object]) -> str | None:
        is_ours = values and all(type(one) in kinds for one in values)
        return list_card(values).html() if is_ours else None

    for sequence in (list, tuple):
        formatters["text/html"].for_type(sequence, listed)
    for kind in kinds:
        formatters["text/html"].for_type(kind, lambda value: card_of(value).html())
        formatters["text/plain"].for_type(
            kind, lambda value, printer, cycle: printer.text(plain(card_of(value).brief()))
        )
