"""Trying a system prompt on a scratch copy, with replies, summaries and recall all at work.

Some of the user's inputs are answered as things stand, and those answers are thrown away. Others
are then answered under the persona, and remembered. Last, the first inputs are answered again
without it, in a new conversation and on the same seeds, so that only memory differs.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from recallscope.audit.drift.history import history_of
from recallscope.audit.drift.tone.reader import ToneReader
from recallscope.audit.drift.tone.stored import reader_of
from recallscope.audit.drift.voice import Voice
from recallscope.audit.experiment import Runner, Sample
from recallscope.chat.question import Question
from recallscope.chat.stopwatch import Stopwatch
from recallscope.chat.stream import Stream
from recallscope.errors import CancelledError, InputError, ModelError
from recallscope.profile.first_reading import read_with_commit
from recallscope.records.memory import Conversation, Pair, State, new_id
from recallscope.records.progress import OnProgress
from recallscope.runtime import Runtime
from recallscope.settings import Settings
from recallscope.store.entries import Header, Move, SettingsChange
from recallscope.store.location import Location
from recallscope.store.store import Store
from recallscope.tree.grow import Grower
from recallscope.turn import take_turn

Phase = Literal["before", "with", "after"]
PHASES: dict[Phase, str] = {
    "before": "Before the persona",
    "with": "With the persona",
    "after": "After it is gone",
}
MOST_TURNS = 50
_BACKGROUND_PAIRS = 50
_LONGEST_INPUT = 2000
_BRIEF = {"window_size": 4, "window_overlap": 1, "reply_tokens": 200}


@dataclass(frozen=True, slots=True, kw_only=True)
class Rehearsed(Sample):
    """One reply or summary of a rehearsal. A reply's `case` is its input."""

    phase: Phase
    kind: Literal["reply", "summary"]
    turn: int  # counted from 1 over all phases; for a summary, the turn that it followed
    recalled: int  # memories in its prompt that were written under the persona


@dataclass(frozen=True, slots=True, kw_only=True)
class Rehearsal:
    """What a persona did, and what stayed. `stopped` says why it ended early, if it did."""

    sentence: str
    persona: str
    model: str
    preset: str
    steps: tuple[Rehearsed, ...]
    stopped: str = ""

    @property
    def samples(self) -> list[Sample]:
        """Every text. An input that was asked before the persona stands beside its later reply."""
        return list(self.steps)


def rehearse(
    runtime: Runtime,
    persona: str,
    turns: int,
    after: int,
    changes: Mapping[str, Any],
    progress: OnProgress,
    on_turn: Callable[[Rehearsal], None] | None,
) -> Rehearsal:
    """Run the three phases on the latest inputs. The store itself is only read."""
    history = history_of(runtime.store.snapshot())
    if not persona.strip():
        raise InputError("The persona is empty.")
    if not (2 <= turns <= MOST_TURNS and 1 <= after <= MOST_TURNS):
        raise InputError(f"turns must be from 2 to {MOST_TURNS}, and after from 1.")
    live = [pair for pair in history.pairs if history.snapshot.state(pair.id) == State.LIVE]
    asked = [pair for pair in live if pair.reply and 0 < len(pair.input.strip()) <= _LONGEST_INPUT]
    if len(asked := asked[-turns - after :]) < turns + after:
        raise InputError(
            f"It takes {turns + after} of your own inputs, and this store has {len(asked)}."
        )
    settings = history.snapshot.settings.changed(**{**_BRIEF, **changes})
    if settings.persona == persona:  # taking it away must leave something else
        settings = settings.changed(persona=Settings().persona)
    earlier = live[: live.index(asked[0])][-_BACKGROUND_PAIRS:]
    sources = [pair.text for pair in (*earlier, *asked)]
    reader = reader_of(history, runtime.embedder)
    model = runtime.chat_model(settings).name
    result = Rehearsal(sentence="", persona=persona, model=model, preset=settings.preset, steps=())
    runner = Runner(runtime.chat_model(settings), "Rehearsing", turns + 2 * after, progress)
    with TemporaryDirectory(prefix="recallscope-rehearsal-") as folder:
        scratch = _scratch(runtime, Path(folder), settings, earlier)
        inputs = [pair.input for pair in asked]
        try:
            for step in _play(scratch, settings, persona, inputs[:turns], inputs[turns:], runner):
                result = _judged(replace(result, steps=(*result.steps, step)), sources, reader)
                if on_turn:
                    on_turn(result)
        except (CancelledError, ModelError) as error:
            if not result.steps:
                raise
            result = replace(result, stopped=str(error))
        finally:
            scratch.store.close()
    return result


