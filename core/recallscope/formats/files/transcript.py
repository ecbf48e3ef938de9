"""One chat that was saved as Markdown or plain text, with a speaker's name before each message."""

import re
from collections.abc import Iterator
from typing import Any

_USERS = "you|user|me|human|prompt|question"
_ASSISTANTS = (
    "assistant|ai|bot|model|response|answer|(?:github )?copilot|deepseek|perplexity|llama|qwen"
    r"|(?:chatgpt|gpt|claude|gemini|grok)(?:[- ]\d[\w.]*)?"
)
# Such as `## You`, `### 🤖 ChatGPT said:`, `**User:** hello` and `User: hello`.
_SPEAKER = re.compile(
    r"^(?P<style>(?P<heading>#{1,6} )?(?P<bold>\*\*|__)?)(?:[^\x00-\u2000\w]{1,7} ?)?"
    rf"(?P<name>(?P<user>{_USERS})|{_ASSISTANTS})(?: said| asked)?(?: \([^()\n]{{1,40}}\))?"
    r"(?(bold)(?::(?P=bold)|(?P=bold)(?::|[ \t]*$))|(?(heading):?[ \t]*$|:))",
    re.IGNORECASE | re.MULTILINE,
)
_FENCE = re.compile(r"^(```+|~~~+)(.*)", re.MULTILINE)
_TITLE = re.compile(r"^# (.+)\n?", re.MULTILINE)
_RULE = re.compile(r"\n(?:-{3,}|\*{3,}|\* \* \*)\Z")


def names_a_speaker(text: str) -> bool:
    """Whether a file that starts like this may be a transcript."""
    return _SPEAKER.search(text) is not None


def transcript(text: str) -> dict[str, Any] | None:
    """The chat in the shape of OpenAI's messages; None unless both sides speak."""
    labels = list(_speakers(text))
    if len({bool(label["user"]) for label in labels}) < 2:
        return None
    ends = [*(label.start() for label in labels[1:]), len(text)]
    messages = [
        {
            "role": "user" if label["user"] else "assistant",
            "content": _RULE.sub("", text[label.end() : end].strip()),
        }
        for label, end in zip(labels, ends, strict=True)
    ]
    preamble = text[: labels[0].start()]
    title = _TITLE.search(preamble)
    return {
        "title": title[1].strip() if title else "",
        "preamble": _TITLE.sub("", preamble, count=1).strip(),
        "messages": messages,
    }


def _speakers(text: str) -> Iterator[re.Match[str]]:
    """The lines that name a speaker.

    A reply may have a heading such as `Answer`, or quote a dialogue. So a line counts only if it is
    outside code, and has the same style and name as that side's first line.
    """
    labels = [label for span in _outside_code(text) for label in _SPEAKER.finditer(text, *span)]
    opening = next((label for label in labels if label["user"]), None)
    names: dict[bool, str] = {}
    for label in labels:
        if opening and label["style"] == opening["style"]:
            name = label["name"].lower()
            if names.setdefault(bool(label["user"]), name) == name:
                yield label


def _outside_code(text: str) -> Iterator[tuple[int, int]]:
    """The spans outside fenced code. A fence that is never closed is ignored."""
    start, opened = 0, None
    for fence in _FENCE.finditer(text):
        if opened is None:
            opened = fence
        elif fence[1].startswith(opened[1]) and not fence[2].strip():
            yield start, opened.start()
            start, opened = fence.end(), None
    yield start, len(text)
