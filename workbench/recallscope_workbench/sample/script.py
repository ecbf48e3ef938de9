"""The sample's script, as it is written in `sample_data/conversations/`."""

import tomllib
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from recallscope.errors import NotFoundError


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ScriptedTurn(_Part):
    """One exchange, and what happens after it."""

    input: str
    reply: str
    gist: str  # the last sentence of the turn's expansion
    summary: str = ""  # of the window that this turn closes
    megasummary: str = ""  # of the window that this turn's summary closes
    check: str = ""  # a question that should recall this pair
    pinned: bool = False
    pruned: bool = False


class Scene(_Part):
    """One sitting. `settings` are changed before it starts."""

    time: datetime
    topic: str
    settings: dict[str, Any] = {}
    turns: tuple[ScriptedTurn, ...]


class ScriptedConversation(_Part):
    """One file of the script."""

    id: str
    title: str
    subject: str
    scenes: tuple[Scene, ...]

    @property
    def turns(self) -> list[ScriptedTurn]:
        return [turn for scene in self.scenes for turn in scene.turns]


def read_script() -> list[ScriptedConversation]:
    """The conversations, oldest first."""
    return [
        ScriptedConversation(
            id=f"sample-{path.stem.partition('-')[2]}",
            **tomllib.loads(path.read_text(encoding="utf-8")),
        )
        for path in sorted(_folder().glob("*.toml"))
    ]


def _folder() -> Path:
    """Inside the package when it came from a wheel; at the repository's root in a clone."""
    package = Path(__file__).resolve().parents[1]
    for root in (package, package.parents[1]):
        if (folder := root / "sample_data" / "conversations").is_dir():
            return folder
    raise NotFoundError("The sample's files are missing; install Recallscope again.")
