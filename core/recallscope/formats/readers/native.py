"""Our own format: a pair to a line or row, and in an export the summaries as well."""

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError

from recallscope.formats.columns import Layout, plain_name
from recallscope.formats.dates import Stamp, read_stamp
from recallscope.formats.drafts import (
    PairDraft,
    Parsed,
    ProfileDraft,
    Remark,
    Skip,
    SummaryDraft,
    is_true,
    label,
    words,
)
from recallscope.formats.faults import ShapeError, quoted
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import REASONING, without_reasoning
from recallscope.formats.readers import Reader
from recallscope.records.memory import KINDS, Pair, Summary
from recallscope.records.profile import Statement

_SIDES: dict[str, tuple[str, ...]] = {
    "input": (
        *("question", "prompt", "query", "instruction", "user_input", "user_message"),
        *("user_prompt", "request", "human", "q", "user", "message"),
    ),
    "reply": (
        *("answer", "response", "output", "completion", "assistant", "assistant_reply"),
        *(
            "assistant_message",
            "assistant_response",
            "bot_response",
            "ai_response",
            "bot",
            "ai",
            "a",
        ),
    ),
}
_SUMMARY_TEXTS = ("text", "model_title", "prompt", "persona", "fallback")
_OTHERS: dict[str, tuple[str, ...]] = {
    "time": ("timestamp", "datetime", "created_at", "created", "create_time", "sent_at", "when"),
    "date": ("day",),
    "conversation": (
        *("conversation_id", "conversation_name", "chat", "chat_id", "thread", "thread_id"),
        *("session", "session_id", "topic"),
    ),
    **dict.fromkeys(("instruction", "title", "model", "origin", "pinned", "open", "kind"), ()),
    **dict.fromkeys(
        ("id", "fingerprint", "sources", "start", "method", "quarantined", "profile"),
        (),
    ),
    **dict.fromkeys(
        ("saw_persona", "saw_summaries", "source_tokens", "reply_tokens", *_SUMMARY_TEXTS), ()
    ),
}
_EITHER_SIDE, _PAIR = Layout(_SIDES), Layout(_SIDES | _OTHERS)
_MESSAGE_COLUMN = Layout({"message": ("text", "content", "utterance")})
_SUMMARY = Layout(_OTHERS)  # its `prompt` is not an input
_ORIGINS = get_args(get_type_hints(Pair)["origin"])
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]\.?m\.?)? ?(Z|[+-][\d:]+)?", re.IGNORECASE)


def _matches(value: dict[str, Any]) -> bool:
    sides = _EITHER_SIDE.find(value)
    if len(sides) == 2 or _kind(value) != "pair":
        return True
    # Accept one side alone only if every column is known. An unknown one may hold the other side.
    filled = any(value[name] is not None for name in sides.values())
    return filled and len(_PAIR.find(value)) == len(value) and "text" not in value


def _kind(value: dict[str, Any]) -> str:
    kind = label(_SUMMARY.pick(value).get("kind")).strip().lower()
    return kind if kind in (*KINDS, "profile") else "pair"


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    unknown: dict[str, None] = {}
    for record in records:
        value = record.value
        kind = _kind(value)
        columns = _pair_columns(value) if kind == "pair" else _PAIR.find(value)
        unknown.update((key, None) for key in value if key not in columns.values() and value[key])
        if kind == "pair":
            yield from _pair({column: value[name] for column, name in columns.items()})
        elif kind != "profile":
            yield _summary(kind, _SUMMARY.pick(value))
        if (row := _SUMMARY.pick(value)).get("profile") and _is_exported(row):
            yield _profile(row)
    if unknown:
        names = ", ".join(quoted(name) for name in list(unknown)[:8])
        yield Remark(f"These columns are not imported: {names}.")


def _pair_columns(value: dict[str, Any]) -> dict[str, str]:
    """Match the row's columns. `user` holds the speaker's name if there is a message column too."""
    columns = {key: name for key, name in _PAIR.find(value).items() if key != "text"}
    said = _MESSAGE_COLUMN.find(value).get("message")
    if said and plain_name(columns.get("input", "")) == "user":
        # Unless that column only repeats both sides in a template, as in a training set.
        sides = (str(value[columns[side]]) for side in _SIDES if side in columns)
        if not all(side in str(value[said]) for side in sides):
            columns["input"] = said
    return columns


