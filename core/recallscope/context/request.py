"""From a prompt to a request for the model."""

from collections.abc import Callable, Mapping
from typing import Any

from recallscope.context.window import Ask
from recallscope.errors import ModelError
from recallscope.models.chat import ChatModel, ChatRequest, complete
from recallscope.models.tokens import message_tokens
from recallscope.records.messages import Message, Prompt
from recallscope.settings import Settings
from recallscope.text.tokens import clip_middle


def chat_request(
    settings: Settings, prompt: Prompt, *, options: Mapping[str, Any] | None = None
) -> ChatRequest:
    """The request of a chat turn. `options` are sampling options, by Ollama's names."""
    return ChatRequest(
        messages=prompt.messages,
        tools=prompt.tools,
        context_tokens=settings.context_tokens,
        reply_tokens=settings.reply_tokens,
        options={"temperature": settings.reply_temperature, **(options or {})},
        think=settings.think,
    )


def asker(model: ChatModel, settings: Settings, cancelled: Callable[[], bool] | None) -> Ask:
    """A plugin's way to the model. It raises `ModelError` unless the answer is whole."""

    def ask(instruction: str, text: str, reply_tokens: int) -> str:
        reply_tokens = min(reply_tokens, settings.context_tokens // 2)
        system = Message("system", clip_middle(instruction, settings.context_tokens // 4))
        room = settings.context_tokens - reply_tokens - message_tokens([system]) - 48
        request = ChatRequest(
            messages=[system, Message("user", clip_middle(text, room))],
            context_tokens=settings.context_tokens,
            reply_tokens=reply_tokens,
            purpose="summary",
            options={"temperature": 0.2},
            cancelled=cancelled,
        )
        completion = complete(model, request)
        if completion.finish == "length":
            raise ModelError(f"The answer of {model.name} was cut off at {reply_tokens} tokens.")
        if not completion.text:
            raise ModelError(f"The answer of {model.name} was empty.")
        return completion.text

    return ask
