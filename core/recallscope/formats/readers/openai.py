"""Messages as the OpenAI API takes them: a list for each conversation, or one to a line or row."""

from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.columns import Layout
from recallscope.formats.drafts import Parsed, Skip, label, objects
from recallscope.formats.faults import ShapeError
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message, Said
from recallscope.formats.order import REORDERED, in_time_order
from recallscope.formats.readers import Reader
from recallscope.formats.request_log import REPEATED, RequestLog

_COLUMNS = Layout(
    {
        "role": ("sender", "speaker", "from", "author"),
        "content": ("text", "message", "value", "parts"),
        "time": ("timestamp", "created_at", "created", "create_time", "datetime", "date"),
        "conversation": (
            "conversation_id",
            "chat_id",
            "thread_id",
            "session_id",
            "chat",
            "session",
        ),
        "model": (),
    }
)


def _is_message(value: dict[str, Any]) -> bool:
    calls = "role" in value and ("tool_calls" in value or "function_call" in value)
    return calls or {"role", "content"} <= _COLUMNS.find(value).keys()


def _matches(value: dict[str, Any]) -> bool:
    listed = value.get("messages")
    if isinstance(listed, list):
        return all(isinstance(first, dict) and _is_message(first) for first in listed[:1])
    return _is_message(value)


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    log, loose = RequestLog(), dict[tuple[int, str], list[Message]]()
    for record in records:
        value = record.value
        name = label(_COLUMNS.pick(value).get("conversation"))
        if isinstance(value.get("messages"), list):
            listed: list[Message] = []
            for message in objects(value, "messages"):
                yield from messages.gather(_said(message), listed)
            yield from messages.gather(messages.reply_beside(value, listed), listed)
            yield Skip("message", REPEATED, log.add(listed, name, value.get("title") or name))
        else:
            yield from messages.gather(_said(value), loose.setdefault((record.group, name), []))
    chats = [("", chat.title, chat.messages) for chat in log.chats]
    chats += [(name, name, listed) for (_, name), listed in loose.items()]
    in_order = in_time_order([listed for *_, listed in chats])
    for (name, title, listed), spoken in zip(chats, in_order, strict=True):
        if spoken is not listed:
            yield REORDERED
        yield from messages.pair_up(spoken, conversation=name, title=title)


def _said(message: dict[str, Any]) -> Iterator[Said]:
    row = _COLUMNS.pick(message)
    if "role" not in row:
        raise ShapeError('a message has no "role"')
    if message.get("reasoning_content") or message.get("reasoning") or message.get("thinking"):
        yield messages.REASONING
    if calls := bool(message.get("tool_calls") or message.get("function_call")):
        yield messages.TOOL
    content = row.get("content") or message.get("refusal")
    yield from messages.by_role(
        row["role"], content, row.get("time"), row.get("model"), is_counted=calls
    )


READER = Reader(name="OpenAI messages", matches=_matches, read=_read, generic=True, open_ended=True)
