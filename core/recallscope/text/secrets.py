"""Finds the keys and passwords in a text, and masks them."""

import re
from collections.abc import Iterator, Sequence

from recallscope.text import keys, passwords
from recallscope.text.password_requests import asks_for
from recallscope.text.passwords import Password, find_passwords

MASK = "[secret hidden]"
# A text that has none of these has no secret. Python and Arrow both read the pattern.
SIGNS = f"{keys.SIGNS}|{passwords.SIGNS}"


def find_secrets(
    text: str, *, request: str = "", known: Sequence[Password] = ()
) -> list[tuple[int, int, str]]:
    """Where each secret starts and ends, with its kind, in order.

    `known` passwords were given elsewhere, and count where this text repeats them. A password that
    was stated in a sentence is left out if `request`, the user's current input, asks for it.
    """
    own = find_passwords(text)
    given = {*own.values(), *(one for one in known if one.text in text)}
    asked = {one.text for one in given if one.stated and asks_for(request, one.subject)}
    spans = [span for span, one in own.items() if one.text not in asked]
    spans += [span for one in given if one.text not in asked for span in _repeats(one, text)]
    found = [*keys.find_keys(text), *((*span, "Password") for span in spans)]
    merged: list[tuple[int, int, str]] = []
    for start, end, kind in sorted(found, key=lambda one: one[0]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, kind))
    return merged


def mask_secrets(text: str, *, request: str = "", known: Sequence[Password] = ()) -> str:
    """The text with a mark in place of each secret that `find_secrets` finds."""
    for start, end, _ in reversed(find_secrets(text, request=request, known=known)):
        text = text[:start] + MASK + text[end:]
    return text


def _repeats(password: Password, text: str) -> Iterator[tuple[int, int]]:
    """A password that is an ordinary word or number counts only in a text about passwords."""
    if password.is_distinctive or passwords.LABEL.search(text):
        # Not a pattern, since `re` would keep the password in its cache after it is forgotten.
        start = text.find(password.text)
        while start >= 0:
            end = start + len(password.text)
            if not re.search(r"[A-Za-z0-9]", text[max(start - 1, 0) : start] + text[end : end + 1]):
                yield start, end
            start = text.find(password.text, end)
