"""From settings to a chat model."""

from dataclasses import dataclass, field

from recallscope.errors import ModelUnavailableError
from recallscope.models.chat import ChatModel
from recallscope.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Servers:
    """Where models are served. None of this is ever written to a store."""

    ollama: str | None = None
    openai: str | None = None
    api_key: str | None = field(default=None, repr=False)

    def model(self, settings: Settings) -> ChatModel:
        """The model that `settings` name."""
        raise ModelUnavailableError(f"No {settings.backend} server is known.")
