"""A turn's recall, which may fail without costing the turn."""

from collections.abc import Sequence

from recallscope.chat.prepare import Prepared
from recallscope.errors import EmbedderError
from recallscope.recall import search as recall
from recallscope.records.recall import Fallback, Search
from recallscope.runtime import Runtime


def search(runtime: Runtime, prepared: Prepared, expansion: Sequence[str]) -> Search:
    """Route, score and select. If the embedder fails, the search has no query and finds nothing."""
    question, draft = prepared.question, prepared.draft
    try:
        return recall.search(
            draft.snapshot,
            runtime.embedder,
            question.settings,
            text=question.text,
            now=draft.time,
            seed=question.seed,
            last_pair=prepared.last_pair,
            expansion=expansion,
            excluded=prepared.excluded,
        )
    except EmbedderError as error:
        return Search(
            position=draft.snapshot.position,
            seed=question.seed,
            queries=(),
            excluded=prepared.excluded,
            searched=0,
            candidates=(),
            drawn=(),
            summary=None,
            fallbacks=(Fallback("search", f"{error} Nothing was recalled."),),
            now=draft.time,
        )
