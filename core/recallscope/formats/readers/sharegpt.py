"""ShareGPT: a list of `from` and `value` for each conversation, with no times."""

from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, objects
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Said
from recallscope.formats.readers import Reader


def _matches(value: dict[str, Any]) -> bool:
    turns = value.get("conversations")
    return isinstance(turns, list) and all(
        isinstance(turn, dict) and ("from" in turn or "role" in turn) for turn in turns[:1]
    )


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    # Its ids are often mere row numbers, which would join the conversations of different files.
    for record in records:
        said = list(_said(record.value))
        said += list(messages.reply_beside(record.value, said))
        yield from messages.pair_up(said, title=record.value.get("title"))


def _said(chat: dict[str, Any]) -> Iterator[Said]:
    # A set of preferences keeps the last reply apart, beside one that was thought worse.
    chosen = chat.get("chosen")
    last = [
        one if isinstance(one, dict) else {"from": "gpt", "value": one}
        for one in (chosen if isinstance(chosen, list) else [chosen])[-1:]
        if isinstance(one, str | dict)
    ]
    yield Skip("message", messages.OTHER_BRANCH, int(bool(chat.get("rejected"))))
    for turn in (*objects(chat, "conversations"), *last):
        role, content = turn.get("from", turn.get("role")), turn.get("value", turn.get("content"))
        yield from messages.by_role(role, content, None)


READER = Reader(
    name="ShareGPT", matches=_matches, read=_read, by_conversation=True, open_ended=True
)
