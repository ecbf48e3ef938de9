"""The question of a caller that brings its own history: a client of the proxy, or a program."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from recallscope.chat.question import Question
from recallscope.chat.recognise import Placement, with_sources
from recallscope.context import slicer
from recallscope.records.messages import Message
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.tokens import clip_middle

_CHARACTERS_PER_TOKEN = 6  # at most


def with_history(
    snapshot: Snapshot,
    question: Question,
    placed: Placement,
    history: Sequence[Message],
    current: Sequence[Message],
    typed: Sequence[Message] | None = None,
) -> Question:
    """`current` is the user's message as the model is to get it, and all that follows.

    `typed` is the history without what the client added to the user's words.
    """
    settings = question.settings
    marked = with_sources(snapshot, typed or history, placed, settings.history_turns)
    ends = zip(marked, history[len(history) - len(marked) :], strict=True)
    offered = _latest([replace(sent, source=one.source) for one, sent in ends], settings)
    asked, *steps = (_bounded(replace(one, source=question.id), settings) for one in current)
    client = replace(
        question.client,
        revives=placed.revives,
        abandons=placed.abandons,
        history=tuple(replace(message, images=()) for message in offered),
        wrapped="" if current[0].content == question.text else asked.content,
        steps=tuple(steps),
        images={m.source: m.images for m in (*offered, asked) if m.images},
    )
    return replace(
        question, conversation=placed.conversation, replaces=placed.replaces, client=client
    )


def _bounded(message: Message, settings: Settings) -> Message:
    """The trace keeps what the client sent, but not text far beyond what any prompt can hold."""
    if len(message.content) <= settings.context_tokens * _CHARACTERS_PER_TOKEN:
        return message
    return replace(message, content=clip_middle(message.content, settings.context_tokens))


def _latest(history: Sequence[Message], settings: Settings) -> tuple[Message, ...]:
    """The latest turns, up to a few times what a prompt holds."""
    turns = slicer.turns([_bounded(message, settings) for message in history])
    sizes = accumulate(sum(len(message.content) for message in turn) for turn in reversed(turns))
    count = sum(size <= 2 * settings.context_tokens * _CHARACTERS_PER_TOKEN for size in sizes)
    return tuple(message for turn in turns[-max(count, 1) :] for message in turn)
