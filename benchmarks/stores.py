"""Large stores for benchmarks, made in seconds.

Texts are sentences of the sample, recombined with made-up words whose frequencies follow Zipf's
law. A reply is about 4,000 characters of Markdown. Each vector is a blend of the real vectors of
the sentences that it would be made from. Only the first 500 pairs are read for the profile.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np

from recallscope import ChatRequest, Memory
from recallscope.api.base import runtime_of
from recallscope.models.embedder import DEFAULT_EMBEDDER, Vectors, shared_embedder
from recallscope.models.scripted import ScriptedModel
from recallscope.records.memory import Conversation, Item, Pair, Summary, new_id
from recallscope.records.readings import PairReading
from recallscope.records.sides import Side
from recallscope.settings import Settings
from recallscope.store.entries import Embedding, Entry, Put
from recallscope.text.sentences import sentences
from recallscope.tree.windows import cut
from recallscope_workbench.sample.script import read_script
from tests.support.long_chats import markdown_reply

CONVERSATION_PAIRS = 50
_READ_PAIRS = 500
_REPLY_SENTENCES = 24  # distinct ones, of about 50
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
    """Answers at once with made-up text, so that a benchmark times memory alone."""
    stock, generator = stock_sentences(), np.random.default_rng(0)

    def answer(request: ChatRequest) -> str:
        if request.purpose == "chat":
            return _made_up(1, generator)[0][1]
        return " ".join(generator.choice(stock, 3))

    return ScriptedModel(answer)


def kept_store(folder: Path, pairs: int) -> Path:
    """The store of that size in a folder, which is built if it is not there."""
    store = folder / f"pairs-{pairs}"
    return store if store.exists() else build(store, pairs)


def build(folder: Path, pairs: int, *, turns: int = 12) -> Path:
    """A store of `pairs` pairs with its whole tree, and then `turns` scripted chat turns."""
    stock = np.vstack(shared_embedder(DEFAULT_EMBEDDER).passages(stock_sentences()))
    generator = np.random.default_rng(0)
    with Memory.open(folder, model=scripted_model(), background=False) as memory:
        store = runtime_of(memory).store
        derive = store.derive
        memory.configure(max_pairs=max(2 * pairs, 20_000))
        summaries: list[Put] = []
        batch: list[Entry] = []
        for start in range(0, pairs, CONVERSATION_PAIRS):
            made = _conversation(start, min(CONVERSATION_PAIRS, pairs - start), stock, generator)
            above = _above([(pair, said) for pair, said, _ in made], ended=True)
            summaries += above
            for pair, said, opening in made:
                batch += [Put(pair), Embedding(pair.id, Side.SAID, said)]
                batch.append(Embedding(pair.id, Side.OPENING, opening))
            name = made[0][0].conversation
            batch += [*above, Conversation(id=name, title=name.title(), left=True)]
            if start >= _READ_PAIRS:
                batch += [PairReading(id=pair.id) for pair, _, _ in made]
            if len(batch) > 2000 or start < _READ_PAIRS:
                store.derive = derive if start < _READ_PAIRS else lambda *_: []
                store.commit(*batch)
                batch = []
        store.commit(*batch, *_above([(s.item, s.vectors) for s in summaries], ended=False))
        store.derive = derive
        for said, _ in exchanges(turns, seed=1):
            memory.chat(said)
        memory.summarise()
        memory.compact()
    return folder


def _made_up(count: int, generator: np.random.Generator) -> list[tuple[str, str, list[int]]]:
    """Each input and reply, with the stock sentences that open them."""
    stock, made = stock_sentences(), []
    for _ in range(count):
        a, b, *others = generator.integers(len(stock), size=2 + _REPLY_SENTENCES).tolist()
        x, y, *rare = map(_word, (generator.zipf(1.2, size=8) % 200_000).tolist())
        lines = [stock[at] for at in others] + [
            f"See the {word} for more of this." for word in rare
        ]
        reply = f"{stock[others[0]]} {markdown_reply(lines, seed=a)}"
        made.append((f"{stock[a]} {stock[b]} Also {x} and {y}.", reply, [a, b, others[0]]))
    return made


def _word(rank: int) -> str:
    size = len(_SYLLABLES)
    return "".join(_SYLLABLES[rank // size**place % size] for place in range(3))


def _conversation(
    start: int, count: int, stock: Vectors, generator: np.random.Generator
) -> list[tuple[Pair, Vectors, Vectors]]:
    """Each pair, with the vectors of its input and of its opening."""
    return [
        (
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
            _unit(generator.dirichlet([3, 3]) @ stock[picks[:2]]),
            _unit(generator.dirichlet([3, 3, 3]) @ stock[picks]),
        )
        for index, (said, reply, picks) in enumerate(_made_up(count, generator))
    ]


def _above(below: Sequence[tuple[Item, Vectors]], *, ended: bool) -> list[Put]:
    return [
        Put(_summary([item for item, _ in part]), _unit(sum(rows[0] for _, rows in part)))
        for start, _, end, closed in cut(len(below), 0, Settings(), ended=ended)
        if closed and (part := below[start:end])
    ]


def _summary(sources: Sequence[Item]) -> Summary:
    of_pairs = isinstance(sources[0], Pair)
    return Summary(
        id=new_id(),
        kind="summary" if of_pairs else "megasummary",
        text=" ".join(sentences(item.text[:400])[0] for item in sources[::2]),
        sources=tuple(item.id for item in sources),
        conversation=sources[0].conversation if of_pairs else "",
        start=sources[0].time,
        time=sources[-1].time,
        method="extractive",
    )


def _unit(vector: Vectors) -> Vectors:
    return (vector / np.linalg.norm(vector)).astype(np.float32)[None]
