"""What `llm logs --json` prints: a prompt with its response, and much about the request."""

import re
from collections.abc import Iterator

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, label, words
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message
from recallscope.formats.readers import Reader

_SKIPPED_KEYS = {
    "system": messages.HIDDEN,
    "attachments": messages.ATTACHMENT,
    "reasoning": messages.REASONING,
    "tool_calls": messages.TOOL,
    "tool_results": messages.TOOL,
}


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    threads: dict[str, list[Message]] = {}
    titles: dict[str, object] = {}
    for record in records:
        row = record.value
        name, time = label(row.get("conversation_id") or row.get("id")), row.get("datetime_utc")
        # Older releases write UTC with no offset.
        if isinstance(time, str) and not re.search(r"Z$|[+-]\d\d:?\d\d$", time):
            time += "Z"
        titles[name] = row.get("conversation_name")
        yield from (skip for key, skip in _SKIPPED_KEYS.items() if row.get(key))
        threads.setdefault(name, []).extend(
            Message(key == "prompt", words(row[key], f"the {key}"), time, row.get("model"), True)
            for key in ("prompt", "response")
        )
    for name, said in threads.items():
        yield from messages.pair_up(said, conversation=name, title=titles[name])


READER = Reader(
    name="llm logs",
    matches=lambda value: {"prompt", "response", "datetime_utc"} <= value.keys(),
    read=_read,
)
