"""Tells a client's own requests, for titles, tags and the like, from its user's messages."""

import re

from recallscope_workbench.proxy.request import ClientRequest

_OPENING = 600  # characters; the conversation that a chore quotes comes after its instruction
_CHAT = r"(?:this|the|our|that) (?:following |above |preceding |current )?(?:conversation|chat)\b"
_WANTED = r"\b(?:title|headline|tags)\b"
_ORDER = r"\b(?:generate|create|write|provide|suggest|produce|reply with|respond with|come up with)"
_CHORE = re.compile(
    "|".join(
        (
            rf"{_ORDER}[^.?!\n]{{0,80}}{_WANTED}[^.?!\n]{{0,80}}{_CHAT}(?! (?:app|bot|room)\b)",
            rf"{_CHAT}[^.?!]{{0,80}}{_ORDER}[^.?!]{{0,120}}{_WANTED}",
            r"\bgive (?:this|the) (?:conversation|chat) a (?:\w+ )?(?:name|title)\b",
            r"\b\d-\d word (?:title|phrase)\b[^.]{0,80}\b(?:query|prompt|chat history)\b",
            r"\A\W*(?:you are an? \W?)?title generator\b",
            r"\A\[?(?:pause your roleplay|ignore previous instructions)\. summari[sz]e\b",
        )
    ),
    re.IGNORECASE,
)
# Open WebUI's tasks share a heading with its template for questions about a document.
_TASK = re.compile(r"\A\s*### Task:(?!\s*Respond to the user query)")
_TASK_SIGNS = re.compile(r"<chat_history>|chat history|autocompletion|\btitle\b|\btags\b", re.I)


def is_chore(request: ClientRequest) -> bool:
    """Whether the client wrote the request itself, about a conversation."""
    text = request.messages[-1].content
    if _TASK.match(text) and _TASK_SIGNS.search(text):
        return True
    if text.rstrip().endswith("</chat_history>") or _CHORE.search(text[:_OPENING]):
        return True
    return len(request.messages) == 1 and bool(_CHORE.search(request.system[:_OPENING]))
