"""Settings for the chat model and its prompt."""

from typing import Literal

from recallscope.settings.fields import Group, setting


class ChatSettings(Group):
    """Model and prompt"""

    persona: str = setting(
        "You are a helpful assistant with a long memory.",
        "Persona",
        "Who the assistant is; it opens the system prompt.",
        multiline=True,
    )
    backend: Literal["ollama", "openai", "builtin"] = setting(
        "ollama", "Model server", "Ollama, an OpenAI-compatible server, or the built-in model."
    )
    model: str = setting("qwen3:4b-instruct", "Model", "The model that answers and summarises.")
    context_tokens: int = setting(
        8192, "Context size", "Tokens for prompt and reply together.", low=512, high=1_048_576
    )
    reply_tokens: int = setting(
        1024, "Reply size", "Tokens kept free for the reply.", low=1, high=65_536
    )
