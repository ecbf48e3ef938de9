"""Fits a client's tools into the room that the conversation and recall leave."""

import json
from collections.abc import Mapping
from typing import Any

from recallscope.context.draft import Draft
from recallscope.context.window import estimated_budget
from recallscope.models.tokens import message_tokens, tool_tokens
from recallscope.records.recall import Fallback
from recallscope.text.sentences import sentences
from recallscope.text.tokens import count_tokens
from recallscope.text.words import content_words

Schema = dict[str, Any]
_LEAST_SHARE = 0.2  # of the budget, however long the conversation
_HISTORY = 12  # messages
_RECALL_COST = 1.5  # converts recall's budget to `count_tokens`, and allows for its instructions
_BRIEF = 160  # characters


def fitted_tools(draft: Draft) -> tuple[tuple[Schema, ...], tuple[Fallback, ...]]:
    """The draft's tools: as they are, described briefly, or only those nearest to the question."""
    tools, settings, budget = draft.tools, draft.settings, estimated_budget(draft)
    needed = count_tokens(settings.persona) + count_tokens(draft.wrapped or draft.question.content)
    needed += message_tokens([*draft.history[-_HISTORY:], *draft.steps])
    room = max(budget - needed - _RECALL_COST * settings.recall_tokens, _LEAST_SHARE * budget)
    if tool_tokens(tools) <= room:
        return tools, ()
    brief = [_brief(tool) for tool in tools]
    called = {call.name for message in draft.steps for call in message.tool_calls}
    asked = content_words(draft.question.content)

    def nearness(at: int) -> tuple[bool, int]:
        about = json.dumps(tools[at], ensure_ascii=False).replace("_", " ")
        return tools[at]["function"]["name"] in called, len(asked & content_words(about))

    kept: list[int] = []
    for at in sorted(range(len(tools)), key=nearness, reverse=True):
        if tool_tokens([brief[one] for one in (*kept, at)]) <= room:
            kept.append(at)
    what = "their descriptions were shortened"
    if len(kept) < len(tools):
        what += f", and only the {len(kept)} nearest to the message were offered"
    reason = (
        f"The client's {len(tools)} tools would have crowded out history and recall, so {what}; "
        "raise the setting context_tokens to send them whole."
    )
    return tuple(brief[at] for at in sorted(kept)), (Fallback("tools", reason),)


def _brief(tool: Schema) -> Schema:
    function = dict(tool["function"])
    if isinstance(about := function.get("description"), str):
        function["description"] = next(iter(sentences(about)), "")[:_BRIEF]
    if "parameters" in function:
        function["parameters"] = _without_descriptions(function["parameters"])
    return {**tool, "function": function}


def _without_descriptions(schema: Any) -> Any:
    """A parameter that is itself named `description` is a mapping, and stays."""
    if isinstance(schema, Mapping):
        return {
            key: _without_descriptions(value)
            for key, value in schema.items()
            if not (key in ("description", "title") and isinstance(value, str))
        }
    return [_without_descriptions(one) for one in schema] if isinstance(schema, list) else schema
