"""The close reading: the chat model reads a message in context, and code checks its answer."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from recallscope.reading.statements import LONGEST_QUOTE
from recallscope.records.messages import Message
from recallscope.records.profile import EntryKind
from recallscope.text.folding import fold
from recallscope.text.names import key_terms, lacks
from recallscope.text.words import words

STATES, UNUSABLE = "real life", "unusable"
# A small model finds facts in any message unless it must first choose one of these labels.
VERDICTS = ("question", "chat", "joke", "pretend", "exercise", "pasted", STATES)
_CONTEXT_CHARACTERS = 160
_MOST_FACTS = 4
_NEW_WORDS = 2  # that a wording may bring in, such as `pet`
_INSTRUCTIONS = """You keep a notebook about a user. Read their message and say what it is:
question: it only asks for something.
chat: small talk, a reaction, a passing trouble, or how their day went.
joke: exaggeration or a figure of speech.
pretend: role-play, or something only imagined.
exercise: a sentence to be checked or translated.
pasted: somebody else's words.
real life: it tells a lasting fact about them or their people, pets or projects, a taste, a plan, or a standing rule for you.
Only for real life, list the facts, a separate one for each thing told. Copy each quote exactly. Word each note so that it stands alone. If it changes a known note, give that note's number, else 0."""  # noqa: E501
_EXAMPLES: tuple[tuple[str, str, tuple[tuple[str, str, str, str, int], ...]], ...] = (
    (
        "Known:\n1. I work at a bakery\nMessage: quit btw, and my bro Sami got a parrot. cv tips?",
        STATES,
        (
            ("quit btw", "fact", "user", "Has quit the job at a bakery", 1),
            ("my bro Sami got a parrot", "fact", "Sami", "Brother Sami has a pet parrot", 0),
        ),
    ),
    ("Message: I have three sons. Is that correct English?", "exercise", ()),
    ("Message: this spreadsheet has aged me 40 years lol", "joke", ()),
    (
        "Known:\n1. I love pears\nMessage: no me gustan nada los plátanos",
        STATES,
        (("no me gustan nada los plátanos", "preference", "user", "Dislikes bananas", 0),),
    ),
    (
        "Message: I'm 41 and a nurse",
        STATES,
        (("I'm 41", "fact", "user", "Is 41", 0), ("a nurse", "fact", "user", "Is a nurse", 0)),
    ),
    (
        "Message: less waffle in future thx",
        STATES,
        (("less waffle in future", "rule", "user", "Keep replies brief", 0),),
    ),
    ("Message: the printer jams on every second page", "chat", ()),
    ("Message: how do i descale my kettle", "question", ()),
)


@dataclass(frozen=True)
class Found:
    """One statement that passed the checks."""

    quote: str
    kind: EntryKind
    about: str
    wording: str  # empty if it brought in a name, a number or several words of its own
    updates: int | None  # the place among the known entries


def request(message: str, earlier: Sequence[str], known: Sequence[str]) -> list[Message]:
    """The start is always the same, so that a server reads it once for many messages."""
    messages = [Message("system", _INSTRUCTIONS)]
    for asked, verdict, facts in _EXAMPLES:
        listed = [dict(zip(_fields(0), fact, strict=True)) for fact in facts]
        answer = json.dumps({"is": verdict, "facts": listed}, ensure_ascii=False)
        messages += [Message("user", asked), Message("assistant", answer)]
    lines = ["Known:"] if known else []
    lines += [f"{number}. {_line(text)}" for number, text in enumerate(known, 1)]
    lines += [f"Earlier: {_line(text)}" for text in earlier]
    return [*messages, Message("user", "\n".join([*lines, f"Message: {message}"]))]


def schema(known: int) -> dict[str, Any]:
    """For the server's structured output."""
    facts = {"type": "array", "items": _object(_fields(known)), "maxItems": _MOST_FACTS}
    return _object({"is": {"enum": [*VERDICTS]}, "facts": facts})


def checked(answer: str, message: str, context: Sequence[str]) -> tuple[str, list[Found]]:
    """The verdict, and those statements whose quotations are in the message."""
    try:
        parsed = json.loads(answer)
        verdict, facts = parsed["is"], parsed["facts"][:_MOST_FACTS]
        found = [_found(fact, message, " ".join([message, *context])) for fact in facts]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return UNUSABLE, []
    if verdict not in VERDICTS:
        return UNUSABLE, []
    return verdict, [one for one in found if one and verdict == STATES]


def _found(fact: dict[str, Any], message: str, seen: str) -> Found | None:
    quote, wording, about = (" ".join(fact[key].split()) for key in ("quote", "note", "about"))
    start = message.lower().find(quote.lower())
    if start < 0 or not 0 < len(quote) <= LONGEST_QUOTE or fact["kind"] not in get_args(EntryKind):
        return None
    # A note always starts with a capital, which must not be taken for a name.
    new_names = lacks(seen, key_terms(f"It is {wording[:1].lower()}{wording[1:]}"))
    is_invented = new_names or len({*words(wording)} - {"user", *words(seen)}) > _NEW_WORDS
    return Found(
        quote=message[start : start + len(quote)],
        kind=fact["kind"],
        about=" ".join(w for w in about.split() if fold(w) != "user" and not lacks(seen, [w])),
        wording="" if is_invented or len(wording) > LONGEST_QUOTE else wording,
        updates=fact["changes"] - 1 if fact["changes"] > 0 else None,
    )


def _fields(known: int) -> dict[str, Any]:
    text = {"type": "string"}
    kind, changes = {"enum": [*get_args(EntryKind)]}, {"enum": [*range(known + 1)]}
    return {"quote": text, "kind": kind, "about": text, "note": text, "changes": changes}


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": [*fields]}


def _line(text: str) -> str:
    return " ".join(text.split())[:_CONTEXT_CHARACTERS]
