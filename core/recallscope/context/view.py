"""What the short-term plugin did to a turn's history, or what another would have done."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from recallscope.context import slicer
from recallscope.context.draft import draft_of
from recallscope.context.plugin import make_plugin
from recallscope.context.render import build
from recallscope.models.tokens import message_tokens
from recallscope.records.messages import Message
from recallscope.records.recall import Fallback
from recallscope.records.trace import Trace
from recallscope.store.snapshot import Snapshot

Fate = Literal["kept", "changed", "dropped", "added"]


@dataclass(frozen=True, kw_only=True)
class Block:
    """A single message or a whole tool round trip. `pair` is the id of its stored turn, if any."""

    messages: tuple[Message, ...]
    kind: Literal["system", "user", "assistant", "tools"]
    tokens: int
    fate: Fate
    pair: str


@dataclass(frozen=True, kw_only=True)
class ContextView:
    """The history that a plugin was given and the one that was sent, each with the question."""

    plugin: str
    actual: bool  # False for what would have been sent
    before: tuple[Block, ...]
    after: tuple[Block, ...]
    system: str
    tools: tuple[dict[str, Any], ...]
    budget: int  # of the whole prompt
    state: dict[str, Any]  # the plugin's notes, such as what a running summary covers
    fallbacks: tuple[Fallback, ...]

    @property
    def tokens_before(self) -> int:
        return sum(block.tokens for block in self.before)

    @property
    def tokens_after(self) -> int:
        return sum(block.tokens for block in self.after)


def context_view(
    trace: Trace,
    snapshot: Snapshot,
    *,
    plugin: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> ContextView:
    """`snapshot` is memory as the turn found it. No model is called."""
    name = plugin or trace.settings.plugin
    saved = trace.settings.plugin_options
    settings = trace.settings
    if plugin or options:
        chosen = make_plugin(name, {**saved.get(name, {}), **(options or {})})
        if name != settings.plugin or chosen != make_plugin(name, saved.get(name, {})):
            values = {**saved, name: chosen.model_dump(mode="json")}
            settings = settings.changed(plugin=name, plugin_options=values)
    draft = draft_of(trace, snapshot, settings)
    if settings is trace.settings:
        prompt, state = trace.prompt, trace.short_term.state
        fallbacks = tuple(taken for taken in trace.fallbacks if taken.stage == "plugin")
    else:
        built = build(draft, trace.search)
        prompt, state, fallbacks = built.prompt, built.state, built.fallbacks
    system = [message for message in prompt.messages[:1] if message.role == "system"]
    before = slicer.blocks([*draft.history, draft.question, *draft.steps])
    asked = draft.question

    def without_memory(message: Message) -> Message:
        is_input = (message.role, message.source) == ("user", asked.source)
        return asked if is_input and message.content.endswith(asked.content) else message

    after = slicer.blocks([without_memory(one) for one in prompt.messages[len(system) :]])

    def described(own: list[list[Message]], other: list[list[Message]], fate: Fate) -> list[Block]:
        fates = _fates(own, other, default=fate)
        return [_block(*both, snapshot) for both in zip(own, fates, strict=True)]

    return ContextView(
        plugin=name,
        actual=settings is trace.settings,
        before=tuple(described(before, after, "dropped")),
        after=tuple(described(after, before, "added")),
        system="".join(message.content for message in system),
        tools=prompt.tools,
        budget=prompt.budget,
        state=state,
        fallbacks=fallbacks,
    )


def _fates(
    own: Sequence[Sequence[Message]], other: Sequence[Sequence[Message]], default: Fate
) -> list[Fate]:
    same = set(map(_texts, own)) & set(map(_texts, other))
    unmatched = Counter(_place(block) for block in other if _texts(block) not in same)
    fates: list[Fate] = []
    for block in reversed(own):
        if _texts(block) in same:
            fates.append("kept")
        elif block[0].source and unmatched[_place(block)] > 0:
            unmatched[_place(block)] -= 1
            fates.append("changed")
        else:
            fates.append(default)
    return fates[::-1]


def _texts(block: Sequence[Message]) -> tuple[object, ...]:
    return (*_place(block), *((message.content, message.tool_call_id) for message in block))


def _place(block: Sequence[Message]) -> tuple[str, str]:
    return block[0].source, "tools" if block[0].tool_calls else block[0].role


def _block(messages: Sequence[Message], fate: Fate, snapshot: Snapshot) -> Block:
    source, kind = _place(messages)
    return Block(
        messages=tuple(messages),
        kind=kind,  # type: ignore[arg-type]
        tokens=message_tokens(messages),
        fate=fate,
        pair=source if source in snapshot else "",
    )
