"""How rows of an earlier format are read as rows of this one.

Migration N takes a row's kind and its body, as format N - 1 wrote it, and mends the body in place.
Rows are migrated as they are read, so a read-only store and an old backup open too. The first
write to such a store copies its log in the current format.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any

from recallscope.records.memory import State
from recallscope.settings import follow_new_defaults

Body = dict[str, Any]


def _to_format_2(kind: str, body: Body) -> None:
    if kind == "trace":
        body["settings"] |= {"mask_secrets": False, "profile": False}
    if kind == "settings" and body["settings"]["scorer"] == "classic":
        body["settings"]["profile"] = False
    if kind == "erasure":
        body["anywhere"] = True
    # Saved settings hold every value. One that the user left alone follows the new default.
    if kind == "settings" and body["settings"]["expansion_weight"] == 0.3:
        body["settings"]["expansion_weight"] = 0.0


def _to_format_3(kind: str, body: Body) -> None:
    if kind == "settings":
        body["settings"] = follow_new_defaults(body["settings"])
        for removed in ("recall_version", "theme_weight"):
            body["settings"].pop(removed, None)
        # A limit that was left at its old default goes.
        for name, default in (("trash_size", 2000), ("keep_traces", 5000)):
            if body["settings"].get(name) == default:
                body["settings"][name] = None
    if kind == "move" and body["state"] == State.EXPIRED:
        body["by_limit"] = True


MIGRATIONS: dict[int, Callable[[str, Body], None]] = {2: _to_format_2, 3: _to_format_3}
FORMAT_VERSION = max(MIGRATIONS)


def migrate(kind: str, text: str, version: int) -> str:
    """The body of a row that format `version` wrote, as the current format has it."""
    if version == FORMAT_VERSION:
        return text
    body = json.loads(text)
    for number in range(version + 1, FORMAT_VERSION + 1):
        MIGRATIONS[number](kind, body)
    if kind == "header":
        body["format"] = FORMAT_VERSION
    return json.dumps(body)


def detect_format(bodies: Iterable[str]) -> int:
    """The format of a log whose header is lost. From format 3 on, every row names it."""
    for body in map(json.loads, bodies):
        if "format" in body:
            return int(body["format"])
        if "settings" in body:  # saved or traced settings, which hold every value
            return 2 if "mask_secrets" in body["settings"] else 1
        if "anywhere" in body:  # an unfinished forget, as format 2 wrote it
            return 2
    return 1
