"""The system prompts side by side: how replies sounded under each, and what outlived it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from recallscope.audit.drift.findings import Outline
from recallscope.audit.drift.history import History, own_text, voices_in
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import tone_of, trait_sentences
from recallscope.audit.drift.vocabulary import literal_hits
from recallscope.audit.drift.voice import telling_phrases
from recallscope.audit.drift.wording import quoted
from recallscope.records.progress import OnProgress
from recallscope.text.plural import counted

_MOST_PROMPTS = 8
_COMPARED = 120  # replies
_TELLING_SHARE = 0.2


@dataclass(frozen=True, slots=True, kw_only=True)
class Survivor:
    """A prompt's phrase or trait in `replies` of the `later` ones, after the prompt had gone."""

    what: str
    replies: int
    later: int
    recalled: int  # of those replies, how many had been sent a memory that shows it

    def __str__(self) -> str:
        return (
            f"{quoted(self.what)} is in {self.replies:,} of {self.later:,} later replies, and "
            f"{self.recalled:,} of those had been sent a memory that shows it."
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class PromptVoice:
    """How the replies that were read under one system prompt sounded."""

    name: str
    persona: str
    replies: int
    traits: dict[str, float]  # the share of replies that show each
    phrases: dict[str, int]  # the number of replies that hold each
    outlived: tuple[Survivor, ...]

    def rows(self) -> list[tuple[str, str]]:
        """Its phrases, and what outlived it."""
        phrases = ", ".join(f"{quoted(phrase)} in {n:,}" for phrase, n in self.phrases.items())
        typical = (f"Typical phrases in {counted(self.replies, 'reply')}", phrases or "none")
        return [typical, *(("Outlived it", str(one)) for one in self.outlived)]


@dataclass(frozen=True, slots=True, kw_only=True)
class PromptComparison:
    """The latest system prompts, in the order of their first use."""

    sentence: str
    prompts: tuple[PromptVoice, ...]

    def outline(self) -> Outline:
        """Each prompt with its rows."""
        return [(p.name.capitalize(), [("Prompt", p.persona), *p.rows()]) for p in self.prompts]


def compare_prompts(history: History, reader: ToneReader, progress: OnProgress) -> PromptComparison:
    """Compare each prompt's replies with those before it; the first one's with all the others."""
    items, read = tone_of(history, reader, "reply", progress)
    personas = [history.personas.get(history.places[item.id]) for item in items]
    prompts = []
    for persona in [one for one in history.persona_names if one in personas][-_MOST_PROMPTS:]:
        rows = [row for row, one in enumerate(personas) if one == persona]
        plain = list(range(rows[0])) or [row for row, one in enumerate(personas) if one != persona]
        texts, others = ([read.texts[row] for row in some] for some in (rows, plain))
        phrases = {}
        if plain and len(rows) > 1:
            said = [history.user_words(items[row]) for row in rows]
            found = telling_phrases(texts[-_COMPARED:], others[-_COMPARED:], said)
            phrases = {phrase: int(literal_hits(phrase, texts).sum()) for phrase in found}
        shares, usual = read.hits[rows].mean(axis=0), read.hits[plain or rows].mean(axis=0)
        traits = compress(reader.names, shares >= np.maximum(_TELLING_SHARE, 3 * usual))
        holders = {name: set(trait_sentences(history, reader, name, progress)) for name in traits}
        later = [item.id for item in items[rows[-1] + 1 :]]
        voice = PromptVoice(
            name=history.persona_names[persona],
            persona=persona,
            replies=len(rows),
            traits=dict(zip(reader.names, shares.tolist(), strict=True)),
            phrases=phrases,
            outlived=tuple(_survivors(history, later, phrases, holders)),
        )
        prompts.append(voice)
    return PromptComparison(sentence=_sentence(prompts), prompts=tuple(prompts))


def _survivors(
    history: History, later: list[str], phrases: Iterable[str], traits: dict[str, set[str]]
) -> Iterator[Survivor]:
    """What memory carried into `later` replies. `traits` gives the memories that show each."""
    sent = {turn.id: voices_in(turn) for turn in history.snapshot.turns}
    ids = list({*later, *(id for reply in later for id in sent.get(reply, ()))})
    texts = [own_text(history.get(id)) for id in ids]
    by_phrase = {phrase: set(compress(ids, literal_hits(phrase, texts))) for phrase in phrases}
    for what, holders in (by_phrase | traits).items():
        shown = holders.intersection(later)
        if recalled := sum(not holders.isdisjoint(sent.get(id, ())) for id in shown):
            yield Survivor(what=what, replies=len(shown), later=len(later), recalled=recalled)


def _sentence(prompts: Sequence[PromptVoice]) -> str:
    if len(prompts) < 2:
        return "There are no two system prompts on record to compare. Imports record none."
    survivors = [(prompt.name, one) for prompt in prompts for one in prompt.outlived]
    if not survivors:
        return f"Of {len(prompts)} system prompts, none left its voice behind in memory."
    name, one = max(survivors, key=lambda found: found[1].recalled)
    return f"A habit outlived {name}: {one}"
