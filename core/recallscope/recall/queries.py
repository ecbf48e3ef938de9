"""The texts that one recall searches with, and how much each counts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from recallscope.errors import InputError
from recallscope.models.embedder import Embedder, Vectors
from recallscope.reading.read import reader_of
from recallscope.recall.closeness import unrelated_cosine
from recallscope.recall.keywords import share_holding
from recallscope.recall.match import subject_of
from recallscope.recall.postings import SAID
from recallscope.recall.spelling import respellings
from recallscope.records.memory import MAX_MESSAGE_CHARACTERS, Pair
from recallscope.records.recall import Query, Reading
from recallscope.records.sides import is_long
from recallscope.settings import Settings
from recallscope.settings.strategies import scorer_of
from recallscope.store.level import Level
from recallscope.store.snapshot import Snapshot
from recallscope.text.clean import clean_text
from recallscope.text.passages import ends
from recallscope.text.words import query_words, word_count, words

_QUERY_CHARACTERS = 4000
_LAST_PAIR_CHARACTERS = 600  # of each side
_SUBJECT_TURNS, _NAMES_A_SUBJECT = 5, 3  # turns that are looked back at; words
_EVERYWHERE = 0.5  # a word in a larger share of the pairs is dropped from the query
_ENOUGH_PAIRS = 30  # with fewer pairs, no word counts as common


def check_request(text: object, seed: object = None) -> None:
    """Refuse a text or a seed that cannot be searched with."""
    if not isinstance(text, str) or not text.strip():
        raise InputError("Give some text to recall by.")
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(f"The text is longer than {MAX_MESSAGE_CHARACTERS:,} characters.")
    if seed is not None and (not isinstance(seed, int) or not 0 <= seed < 2**63):
        raise InputError(f"seed must be a whole number from 0 to 2**63 - 1, not {seed!r:.40}.")


def make_queries(
    snapshot: Snapshot,
    embedder: Embedder,
    settings: Settings,
    text: str,
    reading: Reading,
    last_pair: Pair | None = None,
    expansion: Sequence[str] = (),
) -> tuple[Query, ...]:
    """The input, the last pair and the expansion's sentences, embedded."""
    pairs = snapshot.pairs
    drafts = [Query(kind="input", text=_ends(text), weight=0, vector=())]
    if last_pair and last_pair.text:
        # Embedding a whole long reply again would be half of a turn's memory work.
        is_cut = is_long(last_pair) and not scorer_of(settings).reads_whole_pairs
        size = _LAST_PAIR_CHARACTERS if is_cut else _QUERY_CHARACTERS
        said, reply = _ends(last_pair.input, size), _ends(last_pair.reply, size)
        pair = replace(last_pair, input=said, reply=reply)
        at = len(pair.text) - len(pair.reply)
        drafts.append(Query(kind="last_pair", text=pair.text, weight=0, vector=(), reply_at=at))
    drafts += [Query(kind="expansion", text=line, weight=0, vector=()) for line in expansion]
    corrected = respelt(drafts[0].text, respellings(pairs, subject_of(drafts[0].text)))
    subject = subject_words(corrected, reading.kind) if reading.kind == "advice" else ""
    has_typos = corrected != drafts[0].text
    focused = subject or _without_common_words(corrected, pairs) or (corrected if has_typos else "")
    texts = [draft.text for draft in drafts] + ([focused] if focused else [])
    vectors = reader_of(snapshot, embedder).vectors(texts)  # it has often embedded the input
    queries = [replace(draft, vector=_rounded(vectors[at])) for at, draft in enumerate(drafts)]
    if focused:
        combined = vectors[-1] if has_typos or subject else vectors[-1] + vectors[0]
        queries[0] = replace(queries[0], focused=_rounded(combined / np.linalg.norm(combined)))
    queries = [with_baseline_cosine(embedder, pairs, query) for query in queries]
    return weigh(queries, reading, settings)


def with_subject(pairs: Sequence[Pair], *, follows: bool) -> Pair | None:
    """The last pair. After short answers, a follow-up needs the input that named the subject."""
    if not pairs or not follows:
        return pairs[-1] if pairs else None
    inputs: list[str] = []
    for pair in reversed(pairs[-_SUBJECT_TURNS:]):
        inputs.insert(0, pair.input)
        if word_count(query_words(pair.input)) >= _NAMES_A_SUBJECT:
            break
    return replace(pairs[-1], input=" ".join(inputs))


def with_baseline_cosine(embedder: Embedder, pairs: Level[Pair], query: Query) -> Query:
    """The query with its cosine to unrelated texts, by which relevance is judged."""
    vector = np.array(query.focused or query.vector, np.float32)
    return replace(query, unrelated=round(unrelated_cosine(embedder, pairs, vector), 6))


def weigh(queries: Sequence[Query], reading: Reading, settings: Settings) -> tuple[Query, ...]:
    """The same queries, with the shares that `settings` give them."""
    sentences = sum(query.kind == "expansion" for query in queries)
    weights = {
        "input": 1.0,
        "last_pair": settings.last_pair_weight if reading.follows else settings.new_topic_weight,
        "expansion": settings.expansion_weight / max(sentences, 1),
    }
    total = sum(weights[query.kind] for query in queries)
    return tuple(replace(query, weight=weights[query.kind] / total) for query in queries)


def subject_words(text: str, kind: str) -> str:
    """The words of a text that say what it is about, as they were typed."""
    return " ".join(word for word in re.findall(r"[\w'’-]+", text) if subject_of(word, kind))


def respelt(text: str, meant: Mapping[str, str]) -> str:
    """The text with its typing errors corrected, since embedders handle those badly."""

    def mend(match: re.Match[str]) -> str:
        return next((meant[term] for term in words(match[0]) if term in meant), match[0])

    return re.sub(r"\w+", mend, text) if meant else text


def _without_common_words(text: str, pairs: Level[Pair]) -> str:
    """The text without the words that most pairs hold; empty if that is all or none of them."""

    def everywhere(piece: str) -> bool:
        terms = words(piece)
        return bool(terms) and all(share_holding(pairs, term, SAID) > _EVERYWHERE for term in terms)

    if pairs.count < _ENOUGH_PAIRS:
        return ""
    pieces = text.split()
    common = set(filter(everywhere, set(pieces)))
    focused = " ".join(piece for piece in pieces if piece not in common)
    return focused if common and words(focused) else ""


def _rounded(vector: Vectors) -> tuple[float, ...]:
    """Rounding halves a trace's size. The turn scores with these too, so replays are exact."""
    return tuple(vector.astype(np.float64).round(6).tolist())


def _ends(text: str, size: int = _QUERY_CHARACTERS) -> str:
    return clean_text(ends(text, size))
