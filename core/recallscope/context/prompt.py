"""Builds the messages of a request within the token budget.

The persona, the tools and the user's question are served first. History and recall share the rest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from recallscope.context import slicer
from recallscope.context.budget import newest_within, shorten, shorten_results
from recallscope.context.draft import Draft, draft_of
from recallscope.context.history import whole_sources
from recallscope.context.packing import Packer
from recallscope.context.plugin import Aids, Context
from recallscope.context.profile_text import ProfileText, profile_text
from recallscope.context.recalled import Recalled, fit_recalled
from recallscope.context.short_term import shape
from recallscope.errors import InputError
from recallscope.models.calibration import UNSCALED, factor, parted
from recallscope.models.tokens import MESSAGE_OVERHEAD, count_tokens, message_tokens, tool_tokens
from recallscope.profile.bearing import answering, asks_for_the_profile, depends_on_taste
from recallscope.profile.corrections import shown
from recallscope.recall.intent import read_intent
from recallscope.records.memory import Item
from recallscope.records.messages import LeftOut, Message, Prompt
from recallscope.records.recall import Fallback, Search
from recallscope.records.trace import Trace
from recallscope.settings import Settings
from recallscope.settings.recall import sends_whole_pairs
from recallscope.store.snapshot import Snapshot

Ask = Callable[[str, str, int], str]
_JOINT = "\n\n"
_JOINT_TOKENS = count_tokens(_JOINT)
_LEAST_ROOM = 64
_MARGIN = 0.92  # a fitted estimate no longer errs high
_JUDGED = 12  # messages
DOUBTFUL = (
    "The search found nothing that clearly answers this. If the notes do not, say that you do not "
    "remember."
)
# Without this, a small model retells the notes from the first on, and answers from an old one.
ANSWER_FIRST = (
    "If the notes answer the question, give that answer in your first sentence. Take it from the "
    "latest note on the matter, and do not go through the notes."
)
NOTHING_FOUND = (
    "You searched your memory of earlier conversations with the user, and found nothing on this. "
    "If the answer depends on them, say that you do not remember. Do not guess."
)


@dataclass(frozen=True)
class Built:
    """A prompt, with what the plugin noted while it was built."""

    prompt: Prompt
    state: dict[str, Any]
    fallbacks: tuple[Fallback, ...]
    memory_text: str  # the profile and what was recalled, without any instruction


@dataclass(frozen=True)
class _Fixed:
    """The parts that are served first, cut to size, and the tokens left after them."""

    persona: str
    date: str
    current: tuple[Message, ...]
    free: int
    left_out: tuple[LeftOut, ...]


def in_prompt(draft: Draft) -> tuple[str, ...]:
    """Ids of the pairs that will be sent as history, and so need not be recalled."""
    sent = build(draft, None).prompt.messages
    return tuple(id for id in whole_sources(draft.history, sent) if id in draft.snapshot)


def build(draft: Draft, search: Search | None, ask: Ask | None = None) -> Built:
    """The prompt with what `search` drew. Without `ask`, no model is called."""
    if draft.scale == UNSCALED:
        return _build(draft, search, ask)
    built = _build(replace(draft, budget=estimated_budget(draft)), search, ask)
    prompt = built.prompt
    texts = [message.content for message in prompt.messages]
    by = factor(draft.scale, parted(sum(prompt.tokens.values()), texts))
    scaled = replace(
        prompt,
        tokens={section: round(size * by) for section, size in prompt.tokens.items()},
        left_out=tuple(replace(one, tokens=round(one.tokens * by)) for one in prompt.left_out),
        budget=draft.budget,
        token_scale=draft.scale,
        token_factor=by,
    )
    return replace(built, prompt=scaled)


def estimated_budget(draft: Draft) -> int:
    """The budget in estimated tokens. Recall, which is not known yet, is taken to be English."""
    if draft.scale == UNSCALED:
        return draft.budget
    said = [draft.wrapped or draft.question.content, draft.settings.persona]
    said += [message.content for message in (*draft.history[-_JUDGED:], *draft.steps)]
    said = [text[: 4 * draft.budget] for text in said]
    total = sum(map(count_tokens, said)) + tool_tokens(draft.tools) + draft.settings.recall_tokens
    return int(draft.budget * _MARGIN / factor(draft.scale, parted(total, said)))


def _build(draft: Draft, search: Search | None, ask: Ask | None) -> Built:
    settings, fixed = draft.settings, _fix(draft)
    for_history = int(fixed.free * (1 - settings.recall_share))
    # History gets the same room whatever is recalled, so that `in_prompt` holds.
    room = fixed.free - _tokens_up_to(draft.history, for_history)
    queries = search.queries if search else ()
    known = profile_text(
        draft.snapshot,
        settings,
        queries,
        room * 3 // 4,
        blank=draft.blank,
        abandoned=draft.abandoned,
    )
    asked = draft.question.content
    is_answered = bool(
        known.sent and (asks_for_the_profile(asked) or answering(draft.snapshot, asked, known.sent))
    )
    is_doubtful = bool(search and search.doubtful) and not is_answered
    instructions = settings.recall_instructions + f" {DOUBTFUL}" * is_doubtful
    closing = ANSWER_FIRST * (_seeks_a_fact(draft) and not is_doubtful)
    room -= known.cautious_tokens + count_tokens(instructions) + 2 * _JOINT_TOKENS
    room -= count_tokens(closing) + _JOINT_TOKENS * bool(closing)
    recalled = _recalled(draft, search, room, known)
    memory = {"instructions": instructions, "recalled": recalled.text}
    memory = memory if recalled.text else {}
    is_empty = search and search.declined and search.declined.kind == "nothing_found"
    if is_empty and room > 0 and not is_answered:
        memory = {"instructions": DOUBTFUL if known.sent else NOTHING_FOUND}
    # What is true now comes last; a rule must not stand among notes that are no orders.
    memory = {"profile's rules": known.asked, **memory, "profile": known.said}
    memory["closing"] = closing * bool(recalled.text)
    memory = {section: text for section, text in memory.items() if text}
    at_top = settings.recall_placement == "system"
    steady = {"persona": fixed.persona, "pinned profile": known.steady}
    system = {**steady, **(memory if at_top else {}), "date": fixed.date}
    offered = Context(
        history=(*draft.history, *fixed.current), tools=draft.tools, system=_join(system)
    )
    aids = Aids(tokens=for_history + message_tokens(fixed.current), state=draft.state, ask=ask)
    shaped = shape(settings, offered, aids)
    prompt = _assemble(draft, shaped.context, system, {} if at_top else memory)
    lost = (*fixed.left_out, *known.left_out, *recalled.left_out, *prompt.left_out)
    lost += _unsent(draft.history, prompt, for_history)
    prompt = replace(
        prompt,
        recalled=recalled.ids,
        cut=recalled.cut,
        left_out=lost,
        mentioned=recalled.mentioned,
        shortened=recalled.shortened,
        spending=recalled.spending,
        profile=known.sent,
        profile_unsent=known.unsent,
        masked=tuple(id for id in (*recalled.ids, *recalled.mentioned) if _is_masked(draft, id)),
    )
    told = filter(None, (known.steady, known.asked, recalled.text, known.said))
    return Built(prompt, shaped.state, shaped.fallbacks, _JOINT.join(told))


def excluded_under(trace: Trace, snapshot: Snapshot, settings: Settings) -> tuple[str, ...]:
    """What a past turn would have kept out of recall under other settings."""
    history = set(in_prompt(draft_of(trace, snapshot)))
    replaced = (id for id in trace.search.excluded if id not in history)
    return (*in_prompt(draft_of(trace, snapshot, settings)), *replaced)


def rebuild(
    trace: Trace,
    snapshot: Snapshot,
    *,
    settings: Settings | None = None,
    search: Search | None = None,
) -> Prompt:
    """A past turn's prompt under other settings or another search, with no model call."""
    return build(draft_of(trace, snapshot, settings), search or trace.search).prompt


