"""The default short-term plugin."""

from dataclasses import replace
from typing import ClassVar, Literal

from recallscope.context import slicer
from recallscope.context.budget import newest_within
from recallscope.context.plugin import Aids, Context, Plugin, setting


class LastN(Plugin):
    """Last N"""

    name: ClassVar[str] = "last_n"
    description: ClassVar[str] = "Sends the latest turns or blocks that fit the token budget."

    n: int = setting(6, "Keep", "How many to send before the question.", low=0, high=10_000)
    unit: Literal["turns", "blocks"] = setting(
        "turns", "Counted in", "Whole turns, or single messages and tool round trips."
    )

    def shape(self, context: Context, aids: Aids) -> Context:
        *earlier, current = slicer.turns(context.history)
        if self.unit == "blocks":
            earlier = [block for turn in earlier for block in slicer.blocks(turn)]
        latest = earlier[max(len(earlier) - self.n, 0) :]
        return replace(context, history=newest_within(latest, current, aids.tokens))
