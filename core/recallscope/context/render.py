"""The stage that lays a window and its memory out as messages.

A server reuses its work only on an exact prefix. So what is the same for every input stands at the
top, and this turn's memory goes with the input.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix
from typing import Any

from recallscope.context import slicer
from recallscope.context.draft import Draft, draft_of
from recallscope.context.pack import Packed, pack
from recallscope.context.window import SEPARATOR_TOKENS, Ask, Window, joined, window
from recallscope.models.calibration import UNSCALED, factor, split_by_script
from recallscope.models.tokens import MESSAGE_OVERHEAD, message_tokens, tool_tokens
from recallscope.records.messages import Message, Prompt
from recallscope.records.recall import Fallback, Search
from recallscope.records.trace import Trace
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot
from recallscope.text.tokens import count_tokens


@dataclass(frozen=True)
class Built:
    """A prompt, with what the plugin noted while it was built."""

    prompt: Prompt
    state: dict[str, Any]
    fallbacks: tuple[Fallback, ...]
    memory_text: str  # all that memory adds to the prompt


def render(window: Window, packed: Packed) -> Built:
    """The messages, with the size of each section."""
    draft, recalled, profile = window.draft, packed.recalled, packed.profile
    at_top = draft.settings.recall_placement == "system"
    (name, opening), *rest = window.system.items()
    system = {name: opening, **packed.steady, **(packed.for_input if at_top else {}), **dict(rest)}
    before_input = {} if at_top else packed.for_input
    question, *steps = window.current
    added = [step for step in steps if slicer.kind(step) == "alone"]
    tokens = _sizes(system)
    if tokens:  # add the message's overhead; the last section has no separator after it
        tokens[next(iter(tokens))] += MESSAGE_OVERHEAD - SEPARATOR_TOKENS
    tokens |= {"tools": tool_tokens(window.tools), "history": message_tokens(window.history)}
    tokens |= _sizes(before_input) | {
        "input": message_tokens([question]),
        "tool results": message_tokens(steps) - message_tokens(added),
        "after the input": message_tokens(added),
    }
    # Servers gather system messages at the top, so memory cannot be a message of its own.
    question = replace(question, content=joined({**before_input, "input": question.content}))
    top = [Message("system", text)] if (text := joined(system)) else []
    stored = (message.source for message in window.history if message.source in draft.snapshot)
    prompt = Prompt(
        messages=(*top, *window.history, question, *steps),
        tokens={section: size for section, size in tokens.items() if size},
        budget=draft.budget,
        recalled=recalled.ids,
        history=tuple(dict.fromkeys(stored)),
        cut=recalled.cut,
        left_out=(*window.left_out, *profile.left_out, *recalled.left_out),
        tools=window.tools,
        mentioned=recalled.mentioned,
        shortened=recalled.shortened,
        spending=recalled.spending,
        masked=tuple(id for id in (*recalled.ids, *recalled.mentioned) if _is_masked(draft, id)),
        profile=profile.sent,
        profile_unsent=profile.unsent,
    )
    memory_text = joined({**packed.steady, **packed.for_input})
    return Built(_calibrated(prompt, draft), window.state, window.fallbacks, memory_text)


def build(draft: Draft, search: Search | None, ask: Ask | None = None) -> Built:
    """Window, pack and render, for a search that is done. Without `ask`, no model is called."""
    shaped = window(draft, ask)
    return render(shaped, pack(shaped, search))


def excluded_under(trace: Trace, snapshot: Snapshot, settings: Settings) -> tuple[str, ...]:
    """What a past turn would have kept out of recall under other settings."""
    hidden = (id for id in trace.search.excluded if id not in trace.prompt.history)
    return (*window(draft_of(trace, snapshot, settings)).in_prompt, *hidden)


def unchanged_tokens(previous: Sequence[Message], messages: Sequence[Message]) -> int:
    """How many tokens the two prompts start with in common."""
    total = 0
    for old, new in zip(previous, messages, strict=False):
        if (old.role, old.content, old.tool_calls) != (new.role, new.content, new.tool_calls):
            if old.role == new.role:
                total += count_tokens(commonprefix([old.content, new.content]))  # noqa: RUF071
            return total
        total += message_tokens([new])
    return total


def _calibrated(prompt: Prompt, draft: Draft) -> Prompt:
    """The prompt with its estimates scaled to the counts that the server has reported."""
    if draft.scale == UNSCALED:
        return prompt
    texts = [message.content for message in prompt.messages]
    by = factor(draft.scale, split_by_script(sum(prompt.tokens.values()), texts))
    return replace(
        prompt,
        tokens={section: round(size * by) for section, size in prompt.tokens.items()},
        left_out=tuple(replace(one, tokens=round(one.tokens * by)) for one in prompt.left_out),
        token_scale=draft.scale,
        token_factor=by,
    )


def _is_masked(draft: Draft, item_id: str) -> bool:
    masked = draft.snapshot.shown(item_id, draft.settings, draft.question.content)
    return masked != draft.snapshot.get(item_id)


def _sizes(sections: dict[str, str]) -> dict[str, int]:
    return {name: count_tokens(text) + SEPARATOR_TOKENS for name, text in sections.items() if text}
