"""Settings for summarising and pruning."""

from typing import Any, Literal

from pydantic import field_validator

from recallscope.settings.fields import Group, setting

SUMMARY_PROMPT = (
    "Summarise the text that follows in one plain paragraph. Keep names, numbers, dates, "
    "decisions and corrections. Add nothing that it does not say. Write in the language of the "
    "text. Reply with a title of at most six words after a #, and below it the summary alone."
)


class SummarySettings(Group):
    """Summaries"""

    summariser: Literal["model", "extractive"] = setting(
        "model", "Summariser", "The chat model writes summaries, or key sentences are copied."
    )
    summariser_sees_persona: bool = setting(
        False, "Summariser sees the persona", "On, the persona's voice can leak into memory."
    )
    summariser_sees_summaries: bool = setting(
        False, "Summariser sees earlier summaries", "On, summaries can copy each other's habits."
    )
    profile_by_model: bool = setting(
        True, "Close reading", "In the background, the chat model rereads what may state something."
    )
    summary_prompt: str = setting(
        SUMMARY_PROMPT,
        "Summary prompt",
        "What the model is asked when a window closes.",
        advanced=True,
        multiline=True,
    )
    window_size: int = setting(
        10, "Window size", "Sources under one summary.", low=2, high=100, advanced=True
    )
    window_overlap: int = setting(
        2, "Window overlap", "Sources shared with the next window.", low=0, high=50, advanced=True
    )
    window_tokens: int = setting(
        3000,
        "Window tokens",
        "The most that the summariser reads of a window; long replies are shortened.",
        low=100,
        high=500_000,
        advanced=True,
    )
    summary_tokens: int = setting(
        400, "Summary size", "Most tokens in a summary.", low=16, high=8192, advanced=True
    )
    summary_attempts: int = setting(
        3, "Summary attempts", "Tries before a window waits for you.", low=1, high=20, advanced=True
    )
    quiet_seconds: int = setting(
        300,
        "Quiet seconds",
        "Background requests wait until the chat is this quiet, so a server keeps its cache.",
        low=0,
        high=86_400,
        advanced=True,
    )
    idle_minutes: int = setting(
        30,
        "Idle minutes",
        "A conversation counts as left once another has gone on this much longer.",
        low=1,
        high=525_600,
        advanced=True,
    )


class PruneSettings(Group):
    """Pruning"""

    max_pairs: int = setting(
        20_000, "Size limit", "Above this many pairs, chat prunes.", low=1, high=100_000_000
    )
    prune_batch: int = setting(36, "Prune batch", "Pairs that go at a time.", low=1, high=1_000_000)
    prune_policy: Literal["loss_aware", "least_retrieved"] = setting(
        "loss_aware", "Prune policy", "What would be missed least, or what was recalled least."
    )
    keep_recent: int = setting(
        50, "Keep recent", "The newest pairs are never pruned.", low=0, high=1_000_000
    )
    trash_size: int | None = setting(
        None,
        "Trash limit",
        "With a limit, the pairs that were pruned first are deleted to make room.",
        low=0,
        high=10_000_000,
    )
    keep_traces: int | None = setting(
        None,
        "Trace limit",
        "With a limit, older traces are deleted; their retrieval counts stay.",
        low=1,
        high=100_000_000,
        advanced=True,
    )

    @field_validator("trash_size", "keep_traces", mode="before")
    @classmethod
    def _no_limit(cls, value: Any) -> Any:
        """The command line and the forms give these as text."""
        return None if str(value).lower() in ("", "none", "null") else value