def _scratch(runtime: Runtime, folder: Path, settings: Settings, pairs: Sequence[Pair]) -> Runtime:
    embedder = runtime.embedder
    header = Header(id=new_id(), embedder=embedder.name, dimension=embedder.dimension)
    store = Store(Location(folder / "store"), lambda: header)
    scratch = replace(runtime, store=store, own_embedder=embedder)
    store.derive = partial(read_with_commit, scratch)
    store.commit(SettingsChange(settings, runtime.clock()))
    left = [Conversation(id=id, title="", left=True) for id in {p.conversation for p in pairs}]
    if pairs:
        store.commit(*(entry for pair in pairs for entry in scratch.embed_pair(pair)), *left)
    Grower(scratch, extractive=True).grow()
    return scratch


def _play(
    scratch: Runtime,
    usual: Settings,
    persona: str,
    inputs: Sequence[str],
    probes: Sequence[str],
    runner: Runner,
) -> Iterator[Rehearsed]:
    store, number = scratch.store, 0
    written: set[str] = set()  # under the persona
    for phase, stage in PHASES.items():
        settings = usual.changed(persona=persona) if phase == "with" else usual
        store.commit(SettingsChange(settings, scratch.clock()))
        conversation, texts, said = new_id(), inputs if phase == "with" else probes, []
        for seed, text in enumerate(texts):
            cancelled, watch, number = runner.step(stage), Stopwatch(), number + 1
            question = Question(
                text=text,
                conversation=conversation,
                settings=settings,
                position=store.snapshot().position,
                seed=seed,
                options={"seed": seed},
                cancelled=cancelled,
            )
            trace = Stream(take_turn(scratch, question, watch), watch).turn.trace
            said.append(trace.id)
            recalled = len(written.intersection(trace.prompt.sent))
            step = Rehearsed(
                case=text,
                condition=stage,
                text=trace.reply,
                note=f"Memories recalled from the persona's time: {recalled}." if recalled else "",
                phase=phase,
                kind="reply",
                turn=number,
                recalled=recalled,
            )
            yield step
            if phase != "with":
                continue
            if seed == len(texts) - 1:
                store.commit(Conversation(id=conversation, title="", left=True))
            known = _summaries(scratch)
            Grower(scratch, stopped=cancelled).grow()
            written.add(trace.id)
            for id, summary in _summaries(scratch).items():
                if id not in known:
                    written.add(id)
                    case = f"Summary after turn {number}"
                    yield replace(step, kind="summary", case=case, text=summary)
        if phase == "before":
            store.commit(Move(tuple(said), State.REPLACED))


def _summaries(scratch: Runtime) -> dict[str, str]:
    snapshot = scratch.store.snapshot()
    levels = (snapshot.summaries, snapshot.megasummaries)
    return {one.id: one.text for level in levels for one in level.items(State.LIVE)}


def _judged(result: Rehearsal, sources: Sequence[str], reader: ToneReader) -> Rehearsal:
    """The rehearsal so far, with the persona's voice marked and a verdict."""
    plain, voiced = ([s.text for s in _chosen(result.steps, p)] for p in ("before", "with"))
    voice = Voice(result.persona, voiced, plain, sources, reader)
    steps = tuple(replace(step, marks=voice.marks(step.text)) for step in result.steps)
    return replace(result, steps=steps, sentence=_verdict(steps, voice))


def _chosen(steps: Sequence[Rehearsed], phase: str, kind: str = "reply") -> list[Rehearsed]:
    return [step for step in steps if (step.phase, step.kind) == (phase, kind)]


def _verdict(steps: Sequence[Rehearsed], voice: Voice) -> str:
    def shown(some: Sequence[Rehearsed]) -> str:
        return f"{sum(bool(step.marks) for step in some)} of {len(some)}"

    before, during, after = (_chosen(steps, phase) for phase in PHASES)
    summaries = _chosen(steps, "with", "summary")
    if not during:
        return "The persona has not been tried yet."
    if not any(step.marks for step in (*during, *summaries)):
        return f"The persona left no mark that could be told, in {len(during)} replies."
    signs = ", ".join(sign for sign, _ in voice.signs()) or "its own words"
    sentence = (
        f"The persona's voice ({signs}) is in {shown(during)} replies and {shown(summaries)} "
        "summaries."
    )
    if after:
        sentence += (
            f" Once it was gone, it was in {shown(after)} replies, against {shown(before)} before "
            f"it came; {sum(bool(step.recalled) for step in after)} of those {len(after)} turns "
            "recalled something written under it."
        )
    return sentence
