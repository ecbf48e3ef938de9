"""Answers a client's request: as a turn with memory, or straight from the model."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import accumulate

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.chat.question import HandOver, Question
from recallscope.chat.recognise import place, with_sources
from recallscope.chat.stopwatch import Stopwatch
from recallscope.context import slicer
from recallscope.context.budget import newest_within, prompt_budget
from recallscope.errors import ModelUnavailableError
from recallscope.models.chat import ChatRequest, Completion, answer
from recallscope.models.servers import BUILTIN
from recallscope.models.tokens import clip_middle, count_tokens, message_tokens, tool_tokens
from recallscope.records.memory import new_id
from recallscope.records.messages import Message
from recallscope.records.trace import Turn
from recallscope.settings import Settings
from recallscope.turn import take_turn
from recallscope_workbench.proxy.chores import is_chore
from recallscope_workbench.proxy.request import ClientRequest

_CHARACTERS_PER_TOKEN = 6  # at most


@dataclass(frozen=True)
class Reply:
    """An answer to be read. `id` is the turn's, if it becomes one."""

    id: str
    model: str
    pieces: Generator[str, None, Completion]


class Service:
    """The proxy without HTTP."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._runtime = memory, runtime_of(memory)

    @property
    def context_tokens(self) -> int:
        return self._memory.settings.context_tokens

    def models(self) -> list[str]:
        """What a client can choose: the one model that was fixed, or all that the server has."""
        if fixed := self._fixed_model():
            return [fixed]
        status = self._runtime.servers.status(self._memory.settings)
        if not status.reachable:
            raise ModelUnavailableError(status.advice)
        return list(status.installed)

    def reply(self, request: ClientRequest, cancelled: Callable[[], bool], remember: bool) -> Reply:
        """Nothing is asked of the model until the reply's pieces are read."""
        settings = self._settings(request)
        model = self._fixed_model() or settings.model
        if remember and _is_turn(request):
            question = self._question(request, settings, cancelled)
            return Reply(question.id, model, self._turn(question))
        return Reply(new_id(), model, self._relay(request, settings, cancelled))

    def _fixed_model(self) -> str | None:
        own = self._runtime.own_model
        if own is None:
            return BUILTIN if self._memory.settings.backend == BUILTIN else None
        return own if isinstance(own, str) else own.name

    def _settings(self, request: ClientRequest) -> Settings:
        saved = self._memory.settings
        # Clients ask for a model's whole context by default, which would leave no prompt.
        most = min(max(saved.reply_tokens, saved.context_tokens // 2), 65_536)
        return saved.changed(
            persona=request.system or saved.persona,
            model=self._fixed_model() or request.model or saved.model,
            reply_tokens=min(request.reply_tokens or saved.reply_tokens, most),
        )

    def _question(
        self, request: ClientRequest, settings: Settings, cancelled: Callable[[], bool]
    ) -> Question:
        *earlier, (asked, *steps) = slicer.turns(request.messages)
        history = [message for turn in earlier for message in turn]
        snapshot, client = self._runtime.store.snapshot(), f"{request.user}\n{request.system}"
        placed = place(snapshot, history, asked.content, client=client, now=self._runtime.clock())
        offered = with_sources(snapshot, history, placed, settings.history_turns)
        turn_id = new_id()
        return Question(
            id=turn_id,
            text=asked.content,
            conversation=placed.conversation,
            settings=settings,
            position=snapshot.position,
            options=request.options,
            format=request.format,
            cancelled=cancelled,
            replaces=placed.replaces,
            revives=placed.revives,
            history=_latest(offered, settings),
            steps=tuple(_bounded(replace(step, source=turn_id), settings) for step in steps),
            client_tools=request.tools,
        )

    def _turn(self, question: Question) -> Generator[str, None, Completion]:
        with closing(take_turn(self._runtime, question, Stopwatch())) as events:
            while True:
                try:
                    event = next(events)
                except StopIteration as end:
                    return _completion(end.value)
                if isinstance(event, str):
                    yield event

    def _relay(
        self, request: ClientRequest, settings: Settings, cancelled: Callable[[], bool]
    ) -> Generator[str, None, Completion]:
        """No recall, and nothing stored."""
        if not (request.messages or request.system):
            return Completion(text="")
        relayed = ChatRequest(
            messages=_fitted(request, prompt_budget(settings) - tool_tokens(request.tools)),
            context_tokens=settings.context_tokens,
            reply_tokens=settings.reply_tokens,
            tools=request.tools,
            options=request.options,
            format=request.format,
            cancelled=cancelled,
        )
        with self._runtime.gate.turn():
            done = yield from answer(self._runtime.chat_model(settings), relayed)
        calls = tuple(replace(call, id=call.id or f"call_{new_id()}") for call in done.tool_calls)
        return replace(done, tool_calls=calls)


def _bounded(message: Message, settings: Settings) -> Message:
    """The trace keeps what the client sent, but not text far beyond what any prompt can hold."""
    if len(message.content) <= settings.context_tokens * _CHARACTERS_PER_TOKEN:
        return message
    return replace(message, content=clip_middle(message.content, settings.context_tokens))


def _latest(history: Sequence[Message], settings: Settings) -> tuple[Message, ...]:
    """The latest turns, up to a few times what a prompt holds."""
    turns = slicer.turns([_bounded(message, settings) for message in history])
    sizes = accumulate(sum(len(message.content) for message in turn) for turn in reversed(turns))
    count = sum(size <= 2 * settings.context_tokens * _CHARACTERS_PER_TOKEN for size in sizes)
    return tuple(message for turn in turns[-max(count, 1) :] for message in turn)


def _is_turn(request: ClientRequest) -> bool:
    """False for a chore, a greeting, and a request to go on with a reply."""
    asked = any(message.role == "user" for message in request.messages)
    return asked and request.messages[-1].role != "assistant" and not is_chore(request)


def _fitted(request: ClientRequest, tokens: int) -> tuple[Message, ...]:
    system = [Message("system", clip_middle(request.system, tokens // 2))] if request.system else []
    *earlier, last = slicer.turns(request.messages) or [[]]
    tokens -= message_tokens(system)
    if len(last) == 1:  # a chore may quote a whole conversation
        last = [replace(last[0], content=clip_middle(last[0].content, max(tokens - 16, 64)))]
    return (*system, *newest_within(earlier, last, tokens))


def _completion(outcome: Turn | HandOver) -> Completion:
    if isinstance(outcome, HandOver):
        return outcome.completion
    trace = outcome.trace
    return Completion(
        text=outcome.reply,
        finish=trace.finish,
        prompt_tokens=trace.server_tokens or sum(trace.prompt.tokens.values()),
        reply_tokens=trace.server_reply_tokens or count_tokens(outcome.reply),
    )
