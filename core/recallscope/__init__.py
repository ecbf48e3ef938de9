"""A chat assistant with long-term memory whose every decision can be seen and replayed.

The names in `__all__` are the public ones. Each is imported on first use, so that a command's
`--help` does not wait for LanceDB.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recallscope.errors import RecallscopeError
    from recallscope.memory import Memory
    from recallscope.settings import Settings

__all__ = ["Memory", "RecallscopeError", "Settings"]

_HOMES = {"Memory": "memory", "RecallscopeError": "errors", "Settings": "settings"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'recallscope' has no attribute {name!r}")
    return getattr(import_module(f"recallscope.{_HOMES[name]}"), name)
