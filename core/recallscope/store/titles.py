"""Conversation titles. They show no secret, and one made from an input follows its edits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from textwrap import shorten

import numpy as np

from recallscope.records.memory import Conversation, Pair
from recallscope.store.level import Level
from recallscope.store.secrets import hold_secrets
from recallscope.text.passwords import Password
from recallscope.text.secrets import MASK, mask_secrets

_CHARACTERS = 60
_READ = 600  # characters of an input
_CUT_BY_AN_APP = 50  # a title of this length may be cut short without an ellipsis
_UNBROKEN_MASK = MASK.replace(" ", "\0")


def title_from(text: str, known: Sequence[Password] = ()) -> str:
    """A title made of a message's first words. It is masked first, since a cut key is not found."""
    start = " ".join(mask_secrets(text[:_READ], known=known).replace(MASK, _UNBROKEN_MASK).split())
    title = shorten(start, _CHARACTERS, placeholder="…")
    if len(title) <= 10 and title != start:
        title = start[: _CHARACTERS - 1] + "…"
    return title.replace("\0", " ")


class Titles:
    """Brings stored titles up to date with the pairs of one snapshot."""

    def __init__(self, pairs: Level[Pair], known: Sequence[Password]) -> None:
        self._known = known
        self._mask = pairs.index("masked titles", lambda: cache(mask_secrets))
        self._title_from = pairs.index("titles", lambda: cache(title_from))
        opens_with_secret = pairs.column(
            "opens with a secret",
            lambda items: hold_secrets([pair.input[:_READ] for pair in items]),
            np.bool_,
        )
        current = pairs.current[pairs.first]
        # By conversation, the inputs that would give another title now: as they were, and are.
        self._inputs: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for row in np.flatnonzero(opens_with_secret | (current != np.arange(pairs.size))):
            then, now = pairs[row], pairs[current[row]]
            if opens_with_secret[row] or then.input != now.input:
                self._inputs[then.conversation].append((then.input[:_READ], now.input[:_READ]))

    def current(self, note: Conversation) -> Conversation:
        """The conversation with the title that it has now."""
        title = self._mask(note.title, known=self._among(note.title))
        for then, now in self._inputs.get(note.id, ()):
            if title == self._title_from(then, self._among(then)) or _is_start(note.title, then):
                title = self._title_from(now, self._among(now))
                break
        return note if title == note.title else replace(note, title=title)

    def _among(self, text: str) -> tuple[Password, ...]:
        return tuple(one for one in self._known if one.text in text)


def _is_start(title: str, text: str) -> bool:
    """Whether a title is the whole text, or was cut from its start."""
    start, text = " ".join(title.rstrip("….").split()), " ".join(text.split())
    is_cut = title.endswith(("…", "...")) or len(title) >= _CUT_BY_AN_APP
    return title == text or bool(is_cut and start and text.startswith(start))
