"""How a pair is recognised again: by its conversation, time and text, and which repeat it is."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256

from recallscope.formats.drafts import PairDraft
from recallscope.records.memory import Pair, instant

_QUESTION = 12


def digest(*parts: object, length: int = 32) -> str:
    """A stable hash. Fingerprints are stored, so neither it nor what goes into it may change."""
    return sha256("\x1f".join(map(str, parts)).encode()).hexdigest()[:length]


def content(pair: Pair, scope: str) -> str:
    """A hash of what was said, where and when, that no way of saving a file changes."""
    second = int(instant(pair.time)) if pair.time else ""
    asked = digest(second, _plain(scope), _plain(pair.input), length=_QUESTION)
    return asked + digest(asked, _plain(pair.reply))


def question_of(fingerprint: str) -> str:
    """The part of a fingerprint that stays when the same question gets another reply."""
    return fingerprint[:_QUESTION]


def fingerprints(pairs: Iterable[Pair]) -> Iterator[str]:
    """The fingerprints that pairs get when a plain file names them with their conversations."""
    repeats: Counter[str] = Counter()
    for pair in pairs:
        said = content(pair, pair.conversation)
        repeats[said] += 1
        yield _fingerprint(said, repeats[said])


def identify(drafts: Iterable[PairDraft], file_stem: str) -> Iterator[PairDraft]:
    """The drafts of one file, each with a fingerprint and a conversation.

    The file's name is no part of a fingerprint, so a renamed copy adds nothing. A conversation
    that has no id is known by its opening pair.
    """
    repeats: Counter[tuple[object, str]] = Counter()
    openings: dict[object, tuple[str, str]] = {}
    twins: Counter[str] = Counter()
    for draft in drafts:
        pair = draft.pair
        scope = conversation = pair.conversation
        if not conversation and draft.thread is not None:
            if draft.thread not in openings:
                opening = content(draft.bare, "")
                twins[opening] += 1
                openings[draft.thread] = opening, digest(opening, twins[opening], length=16)
            scope, conversation = openings[draft.thread]
        # A conversation that stands twice under one id is a copy, not a repeat.
        key = (draft.thread if pair.conversation else None, content(draft.bare, scope))
        repeats[key] += 1
        fingerprint = pair.fingerprint if draft.exported else _fingerprint(key[1], repeats[key])
        yield replace(
            draft,
            pair=replace(pair, conversation=conversation or file_stem, fingerprint=fingerprint),
            title=draft.title or ("" if pair.conversation else file_stem),
        )


def _fingerprint(said: str, repeat: int) -> str:
    return question_of(said) + digest(said, repeat, length=20)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
