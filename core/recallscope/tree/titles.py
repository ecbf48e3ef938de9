"""A short title for every summary: the model's own, or else the distinctive words of its pairs.

The words are worked out when they are shown, so they follow every edit and forget.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import ceil

from recallscope.reading.statements import telling
from recallscope.records.masking import ItemT
from recallscope.records.memory import Item, Pair, Summary
from recallscope.store.snapshot import Snapshot
from recallscope.text.markdown import without_code
from recallscope.text.secrets import mask_secrets
from recallscope.text.telling import WordUsage, terms
from recallscope.text.words import words

_WORDS = 3
_COMMON = 0.5  # a word whose `telling` is below this is used for any subject
_READ = 500  # characters of a pair
_MOST_COUNTED = 2000
_PHRASE_SHARE = 0.6  # of a word's uses, for the word beside it to be shown too
_NEIGHBOURS = re.compile(r"\b(?=([^\W\d]+)[ -]([^\W\d]+))")


def titled(snapshot: Snapshot, item: ItemT) -> ItemT:
    """A summary with its title filled in, unless nothing is left of its text; a pair as it is."""
    if not isinstance(item, Summary):
        return item
    summary: Summary = item
    if summary.model_title:
        return replace(item, title=mask_secrets(summary.model_title, known=snapshot.passwords))
    key = ("title", summary.id, summary.text)
    return replace(item, title=snapshot.cached(key, lambda: _by_words(snapshot, summary)))


def headed_text(snapshot: Snapshot, item: Item) -> str:
    """A memory's text for a list: a summary's starts with its title."""
    item = titled(snapshot, item)
    return f"{item.title}: {item.text}" if isinstance(item, Summary) and item.title else item.text


def _by_words(snapshot: Snapshot, summary: Summary) -> str:
    if not summary.text:
        return ""
    pairs = list(dict.fromkeys(_pairs_under(snapshot, summary)))
    texts = [_text(snapshot, pair) for pair in pairs]
    texts = list(filter(None, texts)) or [mask_secrets(summary.text, known=snapshot.passwords)]
    own, usage = Counter(word for text in texts for word in terms(text)), _usage(snapshot)
    # The fallbacks are for a store too small to compare with, or a window that repeats no word.
    ranked = [
        *usage.telling(own, len(texts), 2 * _WORDS),
        *usage.telling(own, len(texts), _WORDS, least=1),
        *sorted(own, key=lambda word: (-usage.naming[word], -own[word], word)),
    ]
    # A word of the replies alone may be a mere habit of the model's.
    said = terms(" ".join(pair.input[:_READ] for pair in pairs))
    ranked.sort(key=lambda w: w not in said or min(map(telling, words(w)), default=0) < _COMMON)
    whole = "\n".join(texts)
    phrases: list[str] = []
    for word in ranked:
        shown = terms(" ".join(phrases))
        if len(phrases) < _WORDS and word not in shown:
            phrases.append(_as_typed(word, whole, own.keys() - shown))
    title = " · ".join(phrases) or " ".join(whole.split())[:40]
    return title[:1].upper() + title[1:]


def _as_typed(word: str, text: str, others: set[str]) -> str:
    """The word with its capitals, and with the word that mostly stands beside it."""
    uses = re.findall(rf"(?i)\b{re.escape(word)}\b", text) or [word]
    beside = Counter(
        " ".join(both)
        for both in _NEIGHBOURS.findall(text)
        if word in (lower := {one.lower() for one in both}) and lower <= others
    )
    for phrase, count in beside.most_common(1):
        if count >= max(_PHRASE_SHARE * len(uses), 2):
            return phrase
    return str(max(uses, key=str.islower))


def _pairs_under(snapshot: Snapshot, summary: Summary) -> Iterator[Pair]:
    for source in (snapshot.get(id) for id in summary.sources if id in snapshot):
        yield from [source] if isinstance(source, Pair) else _pairs_under(snapshot, source)


def _text(snapshot: Snapshot, pair: Pair) -> str:
    """A long reply is much boilerplate, so it is left out."""
    text = pair.input if len(pair.text) > _READ and pair.input else pair.text
    return mask_secrets(without_code(text[: 4 * _READ])[:_READ], known=snapshot.passwords)


def _usage(snapshot: Snapshot) -> WordUsage:
    """How often the store uses each word. It is recounted once the store has grown by a tenth."""
    pairs = snapshot.pairs
    latest: dict[int, WordUsage] = pairs.index("word usage", dict)
    usage = next((one for size, one in latest.items() if size <= pairs.size <= 1.1 * size), None)
    if usage is None:
        rows = pairs.rows()
        some = pairs.take(rows[:: max(ceil(len(rows) / _MOST_COUNTED), 1)])
        usage = WordUsage.of([_text(snapshot, pair) for pair in some] or [""])
        latest.clear()
        latest[pairs.size] = usage
    return usage
