"""The built-in tools. They only read, so what they find does not count as a retrieval."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Annotated

import numpy as np
from pydantic import Field

from recallscope.context.budget import prompt_budget
from recallscope.context.packers.whole import excerpt
from recallscope.context.tools import Quotation, Tool
from recallscope.errors import InputError, NotFoundError
from recallscope.profile.corrections import shown
from recallscope.recall.search import search
from recallscope.records.memory import Item, State, Summary, prompt_time
from recallscope.runtime import Runtime
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot

_RESULTS = 5
NO_RESULT = "Nothing found."
NAMES = ("search_memory", "open_summary", "current_time")


def memory_tools(
    runtime: Runtime,
    snapshot: Snapshot,
    settings: Settings,
    *,
    now: datetime,
    hidden: Sequence[str] = (),
    request: str = "",
) -> list[Tool]:
    """Tools over memory as the turn found it, less the `hidden` ids."""
    tokens = prompt_budget(settings) // 4
    best = settings.changed(
        n=_RESULTS, temperature=0, selection="softmax", route="pairs", skip_unneeded=False
    )

    def quote(ids: Iterable[str], about: str) -> Quotation:
        return _quote([shown(snapshot, id, settings, request) for id in ids], about, tokens)

    def search_memory(
        text: Annotated[str, Field(description="What to look for; empty lists the dates.")] = "",
        since: Annotated[str, Field(description="First day, as YYYY-MM-DD.")] = "",
        until: Annotated[str, Field(description="Last day, as YYYY-MM-DD.")] = "",
    ) -> Quotation:
        """Search earlier conversations with the user, by text and dates."""
        pairs = snapshot.pairs
        inside = _between(snapshot, since, until)
        if not text.strip():
            latest = pairs.take(np.flatnonzero(inside)[-2 * _RESULTS :])
            return quote([pair.id for pair in latest if pair.id not in hidden], text)
        outside = [pair.id for pair in pairs.take(np.flatnonzero(pairs.live & ~inside))]
        excluded = (*hidden, *outside)
        found = search(
            snapshot, runtime.embedder, best, text=text, now=now, seed=0, excluded=excluded
        )
        above = [found.summary] if found.summary and not (since or until) else []
        return quote((*found.drawn, *above), text)

    def open_summary(
        id: Annotated[str, Field(description="A summary's id, from search_memory.")],
    ) -> Quotation:
        """Read the exchanges that a summary was written from."""
        summary = snapshot.get(id)
        if not isinstance(summary, Summary) or id in hidden or snapshot.state(id) != State.LIVE:
            raise NotFoundError(f"No summary has the id {id!r}.")
        sources = [source for source in summary.sources if source in snapshot]
        live = [source for source in sources if snapshot.state(source) == State.LIVE]
        return quote(live, "")

    def current_time() -> str:
        """The user's date and time now."""
        return f"{now:%A}, {prompt_time(now)} (UTC{now:%z})"

    return [Tool.of(function) for function in (search_memory, open_summary, current_time)]


def _between(snapshot: Snapshot, since: str, until: str) -> np.ndarray:
    pairs = snapshot.pairs
    if not (since or until):
        return pairs.live
    return pairs.live & (pairs.day >= _day(since, date.min)) & (pairs.day <= _day(until, date.max))


def _day(text: str, default: date) -> int:
    try:
        return (date.fromisoformat(text[:10]) if text else default).toordinal()
    except ValueError:
        raise InputError(f"Write a day as YYYY-MM-DD, not {text!r:.40}.") from None


def _quote(items: Sequence[Item], about: str, tokens: int) -> Quotation:
    texts = [
        (f"Id {item.id} " if isinstance(item, Summary) else "")
        + excerpt(item, about, tokens // len(items))
        for item in items
    ]
    return Quotation("\n\n".join(texts) or NO_RESULT, tuple(item.id for item in items))