def _is_exported(row: dict[str, Any]) -> bool:
    """Whether a store wrote the row. Other ids, such as 1 or 2, only hold within their file."""
    key = label(row.get("id"))
    ours = "fingerprint" in row or re.fullmatch("[0-9a-f]{16}", key)
    return bool(key and ours and row.get("kind"))


def _pair(row: dict[str, Any]) -> Iterator[Parsed]:
    exported = _is_exported(row)
    said = words(row.get("input"), "the input")
    reply = words(row.get("reply"), "the reply", exported=exported)
    if instruction := words(row.get("instruction"), "the instruction"):
        said = words(f"{instruction}\n\n{said}".strip(), "the input")
    if not exported and (spoken := without_reasoning(reply, said)) != reply:
        reply = spoken
        yield REASONING
    if not (said.strip() or reply.strip()):
        yield Skip("pair", "its input and its reply are both empty")
        return
    title = label(row.get("title"))
    name = label(row.get("conversation")) or title
    pair = Pair(
        id=label(row.get("id")),
        conversation=name if exported else unicodedata.normalize("NFC", name.strip()),
        input=said,
        reply=reply,
        origin=row["origin"] if row.get("origin") in _ORIGINS else "import",
        model=label(row.get("model")),
        fingerprint=label(row.get("fingerprint")) if exported else "",
    )
    yield PairDraft(
        pair=pair,
        stamp=_stamp(row),
        title=title if exported else title or pair.conversation,
        exported=exported,
        pinned=is_true(row.get("pinned")),
        open=is_true(row.get("open")),
    )


def _stamp(row: dict[str, Any]) -> Stamp | None:
    time, day = row.get("time"), row.get("date")
    if day and _CLOCK.fullmatch(str(time).strip()):
        return read_stamp(f"{day} {time}")
    return read_stamp(time) or read_stamp(day)


def _summary(kind: str, row: dict[str, Any]) -> SummaryDraft:
    fields = {
        **{key: words(row.get(key), f"the {kind}'s {key}") for key in _SUMMARY_TEXTS},
        **{key: label(row.get(key)) for key in ("id", "conversation", "model")},
        **{key: _ids(row.get(key), key) for key in ("sources", "saw_summaries")},
        "kind": kind,
        "method": row.get("method") or "manual",
        "saw_persona": is_true(row.get("saw_persona")),
        **{key: row.get(key) or 0 for key in ("source_tokens", "reply_tokens")},
    }
    try:
        summary = _summary_adapter().validate_python(fields)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        raise ShapeError(f"{quoted(fields[key])} cannot be a {kind}'s {key}") from error
    if not summary.text.strip() or not summary.sources:
        raise ShapeError(f"a {kind} needs its text and its sources")
    return SummaryDraft(
        summary=summary,
        start=read_stamp(row.get("start")),
        stamp=_stamp(row),
        title=label(row.get("title")),
        exported=_is_exported(row),
        quarantined=is_true(row.get("quarantined")),
    )


def _profile(row: dict[str, Any]) -> ProfileDraft:
    listed, stamp = row["profile"], read_stamp(row.get("time"))
    shared = {
        "source": label(row.get("id")),
        "conversation": label(row.get("conversation")),
        "time": stamp and (stamp.day_first or stamp.month_first),
    }
    try:
        entries = json.loads(listed) if isinstance(listed, str) else listed
        cleaned = (
            {key: words(v, key) if isinstance(v, str) else v for key, v in one.items()}
            for one in entries
        )
        return ProfileDraft(
            tuple(_entry_adapter().validate_python(one | shared) for one in cleaned)
        )
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ShapeError('"profile" must be a list of entries, as an export writes it') from error


@cache
def _entry_adapter() -> TypeAdapter[Statement]:
    return TypeAdapter(Statement)


def _ids(value: object, key: str) -> tuple[str, ...]:
    """A list, which a table's cell holds as JSON or as words."""
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.startswith("[") else value.replace(",", " ").split()
        except (ValueError, RecursionError):
            value = {}
    if value is None:
        return ()
    if not isinstance(value, list) or not all(map(label, value)):
        raise ShapeError(f'"{key}" must be a list of ids')
    return tuple(dict.fromkeys(map(label, value)))


@cache
def _summary_adapter() -> TypeAdapter[Summary]:
    return TypeAdapter(Summary)


READER = Reader(name="Recallscope", matches=_matches, read=_read, generic=True, open_ended=True)
