"""What a turn leaves behind."""

from dataclasses import dataclass
from datetime import datetime

from recallscope.records.messages import Prompt
from recallscope.records.recall import Fallback, Search
from recallscope.settings import Settings


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    """All that decided one turn. `id` is also the id of the turn's pair."""

    id: str
    conversation: str
    time: datetime
    input: str
    reply: str
    settings: Settings
    model: str
    embedder: str
    search: Search
    prompt: Prompt
    fallbacks: tuple[Fallback, ...] = ()
    seconds: dict[str, float]  # by stage


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnRecord:
    """The small part of a trace that is kept for good: retrieval counts come from these."""

    id: str
    conversation: str
    time: datetime
    position: int  # of the store, when the turn searched it
    recalled: tuple[str, ...]  # ids that recall put into the prompt
    persona: str
    model: str
    preset: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """The result of one chat turn."""

    reply: str
    trace: Trace
