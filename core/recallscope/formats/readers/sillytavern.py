"""SillyTavern's chat files: an optional header line, then one message to a line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import PairDraft, Parsed, Skip, is_true, label, part, words
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message, Said
from recallscope.formats.readers import Reader


def _is_header(value: dict[str, Any]) -> bool:
    return "mes" not in value and (
        "chat_metadata" in value or {"user_name", "character_name"} <= value.keys()
    )


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    said: list[tuple[str, Message]] = []  # each with its speaker's name
    for record in records:
        line = record.value
        if not _is_header(line):
            spoken: list[Message] = []
            yield from messages.gather(_said(line), spoken)
            said += [(label(line.get("name")), message) for message in spoken]
        elif said:
            yield from _chat(said)
            said = []
    yield from _chat(said)


def _chat(said: list[tuple[str, Message]]) -> Iterator[Parsed]:
    """In a group, each reply starts with the name of who gave it."""
    names = list(dict.fromkeys(name for name, one in said if name and not one.from_user))
    is_group = len(names) > 1
    named = [
        replace(one, text=f"{name}: {one.text}")
        if is_group and name and one.text.strip() and not one.from_user
        else one
        for name, one in said
    ]
    speakers = re.compile(rf"(?:\A|(?<=\n\n))(?:{'|'.join(map(re.escape, names))}): ")
    for found in messages.pair_up(named, title=", ".join(names)):
        if is_group and isinstance(found, PairDraft):
            yield replace(found, reply_without_names=speakers.sub("", found.pair.reply))
        else:
            yield found


def _said(line: dict[str, Any]) -> Iterator[Said]:
    extra = part(line, "extra", dict)
    # `/hide` sets `is_system` on ordinary messages too. Real notices have a type or the app's name.
    is_notice = extra.get("type") or label(line.get("name")) == "SillyTavern System"
    if is_true(line.get("is_system")) and is_notice:
        yield messages.HIDDEN
        return
    # `mes` is the swipe that was chosen.
    yield Skip("message", messages.OTHER_BRANCH, max(len(part(line, "swipes", list)) - 1, 0))
    if extra.get("reasoning"):
        yield messages.REASONING
    text = words(line["mes"], "a message")
    yield Message(is_true(line.get("is_user")), text, line.get("send_date"), extra.get("model"))


READER = Reader(
    name="SillyTavern", matches=lambda value: "mes" in value or _is_header(value), read=_read
)
