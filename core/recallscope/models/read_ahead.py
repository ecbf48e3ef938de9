"""Lets a slow Ollama read a long prompt a few seconds at a time.

Ollama notices that a client has left only once it has read the whole prompt, and the next request
waits until then. It keeps what it has read, though. So a summary's prompt is first sent as longer
and longer prefixes, each answered with one token, and can be dropped between any two.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from recallscope.models.tokens import message_tokens
from recallscope.records.messages import Message
from recallscope.text.tokens import clip_tokens

_STEP_SECONDS = 2.0
_LEAST_STEP = 96
_CACHE_MISS_FACTOR = 3  # a step this much slower than expected missed the server's cache


def read_ahead(
    messages: Sequence[Message], pace: float, read: Callable[[Sequence[Message]], float]
) -> None:
    """`pace` is seconds for a token; `read` sends messages and returns the seconds they took."""
    if pace <= 0:
        return
    step = max(int(_STEP_SECONDS / pace), _LEAST_STEP)
    for prefix in _prefixes(messages, step):
        if read(prefix) > _CACHE_MISS_FACTOR * step * pace:
            return


def _prefixes(messages: Sequence[Message], step: int) -> Iterator[list[Message]]:
    *whole, last = messages
    before = message_tokens(whole)
    for tokens in range(step, message_tokens(messages) - step // 2, step):
        if tokens > before:
            yield [*whole, replace(last, content=clip_tokens(last.content, tokens - before))]
