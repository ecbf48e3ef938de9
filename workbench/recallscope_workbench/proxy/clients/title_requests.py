"""Most other clients ask the model for a conversation's title or tags, in words of their own."""

import re
from dataclasses import replace

from recallscope_workbench.proxy.clients.parsed import ParsedRequest

_OPENING = 600  # characters; the conversation comes after the instruction
# Matches "this conversation", but not "the conversation with my boss" or "the chat app".
_CHAT = (
    r"(?:this|the|our) (?:following |above |preceding |current )?(?:conversation|chat)"
    r"(?: (?:history|transcript|log|thread|so far|above|below))*"
    r"(?=\s*(?:[^\w\s'’-]|\Z)|\n| (?:using|based|and|as|without|only|that (?:is|captures|sum\w+)"
    r"|(?:in|of|with) (?:\w+[ -]){0,4}(?:words?|characters|language|emojis?))\b)"
)
_WANTED = r"\b(?:title|headline|tags)\b"
_ORDER = r"\b(?:generate|create|write|provide|suggest|produce|reply with|respond with|come up with)"
_GAP = r"(?:(?!\b(?:my|post|article|essay|story)\b)[^.?!\n]){0,80}"
_REQUEST = re.compile(
    "|".join(
        (
            rf"{_ORDER}{_GAP}{_WANTED}{_GAP}{_CHAT}",
            rf"{_CHAT}{_GAP}{_ORDER}{_GAP}{_WANTED}(?! for my\b)",
            r"\bgive (?:this|the) (?:conversation|chat) a (?:\w+ )?(?:name|title)\b",
            r"\b\d-\d word (?:title|phrase)\b[^.]{0,80}\b(?:query|prompt|chat history)\b",
            r"\A\W*(?:you are an? \W?title generator\b|title generator[.:\n])",
        )
    ),
    re.IGNORECASE,
)
# A persona may ask for a title too, among its other duties.
_FOR_LATER = re.compile(r"\b(?:At the end|After|Finally|Also|Whenever|When|If)\b[^.\n]{0,200}")


def amend(parsed: ParsedRequest) -> ParsedRequest:
    """Let a request for a title or tags bypass memory."""
    texts = [parsed.typed, *([] if parsed.history else [_FOR_LATER.sub("", parsed.system)])]
    if any(_REQUEST.search(text[:_OPENING]) for text in texts):
        return replace(parsed, bypass="It reads as a client's request for a title or tags.")
    return parsed
