"""Gemini's activity from Google Takeout: an entry for each prompt, the newest first."""

import re
from collections.abc import Iterator
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, objects, words
from recallscope.formats.faults import ShapeError
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message
from recallscope.formats.readers import Reader
from recallscope.store.titles import title_from

# Takeout puts this before each prompt in English. Other languages keep their own word.
_PROMPTED = re.compile(r"\A\s*Prompted\s+")
_OTHER = Skip("message", "an activity that is no prompt")


def _matches(value: dict[str, Any]) -> bool:
    """Takeout can list the activity of other products in the same file."""
    return {"header", "title", "time"} <= value.keys() and ("products" in value or _is_own(value))


def _is_own(entry: dict[str, Any]) -> bool:
    return bool(re.search("Gemini|Bard", f"{entry.get('header')} {entry.get('products')}"))


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    """An entry may link to its conversation. Those that do not are gathered by day."""
    threads: dict[str, list[list[Message]]] = {}
    for record in records:
        entry = record.value
        title, time = words(entry.get("title"), "a prompt"), entry.get("time")
        html = "".join(words(one.get("html"), "a reply") for one in objects(entry, "safeHtmlItem"))
        if not (_is_own(entry) and (html or _PROMPTED.match(title))):
            yield _OTHER
            continue
        yield from [messages.ATTACHMENT] * bool(
            entry.get("attachedFiles") or entry.get("imageFile")
        )
        name = label(entry.get("titleUrl")).rpartition("/app/")[2] or f"Gemini, {label(time)[:10]}"
        asked = Message(True, _PROMPTED.sub("", title), time)
        threads.setdefault(name, []).append(
            [asked, Message(False, _markdown(html), is_counted=not html)]
        )
    for name, turns in threads.items():
        turns.sort(key=lambda turn: label(turn[0].time))
        said = [message for turn in turns for message in turn]
        title = name if name.startswith("Gemini") else title_from(said[0].text)
        yield from messages.pair_up(said, conversation=name, title=title)


def _markdown(html: str) -> str:
    from markdownify import markdownify

    try:
        text: str = markdownify(
            html,
            heading_style="ATX",
            bullets="-",
            escape_asterisks=False,
            escape_underscores=False,
            sup_symbol="<sup>",  # or 10 to the power of 6 would read as 106
            sub_symbol="<sub>",
        )
    except RecursionError:
        raise ShapeError("a reply's HTML is nested too deeply") from None
    return text.strip()


READER = Reader(name="Gemini", matches=_matches, read=_read)
