"""The seam for short-term memory: what a plugin gets, and how one is found."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, ClassVar

from pydantic import ValidationError

from recallscope.errors import SettingsError
from recallscope.records.messages import Message
from recallscope.settings.fields import Group, setting

__all__ = ["Aids", "Context", "Plugin", "setting"]

GROUP = "recallscope.plugins"
_BUILT_IN = (
    EntryPoint("last_n", "recallscope.context.last_n:LastN", GROUP),
    EntryPoint("agent_summariser", "recallscope.context.summariser:AgentSummariser", GROUP),
)


@dataclass(frozen=True, kw_only=True)
class Context:
    """What is about to be sent. `history` ends with the user's question and its tool calls."""

    history: tuple[Message, ...]
    tools: tuple[dict[str, Any], ...]
    system: str


@dataclass(frozen=True, kw_only=True)
class Aids:
    """What a plugin may use besides the context."""

    tokens: int  # that the returned history may take
    # The plugin's own JSON notes on this conversation. Changes are saved with the turn.
    state: dict[str, Any] = field(default_factory=dict)
    # `ask(instruction, text, reply_tokens)` gives the chat model's answer. It is None in a
    # preview, whose result is never sent and whose changes of `state` are dropped.
    ask: Callable[[str, str, int], str] | None = None


class Plugin(Group):
    """Subclass it; fields declared with `setting` are the plugin's options."""

    name: ClassVar[str]
    description: ClassVar[str]

    @abstractmethod
    def shape(self, context: Context, aids: Aids) -> Context:
        """The history, tools and system prompt as they should be sent."""


def plugins() -> dict[str, type[Plugin]]:
    """Every installed plugin that loads, by name."""
    return {name: found for name, found in _load().items() if not isinstance(found, str)}


def broken_plugins() -> dict[str, str]:
    """Why each of the others does not load."""
    return {name: found for name, found in _load().items() if isinstance(found, str)}


def make_plugin(name: str, options: Mapping[str, Any]) -> Plugin:
    """The plugin of that name, with its options checked."""
    found = _load().get(name)
    if found is None:
        raise SettingsError(f"There is no plugin {name!r}; choose {', '.join(plugins())}.")
    if isinstance(found, str):
        raise SettingsError(f"The plugin {name} cannot be loaded: {found}.")
    try:
        return found(**options)
    except ValidationError as error:
        problem = error.errors()[0]
        option = ".".join(map(str, problem["loc"]))
        raise SettingsError(
            f"The option {option} of the plugin {name} is not valid: {problem['msg'].lower()}."
        ) from None


@cache
def _load() -> dict[str, type[Plugin] | str]:
    found: dict[str, type[Plugin] | str] = {}
    for point in (*_BUILT_IN, *entry_points(group=GROUP)):
        try:
            plugin = point.load()
            if not (issubclass(plugin, Plugin) and plugin.description):
                raise TypeError("it is not a Plugin with a name and a description")
            found.setdefault(plugin.name, plugin)
        except Exception as error:  # noqa: BLE001 - another package's fault must not stop chat
            found.setdefault(point.name, f"{type(error).__name__}: {error!s:.200}")
    return found
