"""A turn's history before and after the short-term plugin, block by block."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from recallscope.context.view import Block, Fate
from recallscope_workbench.figures import theme

_COLOURS: dict[Fate, str] = {
    "kept": theme.LEVEL_COLOURS["pair"],
    "changed": theme.GOOD,
    "added": theme.LEVEL_COLOURS["summary"],
    "dropped": theme.MUTED,
}


def block_text(block: Block) -> str:
    """A block's words, its tool calls included."""
    parts = []
    for message in block.messages:
        parts += [message.content] if message.content else []
        parts += [f"{call.name}({call.arguments}) →" for call in message.tool_calls]
    return " ".join(parts)


def context_figure(histories: Mapping[str, Sequence[Block]]) -> go.Figure:
    """A bar for each history, counted back from the question, with a segment for each block."""
    placed: list[tuple[str, int, Block]] = []
    for name, blocks in histories.items():
        start = 0
        for block in reversed(blocks):
            placed.append((theme.escape(name), start, block))
            start += block.tokens
    bars = [
        go.Bar(
            name=fate,
            orientation="h",
            y=[name for name, _, _ in own],
            base=[start for _, start, _ in own],
            x=[block.tokens for _, _, block in own],
            hovertext=[_hover(block) for _, _, block in own],
            hoverinfo="text",
            marker={"color": colour, "line": {"color": "rgba(255,255,255,0.6)", "width": 1}},
        )
        for fate, colour in _COLOURS.items()
        if (own := [entry for entry in placed if entry[2].fate == fate])
    ]
    return theme.styled(
        go.Figure(bars),
        height=110 + 44 * len(histories),
        barmode="overlay",
        showlegend=True,
        xaxis={"title": "Tokens before the end of the question", "autorange": "reversed"},
        yaxis={"categoryarray": [theme.escape(name) for name in reversed(list(histories))]},
    )


def _hover(block: Block) -> str:
    words = theme.escape(block_text(block), limit=200, wrap=60)
    return f"<b>{block.kind}, {block.tokens:,} tokens</b><br>{words}"
