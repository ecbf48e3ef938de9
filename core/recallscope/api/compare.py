"""Answering one message at several temperatures, and keeping one of the replies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from recallscope.api.chat import ChatMethods
from recallscope.chat.generate import Exchange, generate
from recallscope.chat.question import Question
from recallscope.chat.stopwatch import Stopwatch
from recallscope.errors import InputError, NotFoundError
from recallscope.records.memory import State
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.records.trace import Turn
from recallscope.turn import PendingTurn, begin, finish, get_ready

TEMPERATURES = (0.0, 0.5, 1.0)
_MOST_TEMPERATURES = 6


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """A reply that is not stored until it is kept."""

    temperature: float
    reply: str
    sent: tuple[str, ...]  # ids of the memories in its prompt
    associations: tuple[str, ...]  # those of them that are loose associations
    same_as: float | None  # an earlier temperature that gave this very prompt, and so this reply
    _turn: PendingTurn = field(repr=False)
    _exchange: Exchange = field(repr=False)
    _watch: Stopwatch = field(repr=False)


class CompareMethods(ChatMethods):
    """Answering one message at several temperatures."""

    def compare(
        self,
        text: str,
        temperatures: Sequence[float] = TEMPERATURES,
        *,
        conversation: str | None = None,
        replaces: str = "",
        seed: int | None = None,
        progress: OnProgress = ignore_progress,
        **changes: Any,
    ) -> list[Alternative]:
        """A reply for each recall temperature. Nothing is stored until you `keep` one.

        The model samples with the same seed each time, so the replies differ by their memories.
        The other arguments are those of `chat`.
        """
        if not 0 < len(temperatures) <= _MOST_TEMPERATURES:
            raise InputError(f"Give from 1 to {_MOST_TEMPERATURES} temperatures to compare.")
        if replaces:
            conversation, replaces = self._turn_in_place_of(replaces, conversation)
        question = self._question(text, conversation, seed, changes)
        question = replace(question, replaces=replaces, options={"seed": question.seed % 2**31})
        variants = [question.settings.changed(temperature=one) for one in temperatures]
        found: list[Alternative] = []
        with self._runtime.gate.turn():
            for done, settings in enumerate(variants):
                step = Progress(f"Answering at {settings.temperature:g}", done, len(variants))
                progress(step)
                asked = replace(question, settings=settings)
                found.append(self._alternative(asked, found, partial(progress, step)))
        return found

    def keep(self, alternative: Alternative) -> Turn:
        """Store one result of `compare` as the turn. Its temperature is not saved as a setting."""
        runtime, turn = self._runtime, alternative._turn
        snapshot, id = runtime.store.snapshot(), turn.prepared.question.id
        if turn.prepared.draft.snapshot.header.id != snapshot.header.id:
            raise InputError("That reply was written on another store.")
        if id in snapshot and snapshot.state(id) == State.FORGOTTEN:
            raise NotFoundError("A reply of that comparison was kept, and has been forgotten.")
        kept = finish(runtime, turn, alternative._exchange, alternative._watch)
        if kept.trace.settings.temperature != alternative.temperature:
            raise InputError("Another reply of that comparison was kept already.")
        return kept

    def _alternative(
        self, question: Question, earlier: Sequence[Alternative], tick: Callable[[], None]
    ) -> Alternative:
        runtime, watch = self._runtime, Stopwatch()
        model = runtime.chat_model(question.settings)
        turn = begin(runtime, model, get_ready(runtime, model, question, watch), watch)
        prompt = turn.built.prompt
        twin = next((e for e in earlier if e._turn.built.prompt.messages == prompt.messages), None)
        if twin:
            prompts = [prompt, *twin._exchange.prompts[1:]]
            exchange = replace(twin._exchange, prompts=prompts)
        else:
            pieces = generate(model, turn.prepared, turn.search, turn.built, watch)
            try:
                while next(pieces) is not None:
                    tick()  # the progress callback may raise to cancel
            except StopIteration as end:
                exchange = end.value
            finally:
                pieces.close()
        loose = {one.id for one in turn.search.candidates if one.association}
        return Alternative(
            temperature=question.settings.temperature,
            reply=exchange.reply,
            sent=tuple(prompt.sent),
            associations=tuple(id for id in prompt.sent if id in loose),
            same_as=twin.temperature if twin else None,
            _turn=turn,
            _exchange=exchange,
            _watch=watch,
        )
