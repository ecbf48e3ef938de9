"""Jan's `messages.jsonl`: a message to a line. Once one was written again, they form a tree."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, part
from recallscope.formats.files.rows import Record
from recallscope.formats.readers import Reader

Thread = list[dict[str, Any]]
_ULID_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    threads: dict[str, Thread] = defaultdict(list)
    for record in records:
        threads[label(record.value.get("thread_id"))].append(record.value)
    for name, thread in threads.items():
        shown = _active_branch(thread)
        yield Skip("message", messages.OTHER_BRANCH, len(thread) - len(shown))
        said = (
            each
            for one in shown
            for each in messages.by_role(one["role"], one.get("content"), _time(one))
        )
        yield from messages.pair_up(said, conversation=name, title=name)


def _time(message: dict[str, Any]) -> object:
    """Some versions write a time of 0. The id is a ULID, which starts with the milliseconds."""
    if time := message.get("created_at") or message.get("created"):
        return time
    key = label(message.get("id"))
    if len(key) != 26 or not set(key) <= set(_ULID_DIGITS):
        return None
    digits = reversed(key[:10])
    return sum(_ULID_DIGITS.index(digit) * 32**place for place, digit in enumerate(digits))


def _active_branch(thread: Thread) -> Thread:
    """At each fork, the version that its parent chose, or else the one written last."""
    rows = {label(one.get("id")): row for row, one in enumerate(thread) if one.get("id")}
    children: dict[int, list[int]] = defaultdict(list)
    for row, one in enumerate(thread):
        links = part(one, "metadata", dict)
        # A message from before Jan had versions has no link, and follows the one above it.
        follows = "parentId" not in links or (
            links["parentId"] and label(links["parentId"]) not in rows
        )
        children[row - 1 if follows else rows.get(label(links["parentId"]), -1)].append(row)
    shown, row, chosen = [], -1, -1
    while versions := children.get(row):
        row = chosen if chosen in versions else versions[-1]
        shown.append(thread[row])
        chosen = rows.get(label(part(thread[row], "metadata", dict).get("activeChildId")), -1)
    return shown


READER = Reader(
    name="Jan",
    matches=lambda value: value.get("object") == "thread.message" and "role" in value,
    read=_read,
)
