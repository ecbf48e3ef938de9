"""The texts that one recall searches with, and how much each counts."""

import re
from collections.abc import Sequence
from dataclasses import replace

from recallscope.models.embedder import Embedder
from recallscope.recall.words import fold, words
from recallscope.records.memory import Pair, clean_text
from recallscope.records.recall import Query
from recallscope.settings import Settings

_QUERY_CHARACTERS = 4000
_POINTS_BACK = re.compile(
    r"\b(?:he|she|him|her|his|hers|it|its|they|them|their|that one|those)\b|^\W*(?:and|but|also)\b"
    r"|\b(?:what|how) about\b|\b(?:that|this|there|then)\W*$|[他她它]|那个|这个|呢\W*$"
)


def make_queries(
    embedder: Embedder,
    settings: Settings,
    text: str,
    last_pair: Pair | None = None,
    expansion: Sequence[str] = (),
) -> tuple[Query, ...]:
    """The input, the last pair and the expansion's sentences, embedded and weighted."""
    drafts = [Query(kind="input", text=_ends(text), weight=0, vector=())]
    if last_pair and last_pair.text:
        pair = replace(last_pair, input=_ends(last_pair.input), reply=_ends(last_pair.reply))
        at = len(pair.text) - len(pair.reply)
        drafts.append(Query(kind="last_pair", text=pair.text, weight=0, vector=(), reply_at=at))
    drafts += [Query(kind="expansion", text=line, weight=0, vector=()) for line in expansion]
    vectors = embedder.queries([draft.text for draft in drafts]).tolist()
    queries = [
        replace(draft, vector=tuple(row)) for draft, row in zip(drafts, vectors, strict=True)
    ]
    return weigh(queries, settings)


def weigh(queries: Sequence[Query], settings: Settings) -> tuple[Query, ...]:
    """The same queries, with the shares that `settings` give them."""
    follows = any(query.kind == "input" and is_follow_up(query.text) for query in queries)
    sentences = sum(query.kind == "expansion" for query in queries)
    weights = {
        "input": 1.0,
        "last_pair": settings.last_pair_weight if follows else settings.new_topic_weight,
        "expansion": settings.expansion_weight / max(sentences, 1),
    }
    total = sum(weights[query.kind] for query in queries)
    return tuple(replace(query, weight=weights[query.kind] / total) for query in queries)


def is_follow_up(text: str) -> bool:
    """Whether an input needs the last pair to make sense: it points back, and names little."""
    named = len(set(words(text)))
    return named == 0 or (named <= 3 and _POINTS_BACK.search(fold(text)) is not None)


def _ends(text: str) -> str:
    """A long text by its start and its end, where the request usually stands."""
    half = _QUERY_CHARACTERS // 2
    return clean_text(text if len(text) <= 2 * half else f"{text[:half]} … {text[-half:]}")
