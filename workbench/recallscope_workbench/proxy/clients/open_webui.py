"""Open WebUI wraps questions in its documents, and asks the model for much besides replies."""

import re
from dataclasses import replace

from recallscope_workbench.proxy.clients.parsed import ParsedRequest

_OPENING = 600  # characters; what a task quotes comes after its instruction
_FILES = re.compile(r"\A\s*<attached_files>.*?</attached_files>\s*", re.DOTALL)
_CODE_TOOL = re.compile(r"\n\n?#### Code Interpreter\n(?=.{0,2000}code.interpreter).*\Z", re.DOTALL)
_CONTEXT_END = re.compile(r"</source>\s*</context>|^</context>", re.MULTILINE)
_REWRITES = frozenset(("More Concise", "Add Details"))
_TASK = re.compile(r"\A\s*### Task:\s*(.*)")
_TASK_SIGNS = re.compile(
    r"chat.history|conversation history|autocompletion|\A\s*### Task:\n.*\b(?:title|tags)\b", re.I
)
_TASK_NAMES = {
    "title": "a title",
    "tags": "tags",
    "search quer": "search queries",
    "autocomplet": "an autocompletion",
    "image": "an image prompt",
    "summarize": "a summary of the chat",
    "follow-up|send next": "follow-up questions",
}
_OTHER_TASKS = {
    r"\AYour task is to .{0,80}\bemoji\b.*\nMessage: ```": "an emoji",
    r"\AYou have been (?:provided|given) .{0,40}responses from (?:various|several) models": (
        "a merger of several answers"
    ),
}


def amend(parsed: ParsedRequest) -> ParsedRequest:
    """Unwrap the user's question, and let Open WebUI's background tasks bypass memory."""
    history = tuple(
        replace(one, content=_unwrapped(one.content)) if one.role == "user" else one
        for one in parsed.typed_history
    )
    typed = _unwrapped(parsed.typed)
    if typed == parsed.typed and (task := _task(parsed)):
        return replace(parsed, bypass=f"Open WebUI asked for {task}.")
    parsed = replace(parsed, typed=typed, typed_history=history)
    if typed.strip() in _REWRITES and parsed.follows_a_turn:
        return replace(parsed.as_instruction(), redoes_reply=True)
    return parsed


def _unwrapped(text: str) -> str:
    end = max((match.end() for match in _CONTEXT_END.finditer(text)), default=0)
    # An administrator may reword the template, but the sources in it always have a number.
    is_wrapped = text.lstrip().startswith("### Task:") or "<source id=" in text[:end]
    bare = text[end:] if is_wrapped else text
    bare = _CODE_TOOL.sub("", _FILES.sub("", bare))
    return text if bare == text else bare.strip() or "[attachment]"


def _task(parsed: ParsedRequest) -> str:
    text = parsed.typed
    if parsed.system.startswith("Available Tools:") and re.match(r"(History|Query):", text):
        return "a choice of tools"
    for pattern, name in _OTHER_TASKS.items():
        if re.search(pattern, text[: 2 * _OPENING], re.DOTALL):
            return name
    heading = _TASK.match(text[:_OPENING])
    is_task = heading and _TASK_SIGNS.search(text) and "Respond to the user query" not in heading[1]
    if is_task or text.rstrip().endswith("</chat_history>"):
        asked = heading[1] if heading else ""
        names = (name for sign, name in _TASK_NAMES.items() if re.search(sign, asked, re.I))
        return next(names, "something about the chat")
    return ""
