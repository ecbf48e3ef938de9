"""The default short-term plugin."""

from dataclasses import replace
from itertools import chain
from typing import Any, ClassVar, Literal

from recallscope.context import slicer
from recallscope.context.budget import newest_within
from recallscope.context.plugin import Aids, Context, Plugin, setting
from recallscope.models.tokens import message_tokens
from recallscope.records.messages import Message

_CHEAP_TO_REREAD = 400  # tokens
_KEPT_SHARE = 1 / 3  # of the room, when turns are dropped


class LastN(Plugin):
    """Last N"""

    name: ClassVar[str] = "last_n"
    description: ClassVar[str] = "Sends the latest turns or blocks that fit the token budget."

    n: int = setting(6, "Keep", "The most to send before the question.", low=0, high=10_000)
    unit: Literal["turns", "blocks"] = setting(
        "turns", "Counted in", "Whole turns, or single messages and tool round trips."
    )

    def shape(self, context: Context, aids: Aids) -> Context:
        *earlier, current = slicer.turns(context.history)
        if self.unit == "blocks":
            earlier = [block for turn in earlier for block in slicer.blocks(turn)]
        latest = earlier[max(len(earlier) - self.n, 0) :]
        room = aids.tokens - message_tokens(current)
        if self.unit == "turns" and message_tokens(chain(*latest)) > _CHEAP_TO_REREAD:
            latest = self._with_stable_start(earlier, room, aids.state)
        return replace(context, history=newest_within(latest, current, aids.tokens))

    def _with_stable_start(
        self, turns: list[list[Message]], room: int, state: dict[str, Any]
    ) -> list[list[Message]]:
        """Dropping a turn invalidates the server's prompt cache, so drop several at once."""
        sources = [turn[0].source for turn in turns]
        kept = turns[sources.index(state["first"]) :] if state.get("first") in sources else turns
        if len(kept) > self.n or message_tokens(chain(*kept)) > room:
            kept = kept[-((self.n + 1) // 2) :]
            while len(kept) > 1 and message_tokens(chain(*kept)) > room * _KEPT_SHARE:
                kept = kept[1:]
            if kept[0][0].source:
                state["first"] = kept[0][0].source
        return kept
