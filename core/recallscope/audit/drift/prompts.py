"""The system prompts side by side: how replies sounded under each, and what outlived it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from recallscope.audit.drift.confounders import Hits
from recallscope.audit.drift.counting import literal_hits
from recallscope.audit.drift.history import History, own_text, voices_in
from recallscope.audit.drift.periods import persona_names, personas_by_place
from recallscope.audit.drift.style import word_count
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import tone_of
from recallscope.audit.drift.voice import TellingPhrase, telling_phrases
from recallscope.records.progress import OnProgress

_MOST_PROMPTS = 8
_COMPARED = 120  # replies
_TELLING_SHARE = 0.2


@dataclass(frozen=True, slots=True, kw_only=True)
class Survivor:
    """A prompt's phrase or trait in `replies` of the `later` ones, after the prompt had gone."""

    what: str
    is_trait: bool
    replies: int
    later: int
    recalled: int  # of those replies, how many had been sent a memory that shows it


@dataclass(frozen=True, slots=True, kw_only=True)
class PromptVoice:
    """How the replies that were read under one system prompt sounded."""

    name: str
    persona: str
    replies: int
    words: float  # in the median reply
    traits: dict[str, float]  # the share of replies that show each
    phrases: tuple[TellingPhrase, ...]
    outlived: tuple[Survivor, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class PromptComparison:
    """The latest system prompts, in the order of their first use."""

    sentence: str
    prompts: tuple[PromptVoice, ...]


def compare_prompts(history: History, reader: ToneReader, progress: OnProgress) -> PromptComparison:
    """Compare each prompt's replies with those before it; the first one's with all the others."""
    study = _Study(history, reader, progress)
    names = persona_names(history)
    used = [persona for persona in names if persona in study.personas][-_MOST_PROMPTS:]
    prompts = tuple(study.voice(persona, names[persona]) for persona in used)
    return PromptComparison(sentence=_sentence(prompts), prompts=prompts)


class _Study:
    def __init__(self, history: History, reader: ToneReader, progress: OnProgress) -> None:
        self._history, self._names = history, reader.names
        self._replies = tone_of(history, reader, "reply", progress)
        self._levels = [
            self._replies,
            tone_of(history, reader, "summary", progress),
            tone_of(history, reader, "megasummary", progress),
        ]
        by_place = personas_by_place(history)
        self.personas = [by_place.get(history.places[item.id]) for item in self._replies.items]
        self._sent = {t.id: voices_in(t) for t in history.snapshot.turns}

    def voice(self, persona: str, name: str) -> PromptVoice:
        items, readings = self._replies.items, self._replies.readings
        is_own = np.array([one == persona for one in self.personas])
        rows = np.flatnonzero(is_own).tolist()
        plain = np.arange(rows[0]) if rows[0] else np.flatnonzero(~is_own)
        later = np.arange(rows[-1] + 1, len(items))
        texts = [readings.texts[row] for row in rows]
        phrases: tuple[TellingPhrase, ...] = ()
        if len(plain) and len(rows) > 1:
            others = [readings.texts[row] for row in plain[-_COMPARED:]]
            said = [self._history.user_words(items[row]) for row in rows]
            phrases = tuple(
                TellingPhrase(phrase=one.phrase, texts=int(literal_hits(one.phrase, texts).sum()))
                for one in telling_phrases(texts[-_COMPARED:], others, said)
            )
        shares = readings.hits[rows].mean(axis=0)
        usual = readings.hits[plain].mean(axis=0) if len(plain) else shares
        telling = np.flatnonzero(shares >= np.maximum(_TELLING_SHARE, 3 * usual)).tolist()
        return PromptVoice(
            name=name,
            persona=persona,
            replies=len(rows),
            words=median(map(word_count, texts)),
            traits=dict(zip(self._names, shares.tolist(), strict=True)),
            phrases=phrases,
            outlived=tuple(self._survivors(phrases, telling, later.tolist())),
        )

    def _survivors(
        self, phrases: Sequence[TellingPhrase], traits: Sequence[int], later: list[int]
    ) -> Iterator[Survivor]:
        """Only what memory carried: a reply may show a trait for reasons of its own."""
        items, readings, get = (
            self._replies.items,
            self._replies.readings,
            self._history.get,
        )
        sent = list({id for row in later for id in self._sent.get(items[row].id, ())})
        found: list[tuple[str, bool, Hits, set[str]]] = []
        for one in phrases:
            held = literal_hits(one.phrase, [own_text(get(id)) for id in sent])
            holders = {sent[at] for at in np.flatnonzero(held)}
            found.append((one.phrase, False, literal_hits(one.phrase, readings.texts), holders))
        for column in traits:
            holders = {
                level.items[row].id
                for level in self._levels
                for row in np.flatnonzero(level.readings.hits[:, column]).tolist()
            }
            found.append((self._names[column], True, readings.hits[:, column], holders))
        for what, is_trait, hits, holders in found:
            shown = [items[row].id for row in later if hits[row]]
            if recalled := sum(not holders.isdisjoint(self._sent.get(id, ())) for id in shown):
                yield Survivor(
                    what=what,
                    is_trait=is_trait,
                    replies=len(shown),
                    later=len(later),
                    recalled=recalled,
                )


def _sentence(prompts: Sequence[PromptVoice]) -> str:
    if len(prompts) < 2:
        recorded = "Only one system prompt" if prompts else "No system prompt"
        return f"{recorded} is on record, so there is nothing to compare. Imports record none."
    survivors = [(prompt.name, one) for prompt in prompts for one in prompt.outlived]
    if not survivors:
        return f"{len(prompts)} system prompts. Nothing outlived an earlier one by way of memory."
    name, one = max(survivors, key=lambda found: found[1].recalled)
    what = f"The trait “{one.what}”" if one.is_trait else f"“{one.what}”"
    return (
        f"{what} outlived {name}: it is in {one.replies:,} of {one.later:,} later replies, and "
        f"{one.recalled:,} of those had been sent a memory that shows it."
    )
