"""The inputs of a prompt, for a past turn or for a question that is only tried out."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from recallscope.context.budget import prompt_budget
from recallscope.context.history import unabridge
from recallscope.models.calibration import UNSCALED, Scale, fitted
from recallscope.records.messages import Message
from recallscope.records.trace import Trace
from recallscope.settings import Settings
from recallscope.store.snapshot import Snapshot

_SAMPLES = 8
_LOOK_BACK = 50  # turns


@dataclass(frozen=True, kw_only=True)
class Draft:
    """All that a prompt is made of, but for what recall finds."""

    snapshot: Snapshot
    settings: Settings
    time: datetime
    history: tuple[Message, ...]
    question: Message
    steps: tuple[Message, ...] = ()  # all that follows the question
    tools: tuple[dict[str, Any], ...] = ()
    state: dict[str, Any] = field(default_factory=dict)  # the plugin's
    budget: int
    omitted: str | None = None  # a memory that is taken out after packing, to see what it changed
    wrapped: str = ""  # sent in place of the question's own text
    abandoned: tuple[str, ...] = ()  # pairs whose entries of the profile are not sent
    scale: Scale = UNSCALED


def draft_of(trace: Trace, snapshot: Snapshot, settings: Settings | None = None) -> Draft:
    """The draft of a past turn, under other `settings` if given. `snapshot` is memory then."""
    settings = settings or trace.settings
    given = trace.short_term
    same_room = prompt_budget(settings) == prompt_budget(trace.settings)
    return Draft(
        snapshot=snapshot,
        settings=settings,
        time=trace.time,
        history=unabridge(given.history, snapshot),
        question=Message("user", trace.input, source=trace.id),
        steps=given.steps,
        tools=given.tools,
        state=given.state if settings.plugin == trace.settings.plugin else {},
        budget=trace.prompt.budget if same_room else prompt_budget(settings),
        wrapped=given.wrapped,
        abandoned=given.abandoned,
        scale=trace.prompt.token_scale,
    )


def typed_draft(snapshot: Snapshot, settings: Settings, text: str, now: datetime) -> Draft:
    """The draft of a question that is only tried out, outside any conversation."""
    return Draft(
        snapshot=snapshot,
        settings=settings,
        time=now,
        history=(),
        question=Message("user", text, source="question"),
        budget=prompt_budget(settings),
        scale=scale_of(snapshot, snapshot.last_turn.model if snapshot.last_turn else ""),
    )


def scale_of(snapshot: Snapshot, model: str) -> Scale:
    """What the model's latest turns say about the estimate of tokens."""
    turns = snapshot.latest_turns(_LOOK_BACK)
    return fitted([t.counted for t in turns if t.counted and t.model == model][-_SAMPLES:])
