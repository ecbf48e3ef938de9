"""Did this memory matter? The reply with and without it, beside what the seed alone changes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from recallscope.audit.experiment import Runner, Sample
from recallscope.audit.replay import mismatch_reasons
from recallscope.audit.replayer import Replayer
from recallscope.errors import InputError, ModelError
from recallscope.models.chat import ChatModel
from recallscope.recall.select import Floats
from recallscope.records.memory import Item
from recallscope.records.messages import Prompt
from recallscope.records.progress import OnProgress
from recallscope.records.recall import EntryRating
from recallscope.records.trace import Trace
from recallscope.text.words import words

SEEDS = range(2, 9)
_SIGNIFICANT = 0.05
_SAME = 1e-5  # the distance of a text from itself is not quite 0 in single precision


@dataclass(frozen=True, slots=True, kw_only=True)
class Influence:
    """Replies for each seed. Distances are one minus the cosine of two replies' embeddings."""

    memory: Item
    model: str
    with_memory: tuple[str, ...]
    without_memory: tuple[str, ...]
    between: tuple[float, ...]  # from a reply with the memory to one without, of another seed
    within: tuple[float, ...]  # between replies that differ only in their seed
    p_value: float  # of an exact permutation test on the distances between the replies
    borrowed: tuple[str, ...]  # its words that most replies with it use, and none without
    mattered: bool
    notes: tuple[str, ...]

    @property
    def sentence(self) -> str:
        """The finding, in words."""
        tries = len(self.with_memory)
        if self.borrowed:
            uses = sum(bool(one.marks) for one in self.samples)
            said = ", ".join(self.borrowed[:5])
            return f"It mattered: {uses} of {tries} replies with it say {said}, and none without."
        if self.mattered:
            return f"It mattered: in {tries} tries, it changed the reply more than the seed did."
        return f"No effect stands out in {tries} seeds: the seed changes the reply about as much."

    @property
    def samples(self) -> list[Sample]:
        """Every reply, by seed and condition."""
        return [
            Sample(
                case=f"Seed {seed}",
                condition=condition,
                text=reply,
                marks=tuple(w for w in self.borrowed if set(words(w)) <= set(words(reply))),
            )
            for condition, some in (
                ("With it", self.with_memory),
                ("Without it", self.without_memory),
            )
            for seed, reply in enumerate(some)
        ]


def influence(
    replayer: Replayer, model: ChatModel, item_id: str, *, seeds: int, progress: OnProgress
) -> Influence:
    """Ask `model` twice for each seed. Nothing is stored."""
    trace = replayer.trace
    assert trace
    if seeds not in SEEDS:
        raise InputError(f"seeds must be a whole number from {SEEDS[0]} to {SEEDS[-1]}.")
    item = replayer.snapshot.get(item_id := replayer.snapshot.source_of(item_id))
    if item_id not in (*trace.prompt.sent, *(entry.source for entry in trace.prompt.profile)):
        raise InputError("That memory was not recalled into this turn's prompt.")
    prompts = (_prompt(replayer, trace, None), _prompt(replayer, trace, item_id))
    runner = Runner(model, "Writing replies", 2 * seeds, progress)
    options = {name: value for name, value in trace.options.items() if name != "seed"}
    # One prompt after the other, so that the server reuses its work.
    replies = [runner.reply(trace.settings, p, s, **options) for p in prompts for s in range(seeds)]
    if not all(map(str.strip, replies)):
        raise ModelError(f"The reply of {model.name} was empty.")
    vectors = replayer.embedder.queries(replies).astype(np.float64)
    distances = 1 - vectors @ vectors.T
    distances[distances < _SAME] = 0
    p_value = split_p_value(distances)
    elsewhere = " ".join(message.content for message in prompts[1].messages)
    stated = (one.text for one in replayer.snapshot.profile.items() if one.source == item_id)
    said = "\n".join([item.text, *stated])
    borrowed = _borrowed(said, elsewhere, replies[:seeds], replies[seeds:])
    own = range(seeds)
    return Influence(
        memory=item,
        model=model.name,
        with_memory=tuple(replies[:seeds]),
        without_memory=tuple(replies[seeds:]),
        between=tuple(float(distances[a, seeds + b]) for a in own for b in own if a != b),
        within=tuple(
            float(distances[at + a, at + b]) for at in (0, seeds) for a, b in combinations(own, 2)
        ),
        p_value=p_value,
        borrowed=borrowed,
        mattered=bool(borrowed) or p_value <= _SIGNIFICANT,
        notes=_notes(replayer, trace, model, prompts[0], seeds),
    )


def split_p_value(distances: Floats) -> float:
    """An exact permutation test of whether the first half lies apart from the second."""
    size = len(distances)
    halves = np.array([np.isin(range(size), half) for half in combinations(range(size), size // 2)])
    across = ((halves @ distances) * ~halves).sum(axis=1)
    return float(np.mean(across >= across[0] - 1e-9))


def _prompt(replayer: Replayer, trace: Trace, without: str | None) -> Prompt:
    """The turn's prompt with one memory blanked, and no tools with which to fetch it."""
    search = trace.search
    if not trace.algorithm:  # its search rated no entries, so its prompt says which were relevant
        sent = trace.prompt.profile
        entries = (EntryRating(id=one.id, score=one.score or 0, ground="taste") for one in sent)
        search = replace(search, entries=tuple(entries))
    return replace(replayer.prompt(trace.settings, search, without), tools=())


def _borrowed(
    text: str, elsewhere: str, with_it: Sequence[str], without: Sequence[str]
) -> tuple[str, ...]:
    known = set(words(" ".join([elsewhere, *without])))
    uses = Counter(term for reply in with_it for term in set(words(reply)))
    taken = {term for term, count in uses.items() if 2 * count > len(with_it)} - known
    spelled: dict[str, str] = {}
    for word in re.findall(r"\w+", text):
        terms = words(word)
        for term in taken.intersection(terms):
            spelled.setdefault(term, term if len(terms) > 1 else word)
    return tuple(sorted(spelled.values(), key=text.find))


def _notes(
    replayer: Replayer, trace: Trace, model: ChatModel, prompt: Prompt, seeds: int
) -> tuple[str, ...]:
    notes = []
    if model.name != trace.model:
        notes.append(f"The turn was answered by {trace.model}; these replies are {model.name}'s.")
    if prompt.messages != trace.prompt.messages:
        notes += mismatch_reasons(replayer, replayer.run(replayer.settings))
    if trace.prompt.tools:
        notes.append("The turn's tools were not offered, so that none could fetch the memory.")
    if seeds < 4:
        notes.append("With fewer than 4 seeds, only borrowed words can show an effect.")
    return tuple(notes)
