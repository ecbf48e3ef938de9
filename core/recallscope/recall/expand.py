"""Asking the chat model what the conversation is about, to search with that as well."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from recallscope.errors import ModelError
from recallscope.models.chat import ChatModel, ChatRequest, Completion, complete
from recallscope.reading.read import Reader
from recallscope.records.memory import Pair
from recallscope.records.messages import Message
from recallscope.records.recall import Fallback, Reading
from recallscope.settings import Settings
from recallscope.settings.strategies import declines
from recallscope.text.clean import clean_text
from recallscope.text.sentences import sentences
from recallscope.text.tokens import clip_tokens, count_tokens
from recallscope.text.words import words

_SURE = 0.7
_SENTENCES = 3
_REPLY_TOKENS = 120
_QUOTED_TOKENS = 400  # of each message; the user waits while the model reads them
_LONGEST_SENTENCE = 400
_MARKER = re.compile(r"^\s*(?:[-*•>#]+\s+|\(?\d{1,2}[.):](?:\s+|$)|\d[、．]|sentence \d+:)+", re.I)
_SPEAKER = re.compile(r"^(?:user|assistant):\s*", re.I)
_ENDED = re.compile(r"[.!?。！？][\"'”’)*]*$")


@dataclass(frozen=True)
class Expansion:
    """The usable sentences, and what went wrong if they are fewer than the model wrote."""

    sentences: tuple[str, ...] = ()
    fallbacks: tuple[Fallback, ...] = ()


def expand(
    model: ChatModel,
    reader: Reader,
    settings: Settings,
    text: str,
    reading: Reading,
    last_pair: Pair | None,
    *,
    cancelled: Callable[[], bool] | None = None,
) -> Expansion:
    """Up to three sentences. A model that fails costs the expansion, never the turn."""
    unneeded = declines(settings) and reading.kind == "small_talk" and reading.confidence >= _SURE
    if unneeded or not settings.expansion_weight:
        return Expansion()
    room = (settings.context_tokens - _REPLY_TOKENS - count_tokens(settings.expansion_prompt)) // 4
    if room < 16:
        return _without("The expansion prompt does not fit the context")
    said = [("User", last_pair.input), ("Assistant", last_pair.reply)] if last_pair else []
    lines = [
        f"{speaker}: {clip_tokens(message, min(room, _QUOTED_TOKENS))}"
        for speaker, message in [*said, ("User", text)]
        if message
    ]
    request = ChatRequest(
        messages=[Message("user", "\n".join([*lines, "", settings.expansion_prompt]))],
        context_tokens=settings.context_tokens,
        reply_tokens=_REPLY_TOKENS,
        purpose="expansion",
        options={"temperature": 0},
        cancelled=cancelled,
    )
    try:
        return usable_sentences(complete(model, request), settings.expansion_prompt, reader)
    except ModelError as error:
        return _without(f"The model gave no expansion ({str(error).rstrip('.')})")


def usable_sentences(answer: Completion, instruction: str, reader: Reader) -> Expansion:
    """What can be searched with in a model's answer, and a note of all that had to go."""
    lines = [line for line in clean_text(answer.text).splitlines() if line.strip()]
    found = [piece for line in lines for piece in _pieces(line)]
    if not found:
        return _without("The model's expansion was empty")
    flaws = ["came as a list"] if any(_MARKER.match(line) for line in lines) else []
    if answer.finish == "length":
        flaws.append("was cut off")
        found = found if _ENDED.search(found[-1]) else found[:-1]
    asked = set(words(instruction))
    kept = [piece for piece in dict.fromkeys(found) if _describes(piece, asked)]
    if len(kept) < len(found):
        flaws.append("held headings, repeats or fragments")
    if empty := [one for one in kept if reader.label("expansions", one) == "empty"]:
        kept = [one for one in kept if one not in empty]
        flaws.append("held a refusal or filler")
    if not kept:
        return _without(f"The model's expansion {' and '.join(flaws)}, with no usable sentence")
    taken = tuple(kept[:_SENTENCES])
    if not flaws:
        return Expansion(taken)
    used = "1 whole sentence was" if len(taken) == 1 else f"{len(taken)} sentences were"
    reason = f"The model's expansion {' and '.join(flaws)}; {used} taken from it."
    return Expansion(taken, (Fallback("expansion", reason),))


def _pieces(line: str) -> list[str]:
    pieces = sentences(_MARKER.sub("", line.replace("**", "")))
    bare = (_SPEAKER.sub("", _MARKER.sub("", piece)).strip(' \t"“”`') for piece in pieces)
    return [piece for piece in bare if piece]


def _describes(sentence: str, asked: set[str]) -> bool:
    """False for a heading, a run-on, or an echo of the instruction."""
    terms = set(words(sentence))
    if sentence.endswith((":", "：")) or len(sentence) > _LONGEST_SENTENCE:
        return False
    return bool(terms) and len(terms & asked) < max(4, len(asked) * 0.6)


def _without(cause: str) -> Expansion:
    return Expansion((), (Fallback("expansion", f"{cause}, so the search went without it."),))
