"""The keys and passwords that a store holds, listed so that they can be forgotten."""

from dataclasses import dataclass, field

from recallscope.store.secrets import secret_rows
from recallscope.store.snapshot import Snapshot
from recallscope.text.secrets import find_secrets


@dataclass(frozen=True, kw_only=True)
class Secret:
    """One secret, and the ids of the pairs that hold it in any version. `forget` takes `text`."""

    kind: str
    text: str = field(repr=False)
    pairs: tuple[str, ...]

    @property
    def hint(self) -> str:
        """Enough of its start for the user to recognise it."""
        return f"{self.text[: min(len(self.text) // 4, 10)]}…"


def list_secrets(snapshot: Snapshot) -> list[Secret]:
    """In the order that they were first said."""
    pairs, known = snapshot.pairs, snapshot.passwords
    found: dict[str, tuple[str, dict[str, None]]] = {}
    for pair in pairs.take(secret_rows(pairs, known)):
        text = pair.text
        for start, end, kind in find_secrets(text, known=known):
            found.setdefault(text[start:end], (kind, {}))[1][pair.id] = None
    return [Secret(kind=kind, text=text, pairs=tuple(ids)) for text, (kind, ids) in found.items()]
