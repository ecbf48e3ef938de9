"""Most other clients ask the model for a conversation's title or tags, in words of their own."""

import re
from dataclasses import replace

from recallscope_workbench.proxy.clients.reading import Reading

_OPENING = 600  # characters; the conversation comes after the instruction
# This very conversation, and not one that the user had with someone, nor a chat app.
_CHAT = (
    r"(?:this|the|our) (?:following |above |preceding |current )?(?:conversation|chat)\b"
    r"(?! (?:app|bot|room|i|we|my|with|between|about|that|which|from|at|in (?:my|chapter))\b)"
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
            r"\A\W*(?:you are an? \W?)?title generator\b",
        )
    ),
    re.IGNORECASE,
)


def amended(reading: Reading) -> Reading:
    """The reading, which bypasses memory if it asks for a title or tags."""
    texts = [reading.typed] if reading.history else [reading.typed, reading.system]
    if any(_REQUEST.search(text[:_OPENING]) for text in texts):
        return replace(reading, bypass="It reads as a client's request for a title or tags.")
    return reading
