"""What a pattern is, and the pieces of English that many of them share."""

import re
from dataclasses import dataclass
from typing import Literal

from recallscope.records.profile import EntryKind


@dataclass(frozen=True)
class Pattern:
    """One form of words, which is looked for in a clause."""

    kind: EntryKind
    words: re.Pattern[str]
    matter: str = ""  # what it is about, for superseding; a group named `of` adds to it
    at_a_time: Literal["one", "mostly one", "many"] = "many"
    alone: bool = False  # only the match is lasting, and not the rest of its clause


def pattern(
    kind: EntryKind,
    *forms: str,
    matter: str = "",
    at_a_time: Literal["one", "mostly one", "many"] = "one",
    alone: bool = False,
) -> Pattern:
    """A pattern for any of the forms, in any case."""
    words = re.compile("|".join(forms), re.IGNORECASE)
    return Pattern(kind, words, matter, at_a_time if matter else "many", alone)


def any_of(listed: str) -> str:
    """A regular expression for any of those in a list with commas."""
    return f"(?:{'|'.join(' '.join(one.split()) for one in listed.split(','))})"


_PASSING_ADVERBS = any_of("only, rarely, recently, finally, initially, originally, previously")
_PLAIN_ADVERBS = any_of(
    "also, just, still, do, much, very, quite, kinda, now, always, often, no longer"
)
ADVERBS = rf"(?:(?:(?!{_PASSING_ADVERBS})\w+ly|{_PLAIN_ADVERBS}) )*"
I_DO = rf"\bI {ADVERBS}"
I_AM = rf"\bI(?:'?m| am) {ADVERBS}"
I_HAVE = rf"\bI(?:'ve got| have got|'ve| {ADVERBS}have) "
I_DID = r"\b(?:I|we)(?:'ve| have)? (?:\w+ly |just |now |all |since )*"
NAME = r"(?-i:[A-ZÀ-ÞĀ-ž])[\w'-]+"
