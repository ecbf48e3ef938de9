"""What mem0's `get_all` returns: a list of short memories, each of which becomes a fact."""

from collections.abc import Iterator

from recallscope.formats.drafts import Parsed, fact, label, words
from recallscope.formats.faults import ShapeError, quoted
from recallscope.formats.files.rows import Record
from recallscope.formats.readers import Reader


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    owner = ""
    for record in records:
        memory = record.value
        user = label(memory.get("user_id"))
        owner = owner or user
        if user and user != owner:
            raise ShapeError(
                f"it holds the memories of both {quoted(owner)} and {quoted(user)}, and a store is "
                "one person's; export each user's apart, and import them into separate stores"
            )
        time = memory.get("updated_at") or memory.get("created_at")
        yield fact(words(memory["memory"], "a memory"), time, "mem0")


READER = Reader(
    name="mem0", matches=lambda value: {"id", "memory"} <= value.keys(), read=_read, generic=True
)
