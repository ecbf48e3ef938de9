"""Read-only recall."""

from secrets import randbits
from typing import Any

from recallscope.api.base import Base
from recallscope.errors import InputError
from recallscope.recall.search import search
from recallscope.records.memory import MAX_MESSAGE_CHARACTERS
from recallscope.records.recall import Found


class RecallMethods(Base):
    """Read-only recall."""

    def recall(
        self,
        text: str,
        *,
        n: int | None = None,
        temperature: float | None = None,
        seed: int | None = None,
        **changes: Any,
    ) -> Found:
        """The pairs, best first, and the summary that `text` brings to mind.

        Nothing is written or counted, and no chat model is asked, so there is no expansion.
        `changes` are settings for this call alone, such as `route="summaries"`. The same `seed`
        gives the same draw.
        """
        _check(text, seed)
        runtime = self._runtime
        snapshot = runtime.store.snapshot()
        named = {"n": n, "temperature": temperature}
        changes |= {name: value for name, value in named.items() if value is not None}
        found = search(
            snapshot,
            runtime.embedder,
            snapshot.settings.changed(**changes),
            text=text,
            now=runtime.clock(),
            seed=randbits(32) if seed is None else seed,
        )
        pairs, summaries = snapshot.pairs, snapshot.summaries
        rows = [pairs.row(one.id) for one in found.candidates if one.fate == "drawn"]
        row = summaries.row(found.summary or "")
        summary = None if row is None else summaries[row]
        return Found(pairs=pairs.take(rows), summary=summary, search=found)


def _check(text: object, seed: object) -> None:
    if not isinstance(text, str) or not text.strip():
        raise InputError("Give some text to recall by.")
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(f"The text is longer than {MAX_MESSAGE_CHARACTERS:,} characters.")
    if seed is not None and (not isinstance(seed, int) or not 0 <= seed < 2**63):
        raise InputError(f"seed must be a whole number from 0 to 2**63 - 1, not {seed!r:.40}.")
