"""The stores that one running workbench has open, shared by all its tabs."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from threading import Lock
from typing import TYPE_CHECKING

from recallscope.errors import InputError
from recallscope.paths import default_store, stores_folder

if TYPE_CHECKING:
    from recallscope import Memory

SAMPLE = "sample"


@dataclass(kw_only=True)
class Workspace:
    """`store` is the one that was named at launch; the rest is passed to `Memory.open`."""

    store: str
    model: str | None = None
    ollama: str | None = None
    openai: str | None = None
    opened: dict[str, "Memory"] = field(default_factory=dict)
    _opening: Lock = field(default_factory=Lock)

    def __post_init__(self) -> None:
        self.store = _absolute(self.store)

    def open(self, path: str) -> "Memory":
        """The store at `path`, which is made if it is absent."""
        from recallscope import Memory

        path = _absolute(path)
        if path not in self.opened:
            with self._opening:
                if path not in self.opened:
                    self.opened[path] = Memory.open(
                        path, model=self.model, ollama=self.ollama, openai=self.openai
                    )
        return self.opened[path]

    def stores(self) -> dict[str, str]:
        """Paths by name. A link can choose among these, and so cannot make or reach another."""
        named = sorted(str(path.resolve()) for path in stores_folder().glob("*/") if path.is_dir())
        found: dict[str, str] = {}
        for path in dict.fromkeys([self.store, *named, *self.opened]):
            name = PurePath(path).name
            found[path if name in found or not name else name] = path
        return found

    def name_of(self, path: str) -> str:
        """The name under which `stores` lists `path`."""
        return next(name for name, known in self.stores().items() if known == _absolute(path))

    def close(self) -> None:
        """Close every store."""
        while self.opened:
            self.opened.popitem()[1].close()


def place_of(name: str) -> str:
    """Where a store goes: a bare name in the user's folder of stores, a path or URI as it is."""
    name = name.strip()
    if re.search(r"[/\\]", name):
        return name
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise InputError(
            "Name a store with up to 64 letters, digits, spaces and dashes, or give its path."
        )
    return str(stores_folder() / name)


def _absolute(path: str) -> str:
    return path if "://" in path or not path.strip() else str(Path(path).expanduser().resolve())


_current: Workspace | None = None


def use(workspace: Workspace | None) -> None:
    """Make `workspace` the one that pages see."""
    global _current
    _current = workspace


def current() -> Workspace:
    """The launcher's workspace; under a plain `streamlit run`, one on the default store."""
    global _current
    if _current is None:
        _current = Workspace(store=os.environ.get("RECALLSCOPE_STORE") or str(default_store()))
    return _current
