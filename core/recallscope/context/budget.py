"""Dividing a prompt's tokens among its parts."""

from collections.abc import Sequence
from dataclasses import replace

from recallscope.models.network import REASONING_TOKENS
from recallscope.models.tokens import message_tokens
from recallscope.records.messages import LeftOut, Message
from recallscope.settings import Settings
from recallscope.text.tokens import clip_middle, count_tokens

# A chat template also opens the reply, and some add a line or two of their own.
_TEMPLATE_TOKENS = 32


def prompt_budget(settings: Settings, *, thinks: bool = False) -> int:
    """The tokens that a prompt may take. Reasoning gets room too, up to half of what is left."""
    free = settings.context_tokens - settings.reply_tokens - _TEMPLATE_TOKENS
    return free - min(REASONING_TOKENS, free // 2) if thinks or settings.think else free


def newest_within(
    earlier: Sequence[Sequence[Message]], current: Sequence[Message], tokens: int
) -> tuple[Message, ...]:
    """`current`, after as many whole groups from the end of `earlier` as fit in `tokens`."""
    tokens -= message_tokens(current)
    start = len(earlier)
    while start and (tokens := tokens - message_tokens(earlier[start - 1])) >= 0:
        start -= 1
    return (*(message for group in earlier[start:] for message in group), *current)


def fair_cap(sizes: Sequence[int], tokens: int) -> int:
    """The largest size to which the long ones can be cut so that all fit in `tokens`."""
    for done, size in enumerate(sorted(sizes)):
        share = tokens // (len(sizes) - done)
        if size > share:
            return max(share, 0)
        tokens -= size
    return max(sizes, default=0)


def shorten(text: str, tokens: int, section: str) -> tuple[str, list[LeftOut]]:
    """`text` within `tokens`, and a note if that took its middle."""
    kept = clip_middle(text, tokens)
    if kept == text:
        return text, []
    lost = count_tokens(text) - count_tokens(kept)
    return kept, [LeftOut(section=section, tokens=lost, reason="Too long: its middle was cut.")]


def shorten_results(
    steps: Sequence[Message], tokens: int
) -> tuple[tuple[Message, ...], list[LeftOut]]:
    """Tool round trips, with their longest texts cut so that all fit in `tokens`."""
    sizes = [count_tokens(message.content) for message in steps]
    cap = fair_cap(sizes, tokens - (message_tokens(steps) - sum(sizes)))
    kept, left_out = [], []
    for message in steps:
        content, lost = shorten(message.content, cap, "tool results")
        kept.append(replace(message, content=content))
        left_out += lost
    return tuple(kept), left_out
