"""Gemini's activity from Google Takeout: an entry for each prompt, the newest first."""

import re
from collections.abc import Iterator
from os.path import commonprefix
from typing import Any

from recallscope.formats import messages
from recallscope.formats.drafts import Parsed, Skip, label, objects, words
from recallscope.formats.faults import ShapeError
from recallscope.formats.files.rows import Record
from recallscope.formats.messages import Message
from recallscope.formats.readers import Reader
from recallscope.store.titles import title_from

# Takeout puts a label before each prompt, in the account's language.
_LABELS = (
    *("Prompted", "Eingegebener Prompt:", "Hiciste la petición", "Has dicho:"),
    *("Υποβλήθηκε το ερώτημα", "送信したメッセージ:"),
)
_ANY_LABEL = re.compile(r"\A[^:：]{1,40}[:：]\s*")
_FIRST_WORDS = re.compile(r"\A(?:\S+\s+){1,4}")
# How many different prompts must start alike before that start is taken for a label.
_ENOUGH_WITH_COLON, _ENOUGH_WITHOUT_COLON = 2, 10
_OTHER = Skip("message", "an activity that is no prompt")


def _matches(value: dict[str, Any]) -> bool:
    """Takeout can list the activity of other products in the same file."""
    return {"header", "title", "time"} <= value.keys() and (
        "products" in value or _is_gemini(value)
    )


def _is_gemini(entry: dict[str, Any]) -> bool:
    return bool(re.search("Gemini|Bard", f"{entry.get('header')} {entry.get('products')}"))


def _read(records: Iterator[Record]) -> Iterator[Parsed]:
    """An entry may link to its conversation. Those that do not are gathered by day."""
    entries = []
    for record in records:
        entry = record.value
        html = "".join(words(one.get("html"), "a reply") for one in objects(entry, "safeHtmlItem"))
        if _is_gemini(entry):
            entries.append((entry, words(entry.get("title"), "a prompt").lstrip(), _markdown(html)))
        else:
            yield _OTHER
    labels = (*_LABELS, *_shared_label({title for _, title, reply in entries if reply}))
    threads: dict[str, list[list[Message]]] = {}
    for entry, title, reply in entries:
        prefix = next((one for one in labels if title.startswith(one)), "")
        if not (reply or prefix):
            yield _OTHER
            continue
        if entry.get("attachedFiles") or entry.get("imageFile"):
            yield messages.ATTACHMENT
        asked = Message(True, title.removeprefix(prefix), entry.get("time"))
        threads.setdefault(_conversation(entry), []).append(
            [asked, Message(False, reply, is_counted=not reply)]
        )
    for name, turns in threads.items():
        turns.sort(key=lambda turn: label(turn[0].time))
        said = [message for turn in turns for message in turn]
        title = name if name.startswith("Gemini") else title_from(said[0].text.strip())
        yield from messages.pair_up(said, conversation=name, title=title)


def _shared_label(titles: set[str]) -> list[str]:
    """The label in a language that is not listed: what all the answered prompts start with."""
    start = commonprefix(sorted(titles))  # noqa: RUF071 - these are no paths
    found = _ANY_LABEL.match(start) if len(titles) >= _ENOUGH_WITH_COLON else None
    found = found or (_FIRST_WORDS.match(start) if len(titles) >= _ENOUGH_WITHOUT_COLON else None)
    return [found[0]] if found else []


def _conversation(entry: dict[str, Any]) -> str:
    links = map(label, [entry.get("titleUrl"), *(d.get("url") for d in objects(entry, "details"))])
    ids = (link.rpartition("/app/")[2] for link in links if "/app/" in link)
    return next(ids, f"Gemini, {label(entry.get('time'))[:10]}")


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
