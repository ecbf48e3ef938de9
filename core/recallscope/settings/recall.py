"""Settings for expanding, routing, scoring and selecting."""

from typing import Literal

from recallscope.settings.fields import Group, setting

EXPANSION_PROMPT = (
    "Create three short sentences that accurately describe the topic, content, and if mentioned "
    "the date and time that are present in the current conversation"
)


class RecallSettings(Group):
    """Recall"""

    n: int = setting(4, "Pairs to recall", "How many pairs a turn recalls.", low=0, high=50)
    temperature: float = setting(
        0.3, "Recall temperature", "0 takes the best; higher draws more widely.", low=0, high=100
    )
    selection: Literal["softmax", "blend"] = setting(
        "softmax", "Selection", "Sample by score, or match random blends of the queries."
    )
    route: Literal["pairs", "summaries", "megasummaries"] = setting(
        "pairs", "Route", "Search every pair, or descend from the best summaries."
    )
    scorer: Literal["hybrid", "classic"] = setting(
        "hybrid", "Scorer", "Meaning, keywords, neighbours and dates; or cosine and magnitude."
    )
    expansion_weight: float = setting(
        0.3, "Expansion weight", "Weight of the model's expansion; 0 is off.", low=0, high=10
    )
    expansion_prompt: str = setting(
        EXPANSION_PROMPT,
        "Expansion prompt",
        "What the model is asked before each search.",
        advanced=True,
        multiline=True,
    )
    standardise: bool = setting(
        True, "Standardise scores", "Make one temperature fit any store.", advanced=True
    )


RECALL_PRESETS: dict[str, dict[str, object]] = {
    "balanced": {},
    "research": {"n": 5, "temperature": 0.1},
    "rubber-duck": {"selection": "blend"},
    "classic": {"scorer": "classic", "standardise": False, "expansion_weight": 1.0},
}
