"""Pruning."""

from recallscope.runtime import Runtime


def prune_at_limit(runtime: Runtime) -> int:
    """Prune a batch if chat has taken the store over its size limit."""
    return 0
