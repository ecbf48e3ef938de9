"""Read-only recall."""

from collections.abc import Sequence
from datetime import date
from secrets import randbits
from typing import Any

from recallscope.api.base import Base, id_list
from recallscope.recall.queries import check_request
from recallscope.recall.scope import out_of_scope
from recallscope.recall.search import search
from recallscope.records.recall import Found
from recallscope.tree.titles import titled


class RecallMethods(Base):
    """Read-only recall."""

    def recall(
        self,
        text: str,
        *,
        n: int | None = None,
        temperature: float | None = None,
        seed: int | None = None,
        conversations: str | Sequence[str] | None = None,
        since: date | None = None,
        until: date | None = None,
        **changes: Any,
    ) -> Found:
        """The pairs, best first, and the summary that `text` brings to mind.

        Nothing is written or counted, and no chat model is asked, so there is no expansion.
        `changes` are settings for this call alone, such as `route="summaries"`. The same `seed`
        gives the same draw. Unlike a turn, it draws its N pairs for any text, small talk included.

        `conversations` limits it to those ids. `since` and `until` limit it to a period: a date
        includes its whole day, and an undated memory is in no period.
        """
        check_request(text, seed)
        runtime = self._runtime
        snapshot = runtime.store.snapshot()
        named = {"n": n, "temperature": temperature}
        changes |= {name: value for name, value in named.items() if value is not None}
        excluded: list[str] = []
        if conversations is not None or since or until:
            ids = None if conversations is None else id_list(conversations)
            excluded = out_of_scope(snapshot, ids, since, until)
        found = search(
            snapshot,
            runtime.embedder,
            snapshot.settings.changed(**{"skip_unneeded": False, **changes}),
            text=text,
            now=runtime.clock(),
            seed=randbits(32) if seed is None else seed,
            excluded=excluded,
        )
        pairs, summaries = snapshot.pairs, snapshot.summaries
        rows = [pairs.row(one.id) for one in found.candidates if one.fate == "drawn"]
        row = summaries.row(found.summary or "")
        summary = None if row is None else titled(snapshot, summaries[row])
        return Found(pairs=pairs.take(rows), summary=summary, search=found)
