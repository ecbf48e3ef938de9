"""A short-term plugin for long, tool-heavy conversations."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from recallscope.context import slicer
from recallscope.context.budget import newest_within
from recallscope.context.plugin import Aids, Context, Plugin, setting
from recallscope.models.tokens import message_tokens
from recallscope.records.messages import Message
from recallscope.text.secrets import mask_secrets
from recallscope.text.tokens import clip_middle, count_tokens

PROMPT = (
    "Update the running summary of a conversation with the new part that follows it. Keep the "
    "user's goal, decisions, names and numbers, and each tool call with what it returned. Add "
    "nothing else. Write in the language of the conversation. Reply with the summary alone."
)
HEADING = "Summary of the conversation so far:\n"
UNWRITTEN = "[The model would write or update the summary here.]"


class AgentSummariser(Plugin):
    """Agent summariser

    Its state holds the `summary`, the conversation's `first` message, how many `turns` the
    summary covers, the `last` of them, and the latest `tool_calls` among them.
    """

    name: ClassVar[str] = "agent_summariser"
    description: ClassVar[str] = (
        "Replaces older history with a running summary that keeps tool calls and their results."
    )

    keep: int = setting(3, "Keep", "Latest turns that are sent whole.", low=0, high=1000)
    batch: int = setting(
        3, "Batch", "Older turns that gather before the summary is updated.", low=1, high=100
    )
    summary_tokens: int = setting(
        400, "Summary size", "Most tokens in the running summary.", low=32, high=8192
    )
    prompt: str = setting(PROMPT, "Prompt", "What the model is asked.", multiline=True)

    def shape(self, context: Context, aids: Aids) -> Context:
        *earlier, current = slicer.turns(context.history)
        state = aids.state
        sources = [turn[0].source for turn in earlier]
        if state.get("last") in sources:
            earlier = earlier[len(sources) - sources[::-1].index(state["last"]) :]
        else:  # the history was changed under the summary
            state.clear()

        free = aids.tokens - message_tokens(current)
        head_tokens = min(free // 2, 2 * self.summary_tokens)
        due = self._due(earlier, free - head_tokens)
        if due:
            self._absorb(earlier[:due], aids)
        if not state:
            return replace(context, history=newest_within(earlier, current, aids.tokens))

        first = Message("user", clip_middle(state["first"], head_tokens // 4))
        summary = HEADING + state["summary"]
        head = [first, Message("assistant", clip_middle(summary, head_tokens * 3 // 4 - 12))]
        tail = newest_within(earlier[due:], current, aids.tokens - message_tokens(head))
        return replace(context, history=(*head, *tail))

    def _due(self, turns: Sequence[Sequence[Message]], tokens: int) -> int:
        """How many of the oldest uncovered turns go into the summary now."""
        fitting = len(slicer.turns(newest_within(turns, (), tokens)))
        if fitting == len(turns) and len(turns) < self.keep + self.batch:
            return 0
        return len(turns) - min(self.keep, fitting)

    def _absorb(self, turns: Sequence[Sequence[Message]], aids: Aids) -> None:
        state = aids.state
        summary = state.get("summary", "")
        if aids.ask is None:
            summary = f"{summary}\n{UNWRITTEN}".strip()
        else:
            for part in _parts([_transcript(turn) for turn in turns], aids.tokens):
                text = f"Running summary:\n{summary or '(none yet)'}\n\nNew part:\n{part}"
                summary = aids.ask(self.prompt, text, self.summary_tokens)
        calls = [call.name for turn in turns for message in turn for call in message.tool_calls]
        state.setdefault("first", clip_middle(turns[0][0].content, self.summary_tokens))
        state.update(
            summary=summary,
            last=turns[-1][0].source,
            turns=state.get("turns", 0) + len(turns),
            tool_calls=[*state.get("tool_calls", []), *calls][-50:],
        )


def _transcript(turn: Sequence[Message]) -> str:
    lines = []
    for message in turn:
        if message.role == "tool":
            lines.append(f"Result of {message.tool_name or 'the call'}: {message.content}")
        elif message.content:
            lines.append(f"{message.role.title()}: {message.content}")
        for call in message.tool_calls:
            lines.append(f"Called {call.name}({json.dumps(call.arguments, ensure_ascii=False)})")
    return mask_secrets("\n".join(lines))


def _parts(texts: Sequence[str], tokens: int) -> list[str]:
    """The texts, joined into as few parts of about `tokens` as keep their order."""
    parts: list[str] = []
    room = 0
    for text in texts:
        size = count_tokens(text)
        if size > room or not parts:
            parts.append(text)
            room = tokens - size
        else:
            parts[-1] += f"\n{text}"
            room -= size
    return parts
