"""What a turn leaves behind."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import PlainSerializer, PlainValidator

from recallscope.records.messages import Prompt, ShortTerm, ToolUse
from recallscope.records.recall import Fallback, Search
from recallscope.settings import Settings, recorded_settings
from recallscope.text.plural import counted

# Counted up in each release that changes what a turn sends, so that a replay can say so.
ALGORITHM = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    """All that decided one turn. `id` is also the id of the turn's pair."""

    id: str
    conversation: str
    time: datetime
    input: str
    reply: str
    settings: Annotated[Settings, PlainValidator(recorded_settings), PlainSerializer(dict)]
    model: str
    embedder: str
    search: Search
    prompt: Prompt  # of the turn's first request
    fallbacks: tuple[Fallback, ...] = ()  # of every stage, the search's included
    seconds: dict[str, float]  # by stage
    short_term: ShortTerm = field(default_factory=ShortTerm)
    tool_uses: tuple[ToolUse, ...] = ()
    follow_ups: tuple[Prompt, ...] = ()  # the request after each round of tool calls
    options: dict[str, Any] = field(default_factory=dict)  # sampling options sent to the model
    finish: Literal["stop", "length"] = "stop"
    server_tokens: int | None = None  # in `prompt`, as the server counted them
    server_reply_tokens: int | None = None
    # Tokens at the start of `prompt` that the conversation's previous one had too; a server can
    # reuse its work on those. None if there was no previous one.
    unchanged_tokens: int | None = None
    replaces: str = ""  # id of the turn that this one regenerated or edited
    quoted: tuple[str, ...] = ()  # ids of all other memories whose text is in this trace
    first_word: float | None = None  # seconds until the reply began, where that was seen
    algorithm: int = 0  # the `ALGORITHM` that ran; 0 in turns from before it was recorded
    redacted: bool = False  # it quoted text that was forgotten, and has a mark in its place
    pruned: tuple[str, ...] = ()  # ids of the pairs that it moved to the trash, over `max_pairs`
    expired: int = 0  # pairs that the owner's `trash_size` deleted to make room for those

    @property
    def pruning_note(self) -> str:
        """What the turn pruned, in words; empty if nothing."""
        if not self.pruned:
            return ""
        pairs = counted(len(self.pruned), "pair")
        note = f"The store was over its size limit, so this turn pruned {pairs} to the trash."
        if self.expired:
            return f"{note} Your limit on the trash (trash_size) deleted {self.expired:,} for good."
        return f"{note} Nothing was deleted."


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
    mentioned: tuple[str, ...] = ()  # ids that followed in brief; these are not retrievals
    profile: tuple[str, ...] = ()  # ids of the profile's entries that were sent
    # The sent memories whose model-written text was sent unchanged; None if not recorded.
    voices: tuple[str, ...] | None = None
    typed: bool = False  # it was typed here, into a conversation that a proxy client keeps
    # The prompt's estimated tokens of ASCII text and of all other, and the server's count.
    counted: tuple[int, int, int] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """The result of one chat turn."""

    reply: str
    trace: Trace

    @property
    def pruned(self) -> tuple[str, ...]:
        """Ids of the pairs that the turn moved to the trash, since the store was over its limit."""
        return self.trace.pruned
