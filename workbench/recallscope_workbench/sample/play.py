"""Playing the script. Only the model's words and the clock are scripted.

The history is stored first, so that it can be explored at once. Each turn is then run by the real
pipeline, on memory as it stood before its pair, which gives its trace.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.models.scripted import ScriptedModel
from recallscope.reading.read import reader_of
from recallscope.records.memory import Conversation, Pair, new_id
from recallscope.records.profile import ProfileMark
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.recall import Check
from recallscope.runtime import Runtime
from recallscope.store.entries import Entry
from recallscope.turn import trace_of_stored
from recallscope_workbench.sample.script import Scene, ScriptedConversation, ScriptedTurn

_SECONDS_TO_THINK = 40
_CHARACTERS_A_SECOND = 3
_EXPANSION_WEIGHT = 0.3  # so that the sample shows expansion, which is off by default
Line = tuple[ScriptedConversation, Scene, ScriptedTurn, datetime]


def write_history(memory: Memory, script: Sequence[ScriptedConversation], tell: OnProgress) -> None:
    """Fill a scratch store. The last conversation stays open, so its buffer is still filling."""
    runtime, lines = runtime_of(memory), list(_lines(script))
    store, summaries, now = runtime.store, list[str](), datetime.min
    runtime.clock = lambda: now
    runtime.own_model = ScriptedModel(lambda request: summaries.pop(0))
    tell(Progress("Storing the scripted sample", 0, len(lines)))
    pairs = [_pair(*line) for line in lines]
    puts = runtime.embed(pairs)  # these two in batches, which is quicker than one by one
    reader_of(store.snapshot(), runtime.embedder).sentences([pair.input for pair in pairs])
    for done, ((conversation, scene, turn, time), put) in enumerate(zip(lines, puts, strict=True)):
        now = time
        if turn is conversation.turns[0]:
            store.commit(Conversation(id=conversation.id, title=conversation.title))
        if turn is scene.turns[0]:
            memory.configure(expansion_weight=_EXPANSION_WEIGHT, **scene.settings)
        store.commit(put)
        if turn is conversation.turns[-1] and conversation is not script[-1]:
            memory.leave_conversation(conversation.id)
        if turn.summary:
            summaries[:] = [turn.summary, turn.megasummary]
            memory.summarise()
        tell(Progress("Storing the scripted sample", done + 1, len(lines)))
    _curate(memory, {pair.id: turn for pair, (_, _, turn, _) in zip(pairs, lines, strict=True)})


def add_traces(runtime: Runtime, script: Sequence[ScriptedConversation], tell: OnProgress) -> None:
    """They land together at the end. A pair that has been forgotten gets none."""
    entries: dict[str, list[Entry]] = {}
    lines = list(_lines(script))[: runtime.store.snapshot().pairs.size]
    for seed, (conversation, scene, turn, time) in enumerate(lines):
        tell(Progress("Running the sample's turns for their traces", seed, len(lines)))
        pair = runtime.store.snapshot().pairs[seed]
        if (pair.input, pair.reply) == (turn.input, turn.reply):
            expansion = f"{conversation.subject} {scene.topic} {turn.gist}"
            entries[pair.id] = trace_of_stored(_scripted(runtime, time, expansion), pair, seed)
    with runtime.store.transaction() as transaction:
        now = transaction.snapshot
        known = {turn.id for turn in now.every_turn}  # another process may have been quicker
        for id in (id for id in entries if id not in known and now.get(id).text):
            transaction.add(*entries[id])


def _scripted(runtime: Runtime, time: datetime, expansion: str) -> Runtime:
    return replace(runtime, clock=lambda: time, own_model=ScriptedModel(lambda _: expansion))


def _lines(script: Sequence[ScriptedConversation]) -> Iterator[Line]:
    for conversation in script:
        for scene in conversation.scenes:
            time = scene.time
            for turn in scene.turns:
                typing = len(turn.input) // _CHARACTERS_A_SECOND
                time += timedelta(seconds=_SECONDS_TO_THINK + typing)
                yield conversation, scene, turn, time


def _pair(conversation: ScriptedConversation, _: Scene, turn: ScriptedTurn, time: datetime) -> Pair:
    return Pair(
        id=new_id(),
        conversation=conversation.id,
        input=turn.input,
        reply=turn.reply,
        time=time,
        origin="sample",
        model=ScriptedModel.name,
    )


def _curate(memory: Memory, turns: dict[str, ScriptedTurn]) -> None:
    store = runtime_of(memory).store
    memory.pin([id for id, turn in turns.items() if turn.pinned])
    memory.prune([id for id, turn in turns.items() if turn.pruned])
    checks = (Check(id=new_id(), question=t.check, expected=(id,)) for id, t in turns.items())
    store.commit(*(check for check in checks if check.question))
    # The script has no close readings, and a real model should not be set to work on a sample.
    store.commit(ProfileMark(id="model", position=store.snapshot().position))
