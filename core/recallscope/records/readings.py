"""How a pair's input was understood. These records hold places in the text, and none of it."""

from dataclasses import dataclass
from enum import IntEnum

VERSION = 1  # of the readers
_SURE = 0.7
REQUESTS = ("forget", "drop")  # kinds of sentence that ask memory to withhold something


class Asking(IntEnum):
    """Whether a pair's input only asks. Such a pair matches questions, but may hold no facts."""

    NO = 0
    QUESTION = 1
    LOOK_UP = 2  # of something about the user, or that was said before
    DENIED = 3  # the reply says that it does not know


@dataclass(frozen=True, slots=True, kw_only=True)
class Sentence:
    """One sentence of an input, as the first reading took it."""

    start: int
    end: int
    kind: str  # a label of `reading/examples/statements.toml`
    confidence: float
    states: float  # how likely it is to state something lasting, whatever its kind
    changes: bool = False  # it updates, withdraws or completes something
    may_be_rule: bool = False  # without this, a rule from the close reading is stored as a fact
    lead: int = 0  # characters before it that its quotation needs, to be understood alone
    barred: str = ""  # why it made no entry though it states something

    @property
    def is_chat(self) -> bool:
        return self.kind == "chat" and self.confidence >= _SURE


@dataclass(frozen=True, slots=True, kw_only=True)
class PairReading:
    """The readings of one pair's input."""

    id: str  # the pair's
    version: int = VERSION
    sentences: tuple[Sentence, ...] = ()
    asking: Asking = Asking.NO
    reacts: bool = False  # it opens by taking up the last reply, as with `okay` or `thanks`
    pushback: str = ""  # it `disputes` that reply, `informs` it of new facts, or `reminds` it
    playing: int = 0  # turns for which a role-play is taken to go on
    model: str = ""  # that gave it a close reading, if one has
    verdict: str = ""  # that model's label for the message; `unusable` for an invalid answer
    seconds: float = 0.0  # that the close reading took

    @property
    def has_subject(self) -> bool:
        """Whether the input is about something of its own, and is meant in earnest."""
        idle = ("chat", "detail", "real_again", *REQUESTS)
        has_own = any(one.kind not in idle and not one.barred for one in self.sentences)
        return has_own and not (self.playing or self.reacts)

    @property
    def is_small_talk(self) -> bool:
        """Whether the input is surely nothing but greetings and reactions."""
        return bool(self.sentences) and all(one.is_chat for one in self.sentences)