def unchanged_tokens(previous: Sequence[Message], messages: Sequence[Message]) -> int:
    """How many tokens the two prompts start with in common."""
    total = 0
    for old, new in zip(previous, messages, strict=False):
        if (old.role, old.content, old.tool_calls) != (new.role, new.content, new.tool_calls):
            alike = takewhile(bool, map(str.__eq__, old.content, new.content))
            return total + count_tokens(new.content[: sum(alike)]) * (old.role == new.role)
        total += message_tokens([new])
    return total


def _fix(draft: Draft) -> _Fixed:
    time = draft.time
    date = f"Today is {time:%A}, {time.day} {time:%B %Y}."
    room = draft.budget - tool_tokens(draft.tools) - count_tokens(date)
    room -= 2 * MESSAGE_OVERHEAD + _JOINT_TOKENS
    bare_steps = message_tokens(replace(step, content="") for step in draft.steps)
    if room - bare_steps < _LEAST_ROOM:
        raise InputError(
            "The tools and their calls leave no room for the message; raise the setting "
            "context_tokens."
        )
    room -= bare_steps

    message = draft.wrapped or draft.question.content
    asked = count_tokens(message)
    results = message_tokens(draft.steps) - bare_steps
    most = max(room // 2, (room - asked - results) * 7 // 8)
    persona, lost = shorten(draft.settings.persona.strip(), most, "persona")
    room -= count_tokens(persona)
    # What cannot be sent whole anyway also leaves a little for recall.
    usable = room if asked + results <= room else room * 7 // 8
    text, lost_input = shorten(message, max(usable // 2, usable - results), "input")
    steps, lost_results = shorten_results(draft.steps, usable - count_tokens(text) + bare_steps)
    free = room - count_tokens(text) - (message_tokens(steps) - bare_steps)
    current = (replace(draft.question, content=text), *steps)
    return _Fixed(persona, date, current, max(free, 0), (*lost, *lost_input, *lost_results))


def _assemble(
    draft: Draft, context: Context, system: dict[str, str], after: dict[str, str]
) -> Prompt:
    """The plugin's result as messages, held to the budget whatever the plugin did."""
    *earlier, (question, *steps) = slicer.turns(context.history)
    room = draft.budget - tool_tokens(context.tools) - MESSAGE_OVERHEAD
    room -= message_tokens([question, *steps]) + sum(_sizes(after).values())
    top, left_out = shorten(context.system, room, "system prompt")
    history = newest_within(earlier, (), room - count_tokens(top))

    tokens = _sizes(system if top == _join(system) else {"system prompt": top})
    if tokens:  # the message's own marks, less the joint that the last section lacks
        tokens[next(iter(tokens))] += MESSAGE_OVERHEAD - _JOINT_TOKENS
    tokens |= {"tools": tool_tokens(context.tools), "history": message_tokens(history)}
    tokens |= _sizes(after)
    added = [step for step in steps if slicer.kind(step) == "alone"]
    tokens |= {
        "input": message_tokens([question]),
        "tool results": message_tokens(steps) - message_tokens(added),
        "after the input": message_tokens(added),
    }
    if after:  # servers gather system messages at the top, so this goes with the question
        question = replace(question, content=_join({**after, "input": question.content}))
    stored = (message.source for message in history if message.source in draft.snapshot)
    return Prompt(
        messages=(*([Message("system", top)] if top else []), *history, question, *steps),
        tokens={section: size for section, size in tokens.items() if size},
        budget=draft.budget,
        history=tuple(dict.fromkeys(stored)),
        left_out=tuple(left_out),
        tools=context.tools,
    )


def _unsent(offered: Sequence[Message], prompt: Prompt, room: int) -> tuple[LeftOut, ...]:
    """The newest turn that was not sent, if it was the budget that kept it out."""
    sent = {message.source for message in prompt.messages}
    unsent = [turn for turn in slicer.turns(offered) if turn[0].source not in sent]
    if not unsent or prompt.tokens.get("history", 0) + message_tokens(unsent[-1]) <= room:
        return ()
    older = f", nor for the {len(unsent) - 1} before it" if len(unsent) > 1 else ""
    return (
        LeftOut(
            section="history",
            tokens=message_tokens(message for turn in unsent for message in turn),
            reason=f"There was no room for an earlier turn{older}.",
        ),
    )


def _recalled(draft: Draft, search: Search | None, room: int, known: ProfileText) -> Recalled:
    if sends_whole_pairs(draft.settings):
        return fit_recalled(_ranked(draft, search), draft.question.content, room)
    if search is None or not (search.drawn or search.summary):
        return Recalled()
    # The profile is part of the budget, but however much is pinned, recall keeps a quarter.
    budget = max(draft.settings.recall_tokens - known.tokens, draft.settings.recall_tokens // 4)
    packer = Packer(draft.snapshot, search, draft.settings, known.whole)
    return packer.pack(budget, room, draft.blank)


def _ranked(draft: Draft, search: Search | None) -> list[tuple[Item, int]]:
    """The best pair, the summary, then the other pairs: the last is the first to be dropped."""
    if search is None:
        return []
    scores = {candidate.id: candidate.score for candidate in search.candidates}
    ids = sorted(search.drawn, key=lambda id: -scores.get(id, float("-inf")))
    ids[1:1] = [search.summary] if search.summary else []
    places = [(_shown(draft, id), *draft.snapshot.locate(id)) for id in ids]
    return [(item, int(level.first[row])) for item, level, row in places if item.text]


def _seeks_a_fact(draft: Draft) -> bool:
    if sends_whole_pairs(draft.settings):
        return False
    intent = read_intent(text := draft.question.content)
    is_open = intent.broad or depends_on_taste(text) or asks_for_the_profile(text)
    return intent.asks and not is_open


def _shown(draft: Draft, item_id: str) -> Item:
    return shown(draft.snapshot, item_id, draft.settings, draft.question.content)


def _is_masked(draft: Draft, item_id: str) -> bool:
    masked = draft.snapshot.shown(item_id, draft.settings, draft.question.content)
    return masked != draft.snapshot.get(item_id)


def _tokens_up_to(messages: Sequence[Message], limit: int) -> int:
    total = 0
    for message in reversed(messages):
        if (total := total + message_tokens([message])) >= limit:
            return limit
    return total


def _join(sections: dict[str, str]) -> str:
    return _JOINT.join(text for text in sections.values() if text)


def _sizes(sections: dict[str, str]) -> dict[str, int]:
    return {name: count_tokens(text) + _JOINT_TOKENS for name, text in sections.items() if text}
