"""Answers a client's request: as a turn with memory, or straight from the model."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.chat.client_history import with_history
from recallscope.chat.question import ClientTurn, HandOver, Question
from recallscope.chat.recognise import Placement, answered_again, recognise
from recallscope.chat.stopwatch import Stopwatch
from recallscope.context import slicer
from recallscope.context.budget import newest_within, prompt_budget, shorten_results
from recallscope.errors import ModelUnavailableError
from recallscope.models.chat import ChatRequest, Completion, Thought, answer
from recallscope.models.network import Endpoint
from recallscope.models.ollama import OllamaModel
from recallscope.models.openai import OpenAIModel
from recallscope.models.servers import BUILTIN
from recallscope.models.tokens import message_tokens, tool_tokens
from recallscope.records.memory import new_id
from recallscope.records.messages import Message
from recallscope.records.trace import Turn
from recallscope.runtime import Runtime
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.tokens import clip_middle, count_tokens
from recallscope.turn import take_turn
from recallscope_workbench.proxy import clients
from recallscope_workbench.proxy.bypassed import Bypass, note_bypass
from recallscope_workbench.proxy.clients import ParsedRequest
from recallscope_workbench.proxy.request import ClientRequest
from recallscope_workbench.proxy.stores import Stores

_HEADER_OFF = "It came with the header X-Recallscope-Memory: off."


@dataclass(frozen=True)
class Reply:
    """An answer to be read. `id` is the turn's, if it becomes one."""

    id: str
    model: str
    pieces: Generator[str, None, Completion]


class Service:
    """The proxy without HTTP."""

    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._memory, self._runtime = stores.base, runtime_of(stores.base)
        self._suffixes = clients.InputSuffixes()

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

    def server_route(self, route: str) -> tuple[Endpoint, str] | None:
        """The model server and its address for a route such as `api/embed`, if it has that."""
        model = self._runtime.chat_model(self._memory.settings)
        if isinstance(model, OllamaModel):
            return model.endpoint, f"{model.url}/{route}"
        if isinstance(model, OpenAIModel) and route.startswith("v1/"):
            return model.endpoint, model.endpoint.address.rstrip("/") + route.removeprefix("v1")
        return None

    def reply(self, request: ClientRequest, cancelled: Callable[[], bool], remember: bool) -> Reply:
        """Nothing is asked of the model until the reply's pieces are read."""
        parsed, turn_id = clients.read(request, self._suffixes), new_id()
        settings = self._settings(self._memory, request, parsed)
        if reason := parsed.bypass if remember else _HEADER_OFF:
            pieces = self._relay(request, parsed, settings, reason, cancelled)
        else:
            pieces = self._turn(request, parsed, turn_id, cancelled)
        return Reply(turn_id, settings.model, pieces)

    def _fixed_model(self) -> str | None:
        own = self._runtime.own_model
        if own is None:
            return BUILTIN if self._memory.settings.backend == BUILTIN else None
        return own if isinstance(own, str) else own.name

    def _settings(self, memory: Memory, request: ClientRequest, parsed: ParsedRequest) -> Settings:
        saved = memory.settings
        # Clients ask for a model's whole context by default, which would leave no prompt.
        most = min(max(saved.reply_tokens, saved.context_tokens // 2), 65_536)
        return saved.changed(
            persona=parsed.system or saved.persona,
            model=self._fixed_model() or request.model or saved.model,
            reply_tokens=min(request.reply_tokens or saved.reply_tokens, most),
            think=saved.think if request.think is None else request.think,
        )

    def _turn(
        self,
        request: ClientRequest,
        parsed: ParsedRequest,
        turn_id: str,
        cancelled: Callable[[], bool],
    ) -> Generator[str, None, Completion]:
        with self._stores.using(request, parsed) as memory:
            runtime, snapshot = runtime_of(memory), snapshot_of(memory)
            question = Question(
                id=turn_id,
                text=parsed.typed,
                conversation="",
                settings=self._settings(memory, request, parsed),
                position=snapshot.position,
                options=request.options,
                format=request.format,
                cancelled=cancelled,
                client=ClientTurn(is_recognised=True, tools=request.tools, prefill=parsed.prefill),
            )
            placed = _place_in_conversation(runtime, snapshot, request, parsed, question.settings)
            question = with_history(
                snapshot, question, placed, parsed.history, parsed.current, parsed.typed_history
            )
            with closing(take_turn(runtime, question, Stopwatch())) as events:
                written: list[str] = []
                while True:
                    try:
                        event = next(events)
                    except StopIteration as end:
                        return _completion(end.value, "".join(written) if parsed.prefill else "")
                    if isinstance(event, str):
                        written.append("" if isinstance(event, Thought) else event)
                        yield event

    def _relay(
        self,
        request: ClientRequest,
        parsed: ParsedRequest,
        settings: Settings,
        reason: str,
        cancelled: Callable[[], bool],
    ) -> Generator[str, None, Completion]:
        """No recall, and nothing stored."""
        if not request.messages:
            return Completion(text="")
        size, store = len(request.messages[-1].content), snapshot_of(self._memory).header.id
        now = self._runtime.clock()
        note_bypass(store, Bypass(time=now, reason=reason, model=settings.model, characters=size))
        budget = prompt_budget(settings)
        tools = request.tools if tool_tokens(request.tools) < budget * 3 // 4 else ()
        relayed = ChatRequest(
            messages=_fitted(parsed, budget - tool_tokens(tools)),
            context_tokens=settings.context_tokens,
            reply_tokens=settings.reply_tokens,
            tools=tools,
            options=request.options,
            format=request.format,
            think=bool(request.think),
            cancelled=cancelled,
        )
        with self._runtime.gate.turn():
            done = yield from answer(self._runtime.chat_model(settings), relayed)
        calls = tuple(replace(call, id=call.id or f"call_{new_id()}") for call in done.tool_calls)
        return replace(done, tool_calls=calls)


def _place_in_conversation(
    runtime: Runtime,
    snapshot: Snapshot,
    request: ClientRequest,
    parsed: ParsedRequest,
    settings: Settings,
) -> Placement:
    placed = recognise(
        snapshot,
        parsed.answered,
        parsed.typed,
        client=f"{request.user}\n{request.chat or parsed.system}",
        model=settings.model,
        now=runtime.clock(),
        is_one_chat=bool(request.chat),
    )
    if not parsed.redoes_reply:
        return placed
    return answered_again(snapshot, placed, [Message("user", parsed.typed), *parsed.replies])


def _fitted(parsed: ParsedRequest, tokens: int) -> tuple[Message, ...]:
    system = [Message("system", clip_middle(parsed.system, tokens // 2))] if parsed.system else []
    tokens -= message_tokens(system)
    current, _ = shorten_results(parsed.current, tokens)  # a task may quote a whole conversation
    return (*system, *newest_within(slicer.turns(parsed.history), current, tokens))


def _completion(outcome: Turn | HandOver, continuation: str) -> Completion:
    """A client that sent the start of the reply gets only the `continuation`."""
    if isinstance(outcome, HandOver):
        return outcome.completion
    trace = outcome.trace
    return Completion(
        text=continuation or outcome.reply,
        finish=trace.finish,
        prompt_tokens=trace.server_tokens or sum(trace.prompt.tokens.values()),
        reply_tokens=trace.server_reply_tokens or count_tokens(outcome.reply),
    )
