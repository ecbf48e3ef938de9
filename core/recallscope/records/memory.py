"""What memory is made of: pairs, the summaries above them, and their conversations."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import IntEnum
from secrets import token_hex
from typing import ClassVar, Literal

Kind = Literal["pair", "summary", "megasummary"]
KINDS: tuple[Kind, ...] = ("pair", "summary", "megasummary")
MAX_MESSAGE_CHARACTERS = 2_000_000


class State(IntEnum):
    """Where a memory stands. Only `LIVE` ones are recalled."""

    LIVE = 0
    PRUNED = 1  # in the trash, and restorable
    WITHHELD = 2  # a summary whose sources changed, until it is rebuilt
    QUARANTINED = 3  # a summary that the user keeps out of recall
    SUPERSEDED = 4  # an earlier version of an edited memory
    REPLACED = 5  # a regenerated turn
    EXPIRED = 6  # deleted from the trash, by the user or by their limit
    FORGOTTEN = 7
    LOOKUP = 8  # what an agent searched for; it is kept for its trace alone


@dataclass(frozen=True, slots=True, kw_only=True)
class Pair:
    """An input and its reply. `time` keeps its UTC offset, and is None where unknown."""

    kind: ClassVar[Kind] = "pair"

    id: str
    conversation: str
    input: str
    reply: str
    time: datetime | None = None
    origin: Literal["chat", "import", "manual", "sample"] = "import"
    model: str = ""
    # How an import recognises this pair again. It outlives edits and pruning; see `fingerprints`.
    fingerprint: str = ""
    # A fact that was added to this store, as against one that an import brought from another.
    added_here: bool = field(default=False, compare=False, repr=False)

    @property
    def text(self) -> str:
        """What is embedded and searched."""
        return "\n".join(part for part in (self.input, self.reply) if part)


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """A paragraph over a window of pairs, or of summaries, with what wrote it."""

    id: str
    kind: Literal["summary", "megasummary"]
    text: str
    sources: tuple[str, ...]
    model_title: str = ""  # the title that the model wrote with it
    title: str = field(default="", compare=False)  # that, or its telling words; never stored
    conversation: str = ""  # empty for a megasummary
    start: datetime | None = None  # of the first source
    time: datetime | None = None  # of the last source
    method: Literal["model", "extractive", "scripted", "manual"] = "model"
    model: str = ""
    prompt: str = ""  # the instruction; the sources follow it in the request
    persona: str = ""  # in force when it was written
    saw_persona: bool = False
    saw_summaries: tuple[str, ...] = ()
    source_tokens: int = 0  # longer sources were shortened to this for the model; 0 if none was
    reply_tokens: int = 0  # longer replies were cut to their passages, within this; 0 if none was
    fallback: str = ""  # why it is extractive although the model was asked
    seconds: float = field(default=0.0, compare=False)  # that the model took


Item = Pair | Summary


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    """A thread of pairs. Once `left`, its short last window is summarised."""

    id: str
    title: str
    left: bool = False
    abandons: tuple[str, ...] = ()  # ids of the pairs of a branch that it took the place of


FACTS = Conversation(id="facts", title="Added facts")


@dataclass(frozen=True, slots=True, kw_only=True)
class SummaryFailure:
    """A window that the model could not summarise. `id` is that of its last source."""

    id: str
    sources: tuple[str, ...]
    attempts: int
    reason: str
    model: str


def new_id() -> str:
    """An id for any record."""
    return token_hex(8)


def instant(time: datetime) -> float:
    """Seconds on one axis, for ordering. A time without an offset is placed as if it were UTC."""
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def format_time(time: datetime | None) -> str:
    """As `prompt_time`, for people. A date that came with no time of day is shown alone."""
    is_date = time is not None and not any((time.hour, time.minute, time.second, time.microsecond))
    return prompt_time(time).partition(",")[0] if is_date else prompt_time(time)


def format_day(time: datetime | None) -> str:
    """The day on the speaker's clock, such as `10 March 2024`."""
    return f"{time.day} {time:%B %Y}" if time else "undated"


def format_weekday(day: date) -> str:
    """Such as `Sunday 10 March 2024`."""
    return f"{day:%A} {day.day} {day:%B %Y}"


def prompt_time(time: datetime | None) -> str:
    """The time on the speaker's clock, such as `10 March 2024, 00:30`."""
    return f"{time.day} {time:%B %Y, %H:%M}" if time else "date unknown"
