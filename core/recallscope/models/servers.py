"""From settings to a chat model, and whether it is ready."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from recallscope.errors import ModelError, SettingsError
from recallscope.models.chat import ChatModel
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.settings import Settings

if TYPE_CHECKING:
    from recallscope.models.ollama import OllamaModel
    from recallscope.models.openai import OpenAIModel

Backend = Literal["ollama", "openai", "builtin"]
BUILTIN = "builtin"  # as a model's name, it stands for the built-in one
_STATUS_SECONDS = 2


@dataclass(frozen=True, kw_only=True)
class Status:
    """Whether a model can answer now. If it is not `ready`, `advice` says how to mend that."""

    backend: Backend
    model: str
    address: str = ""
    reachable: bool = False
    installed: tuple[str, ...] = ()
    ready: bool = False
    advice: str = ""


@dataclass(frozen=True, kw_only=True)
class Servers:
    """Where models are served. None of this is ever written to a store."""

    ollama: str | None = None
    openai: str | None = None
    api_key: str | None = field(default=None, repr=False)

    def backend(self, settings: Settings) -> Backend:
        """The setting, unless only the other kind of server was given an address."""
        if BUILTIN in (settings.backend, settings.model):
            return "builtin"
        if bool(self.ollama) != bool(self.openai):
            return "ollama" if self.ollama else "openai"
        return settings.backend

    def model(self, settings: Settings) -> ChatModel:
        """The model that `settings` name. Nothing is loaded or asked until it is used."""
        from recallscope.models.builtin import BuiltinModel

        return BuiltinModel() if self.backend(settings) == "builtin" else self._served(settings)

    def status(self, settings: Settings) -> Status:
        """Ask the server, for two seconds at most."""
        status = Status(backend=self.backend(settings), model=settings.model)
        if status.backend == "builtin":
            return _builtin_status()
        try:
            served = replace(self._served(settings), silence=_STATUS_SECONDS)
            status = replace(status, address=served.endpoint.shown)
            installed = tuple(served.installed())
        except (ModelError, SettingsError) as error:
            return replace(status, advice=str(error))
        ready = is_installed(settings.model, installed)
        advice = "" if ready else str(served.missing())
        return replace(status, reachable=True, installed=installed, ready=ready, advice=advice)

    def pull(self, settings: Settings, progress: OnProgress = ignore_progress) -> None:
        """Download the model that `settings` name; the built-in one is also loaded."""
        from recallscope.models.builtin import BuiltinModel
        from recallscope.models.ollama import OllamaModel

        model = self.model(settings)
        if not isinstance(model, BuiltinModel | OllamaModel):
            raise ModelError("Models cannot be pulled through an OpenAI-compatible server.")
        model.pull(progress)

    def _served(self, settings: Settings) -> "OllamaModel | OpenAIModel":
        from recallscope.models.ollama import OllamaModel, ollama_endpoint
        from recallscope.models.openai import OpenAIModel, openai_endpoint

        name, silence = settings.model.strip(), settings.timeout_seconds
        if not name:
            raise SettingsError("The setting model is empty; name the model that should answer.")
        if self.backend(settings) == "ollama":
            return OllamaModel(
                ollama_endpoint(self.ollama), name, silence, settings.keep_alive_minutes
            )
        return OpenAIModel(openai_endpoint(self.openai, self.api_key), name, silence)


def is_installed(name: str, installed: Iterable[str]) -> bool:
    """Whether a listing has the model. Ollama ignores case, and adds the tag `latest`."""
    return not {name.lower(), f"{name.lower()}:latest"}.isdisjoint(map(str.lower, installed))


def _builtin_status() -> Status:
    from recallscope.models.builtin import BuiltinModel

    model = BuiltinModel()
    ready = model.downloaded() is not None
    return Status(
        backend="builtin",
        model=model.name,
        reachable=True,
        installed=(model.name,) if ready else (),
        ready=ready,
        advice="" if ready else "The built-in model is downloaded at first use (up to 1.5 GB).",
    )
