"""The stage that settles all of a prompt but memory: persona, tools, input and recent history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recallscope.context import slicer
from recallscope.context.budget import newest_within, shorten, shorten_results
from recallscope.context.draft import Draft
from recallscope.context.history import whole_sources
from recallscope.context.plugin import Aids, Context
from recallscope.context.short_term import shape
from recallscope.errors import InputError
from recallscope.models.calibration import UNSCALED, factor, split_by_script
from recallscope.models.tokens import MESSAGE_OVERHEAD, message_tokens, tool_tokens
from recallscope.records.messages import LeftOut, Message
from recallscope.records.recall import Fallback
from recallscope.text.tokens import count_tokens

Ask = Callable[[str, str, int], str]
SEPARATOR = "\n\n"
SEPARATOR_TOKENS = count_tokens(SEPARATOR)
_LEAST_ROOM = 64
_MARGIN = 0.92  # a safety margin, since a calibrated estimate no longer errs high
_SAMPLED_MESSAGES = 12  # messages


@dataclass(frozen=True, kw_only=True)
class Window:
    """The prompt without memory, as the short-term plugin shaped it. Sizes are estimated tokens."""

    draft: Draft
    budget: int
    system: dict[str, str]  # by section
    history: tuple[Message, ...]
    current: tuple[Message, ...]  # the input, and all that follows it
    tools: tuple[dict[str, Any], ...]
    room: int  # that is left for memory
    state: dict[str, Any]  # the plugin's notes afterwards
    left_out: tuple[LeftOut, ...]
    fallbacks: tuple[Fallback, ...]

    @property
    def in_prompt(self) -> tuple[str, ...]:
        """Ids of the pairs that are sent as history, and so need not be recalled."""
        whole = whole_sources(self.draft.history, self.history)
        return tuple(id for id in whole if id in self.draft.snapshot)


def window(draft: Draft, ask: Ask | None = None) -> Window:
    """Give tokens to the persona, tools and input first, then history. `ask` is for the plugin."""
    budget, time = estimated_budget(draft), draft.time
    date = f"Today is {time:%A}, {time.day} {time:%B %Y}."
    persona, current, free, left_out = _fit_required(draft, budget - count_tokens(date))
    for_history = int(free * (1 - draft.settings.recall_share))
    system = {"persona": persona, "date": date}
    offered = Context(history=(*draft.history, *current), tools=draft.tools, system=joined(system))
    aids = Aids(tokens=for_history + message_tokens(current), state=draft.state, ask=ask)
    shaped = shape(draft.settings, offered, aids)

    *earlier, asked = slicer.turns(shaped.context.history)
    room = budget - tool_tokens(shaped.context.tools) - MESSAGE_OVERHEAD - message_tokens(asked)
    top, lost = shorten(shaped.context.system, room, "system prompt")
    room -= count_tokens(top)
    history = newest_within(earlier, (), room)
    return Window(
        draft=draft,
        budget=budget,
        system=system if top == offered.system else {"system prompt": top},
        history=history,
        current=tuple(asked),
        tools=shaped.context.tools,
        room=max(room - message_tokens(history), 0),
        state=shaped.state,
        left_out=(*left_out, *lost, *_unsent(draft.history, history, for_history)),
        fallbacks=shaped.fallbacks,
    )


def estimated_budget(draft: Draft) -> int:
    """The budget in estimated tokens. Recall, which is not known yet, is taken to be English."""
    if draft.scale == UNSCALED:
        return draft.budget
    said = [draft.wrapped or draft.question.content, draft.settings.persona]
    said += [message.content for message in (*draft.history[-_SAMPLED_MESSAGES:], *draft.steps)]
    said = [text[: 4 * draft.budget] for text in said]
    total = sum(map(count_tokens, said)) + tool_tokens(draft.tools) + draft.settings.recall_tokens
    return int(draft.budget * _MARGIN / factor(draft.scale, split_by_script(total, said)))


def joined(sections: dict[str, str]) -> str:
    """The sections of one message, as its text."""
    return SEPARATOR.join(text for text in sections.values() if text)


def _fit_required(
    draft: Draft, budget: int
) -> tuple[str, tuple[Message, ...], int, tuple[LeftOut, ...]]:
    """The persona and the current turn, cut to size; the tokens left; and what was cut."""
    bare_steps = message_tokens(replace(step, content="") for step in draft.steps)
    room = budget - tool_tokens(draft.tools) - 2 * MESSAGE_OVERHEAD - SEPARATOR_TOKENS - bare_steps
    if room < _LEAST_ROOM:
        raise InputError(
            "The tools and their calls leave no room for the message; raise the setting "
            "context_tokens."
        )
    message = draft.wrapped or draft.question.content
    asked = count_tokens(message)
    results = message_tokens(draft.steps) - bare_steps
    most = max(room // 2, (room - asked - results) * 7 // 8)
    persona, lost = shorten(draft.settings.persona.strip(), most, "persona")
    room -= count_tokens(persona)
    # If the input must be cut anyway, cut a little more to leave room for recall.
    usable = room if asked + results <= room else room * 7 // 8
    text, lost_input = shorten(message, max(usable // 2, usable - results), "input")
    steps, lost_results = shorten_results(draft.steps, usable - count_tokens(text) + bare_steps)
    free = room - count_tokens(text) - (message_tokens(steps) - bare_steps)
    current = (replace(draft.question, content=text), *steps)
    return persona, current, max(free, 0), (*lost, *lost_input, *lost_results)


def _unsent(offered: Sequence[Message], sent: Sequence[Message], room: int) -> tuple[LeftOut, ...]:
    """The newest turn that was not sent, if it was the budget that kept it out."""
    sources = {message.source for message in sent}
    unsent = [turn for turn in slicer.turns(offered) if turn[0].source not in sources]
    if not unsent or message_tokens([*sent, *unsent[-1]]) <= room:
        return ()
    older = f", nor for the {len(unsent) - 1} before it" if len(unsent) > 1 else ""
    tokens = message_tokens(message for turn in unsent for message in turn)
    reason = f"There was no room for an earlier turn{older}."
    return (LeftOut(section="history", tokens=tokens, reason=reason),)
