"""Continue puts each attached file before the question, in the same message."""

import re
from dataclasses import replace

from recallscope_workbench.proxy.clients.parsed import ParsedRequest

# An item is a fence whose first line names a file, after at most one line that introduces it. Each
# ends in a line break of its own, so a blank line follows. The fence is the last before that line.
_ITEM = re.compile(
    r"\s*(?:(?:The following is|This is) [^\n]{0,200}\n\s*)?"
    r"(`{3,})(?:\w+ )?[^\s`]*[./][^\n`]*\n.*?\n\1\n\n(?!\1)",
    re.DOTALL,
)


def amend(parsed: ParsedRequest) -> ParsedRequest:
    """Leave attached files out of what is remembered. The model still gets them."""
    history = (
        replace(one, content=_question(one.content)) if one.role == "user" else one
        for one in parsed.typed_history
    )
    return replace(parsed, typed=_question(parsed.typed), typed_history=tuple(history))


def _question(text: str) -> str:
    start = 0
    while item := _ITEM.match(text, start):
        start = item.end()
    # A file with fences of its own seems to end early, and leaves its closing fence in the rest.
    rest = text[start:]
    if start and len(re.findall(r"(?m)^```", rest)) % 2:
        rest = rest.rpartition("\n```\n\n")[2]
    return rest.strip() if start and rest.strip() else text
