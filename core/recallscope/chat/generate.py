"""Asks the model, runs the tools it calls, and asks again until it answers."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from recallscope.chat.prepare import Prepared
from recallscope.chat.question import HandOver, Question
from recallscope.chat.stopwatch import Stopwatch
from recallscope.context.draft import Draft
from recallscope.context.history import round_trips
from recallscope.context.render import Built, build
from recallscope.context.request import asker, chat_request
from recallscope.context.tools import run_tool
from recallscope.errors import ModelError
from recallscope.models.chat import (
    ChatModel,
    Completion,
    ImagesUnsupportedError,
    PromptTooLongError,
    Thought,
    ToolsUnsupportedError,
    answer,
    too_long,
)
from recallscope.records.memory import MAX_MESSAGE_CHARACTERS, new_id
from recallscope.records.messages import Message, Prompt, ToolCall, ToolUse
from recallscope.records.recall import Fallback, Search

_SMALLEST_BUDGET = 200


@dataclass(kw_only=True)
class Exchange:
    """A turn's requests and answers so far."""

    model: str
    draft: Draft
    prompts: list[Prompt] = field(default_factory=list)
    completions: list[Completion] = field(default_factory=list)
    uses: list[ToolUse] = field(default_factory=list)
    fallbacks: list[Fallback] = field(default_factory=list)

    @property
    def reply(self) -> str:
        """All that the model said, around its tool calls too."""
        return "\n\n".join(done.text for done in self.completions if done.text)


def generate(
    model: ChatModel, prepared: Prepared, search: Search, built: Built, watch: Stopwatch
) -> Generator[str | ToolUse, None, Exchange | HandOver]:
    """Yield the reply's text and each tool call as they come. `built` is the first prompt."""
    question = prepared.question
    exchange = Exchange(model=model.name, draft=prepared.draft)
    ask = asker(model, question.settings, question.cancelled)

    def rebuild(**changes: Any) -> Built:
        exchange.draft = replace(exchange.draft, **changes)
        with watch("prompt"):
            return build(exchange.draft, search, ask)

    limit = question.settings.tool_steps
    for step in range(limit + 1):
        with watch("generate"):
            calls = yield from _request(model, question, exchange, built, rebuild, watch)
        if not calls or step == limit:
            break
        calls = tuple(replace(call, id=call.id or f"call_{new_id()}") for call in calls)
        if question.client.tools:
            return HandOver(completion=replace(exchange.completions[-1], tool_calls=calls))
        for call in calls:
            with watch("tools"):
                use = run_tool(prepared.tools, call, step=step, tokens=exchange.draft.budget // 2)
            exchange.uses.append(use)
            yield use
        steps = (*question.client.steps, *round_trips(exchange.uses, question.id))
        if step + 1 == limit:
            reason = (
                f"The model reached the limit of {limit} tool steps, and answered without more."
            )
            exchange.fallbacks.append(Fallback("tools", reason))
        built = rebuild(steps=steps, tools=() if step + 1 == limit else exchange.draft.tools)
    if not exchange.reply:
        raise ModelError(_why_empty(model, exchange.completions[-1]))
    if len(exchange.reply) > MAX_MESSAGE_CHARACTERS:
        raise too_long(model)
    return exchange


def _request(
    model: ChatModel,
    question: Question,
    exchange: Exchange,
    built: Built,
    rebuild: Callable[..., Built],
    watch: Stopwatch,
) -> Generator[str, None, Sequence[ToolCall]]:
    """One answer. A prompt that the server refuses is built again in a form that it takes."""
    images, relay = question.client.images, _Relay("\n\n" if exchange.reply else "", watch)
    while True:
        exchange.draft = replace(exchange.draft, state=built.state)
        request = replace(
            chat_request(question.settings, built.prompt, options=question.options),
            messages=with_images(built.prompt.messages, images),
            format=question.format,
            cancelled=question.cancelled,
        )
        changes: Mapping[str, Any] = {}
        try:
            done = yield from relay.forward(answer(model, request))
            break
        except PromptTooLongError:
            budget = sum(built.prompt.tokens.values()) * 2 // 3
            if relay.has_text or budget < _SMALLEST_BUDGET:  # a second reply would join the first
                raise
            changes = {"budget": budget}
            reason = f"The server found the prompt too long, so it was cut to {budget:,} tokens."
            exchange.fallbacks.append(Fallback("prompt", reason))
        except ToolsUnsupportedError:
            if relay.has_text or not exchange.draft.tools:
                raise
            changes = {"tools": ()}
            reason = f"{model.name} cannot call tools, so it answered without them."
            exchange.fallbacks.append(Fallback("tools", reason))
        except ImagesUnsupportedError:
            if relay.has_text or not images:
                raise
            images = {}
            reason = f"{model.name} cannot see images, so it was only told that there was one."
            exchange.fallbacks.append(Fallback("prompt", reason))
        built = rebuild(**changes)
    exchange.prompts.append(built.prompt)
    exchange.completions.append(done)
    exchange.fallbacks += [*built.fallbacks, *done.fallbacks]
    return done.tool_calls


def with_images(
    messages: Sequence[Message], images: Mapping[str, tuple[str, ...]]
) -> tuple[Message, ...]:
    """Each of the user's messages with the images of its source."""
    return tuple(
        replace(m, images=images[m.source]) if m.role == "user" and m.source in images else m
        for m in messages
    )


class _Relay:
    """Passes a stream on. `gap` goes first, to separate it from text before a tool call."""

    def __init__(self, gap: str, watch: Stopwatch) -> None:
        self._gap, self._watch, self.has_text = gap, watch, False

    def forward(self, stream: Generator[str, None, Completion]) -> Generator[str, None, Completion]:
        with closing(stream):
            while True:
                try:
                    piece = next(stream)
                except StopIteration as end:
                    completion: Completion = end.value
                    return completion
                if isinstance(piece, Thought):
                    yield piece
                    continue
                gap = "" if self.has_text else self._gap
                self.has_text = True
                self._watch.mark_first_word()
                yield gap + piece


def _why_empty(model: ChatModel, last: Completion) -> str:
    if last.tool_calls:
        return f"{model.name} kept calling tools and gave no reply; raise the setting tool_steps."
    if last.finish == "length":
        return f"{model.name} ran out of tokens before it replied; raise the setting reply_tokens."
    return f"{model.name} gave an empty reply; try again."
