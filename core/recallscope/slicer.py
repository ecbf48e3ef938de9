"""Cutting a history without parting a tool call from its results."""

from recallscope.context.slicer import (
    blocks,
    calls_with_results,
    first_summary_tail,
    is_whole,
    kind,
    last_blocks,
    turns,
)

__all__ = [
    "blocks",
    "calls_with_results",
    "first_summary_tail",
    "is_whole",
    "kind",
    "last_blocks",
    "turns",
]
