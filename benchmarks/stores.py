"""Large stores for benchmarks, made in seconds.

Texts are sentences of the sample, recombined with made-up words whose frequencies follow Zipf's
law. Each vector is a blend of the real vectors of the text's sentences.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.models.embedder import DEFAULT_EMBEDDER, Vectors, shared_embedder
from recallscope.models.scripted import ScriptedModel
from recallscope.records.memory import Conversation, Item, Pair, Summary, new_id
from recallscope.settings import Settings
from recallscope.store.entries import Entry, Put
from recallscope.text.sentences import sentences
from recallscope.tree.windows import cut
from recallscope_workbench.sample.script import read_script

CONVERSATION_PAIRS = 50
_START = datetime(2022, 1, 1, tzinfo=UTC)
_SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"]


@cache
def stock_sentences() -> list[str]:
    """Distinct sentences of the sample's history."""
    turns = (turn for conversation in read_script() for turn in conversation.turns)
    lines = (line for turn in turns for line in sentences(f"{turn.input}\n{turn.reply}"))
    return [line for line in dict.fromkeys(lines) if 30 <= len(line) <= 140][:400]


def exchanges(count: int, seed: int = 0) -> list[tuple[str, str]]:
    """`count` made-up (input, reply) tuples."""
    return [(said, reply) for said, reply, _ in _made_up(count, np.random.default_rng(seed))]


def scripted_model() -> ScriptedModel:
    """Answers with stock sentences, so that a benchmark times memory alone."""
    stock, generator = stock_sentences(), np.random.default_rng(0)
    return ScriptedModel(lambda request: " ".join(generator.choice(stock, 3)))


def build(folder: Path, pairs: int, *, turns: int = 12) -> Path:
    """A store of `pairs` pairs with its whole tree, and then `turns` scripted chat turns."""
    stock = np.vstack(shared_embedder(DEFAULT_EMBEDDER).passages(stock_sentences()))
    generator = np.random.default_rng(0)
    with Memory.open(folder, model=scripted_model(), background=False) as memory:
        store = runtime_of(memory).store
        memory.configure(max_pairs=max(2 * pairs, 20_000))
        summaries: list[Put] = []
        batch: list[Entry] = []
        for start in range(0, pairs, CONVERSATION_PAIRS):
            puts = _conversation(start, min(CONVERSATION_PAIRS, pairs - start), stock, generator)
            above = _above(puts, ended=True)
            summaries += above
            name = puts[0].item.conversation
            batch += [*puts, *above, Conversation(id=name, title=name.title(), left=True)]
            if len(batch) > 2000:
                store.commit(*batch)
                batch = []
        store.commit(*batch, *_above(summaries, ended=False))
        for said, _ in exchanges(turns, seed=1):
            memory.chat(said)
        memory.summarise()
        memory.compact()
    return folder


def _made_up(count: int, generator: np.random.Generator) -> list[tuple[str, str, list[int]]]:
    stock = stock_sentences()
    picks = generator.integers(len(stock), size=(count, 3)).tolist()
    ranks = (generator.zipf(1.2, size=(count, 3)) % 200_000).tolist()
    return [
        (
            f"{stock[a]} Also {_word(x)} and {_word(y)}.",
            f"{stock[b]} {stock[c]} See {_word(z)}.",
            [a, b, c],
        )
        for (a, b, c), (x, y, z) in zip(picks, ranks, strict=True)
    ]


def _word(rank: int) -> str:
    size = len(_SYLLABLES)
    return "".join(_SYLLABLES[rank // size**place % size] for place in range(3))


def _conversation(
    start: int, count: int, stock: Vectors, generator: np.random.Generator
) -> list[Put]:
    return [
        Put(
            Pair(
                id=new_id(),
                conversation=f"conversation {start // CONVERSATION_PAIRS + 1}",
                input=said,
                reply=reply,
                time=_START + timedelta(minutes=20 * (start + index)),
                origin="import",
                model=ScriptedModel.name,
                fingerprint=new_id() + new_id(),
            ),
            _unit(generator.dirichlet([3, 3, 3]) @ stock[picks]),
        )
        for index, (said, reply, picks) in enumerate(_made_up(count, generator))
    ]


def _above(puts: Sequence[Put], *, ended: bool) -> list[Put]:
    windows = cut(len(puts), 0, Settings(), ended=ended)
    return [
        Put(_summary([put.item for put in part]), _unit(sum(put.vectors[0] for put in part)))
        for start, _, end, closed in windows
        if closed and (part := puts[start:end])
    ]


def _summary(sources: Sequence[Item]) -> Summary:
    of_pairs = isinstance(sources[0], Pair)
    return Summary(
        id=new_id(),
        kind="summary" if of_pairs else "megasummary",
        text=" ".join(sentences(item.text)[0] for item in sources[::2]),
        sources=tuple(item.id for item in sources),
        conversation=sources[0].conversation if of_pairs else "",
        start=sources[0].time,
        time=sources[-1].time,
        method="extractive",
    )


def _unit(vector: Vectors) -> Vectors:
    return (vector / np.linalg.norm(vector)).astype(np.float32)[None]
