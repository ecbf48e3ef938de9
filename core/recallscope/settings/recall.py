"""Settings for expanding, routing, scoring and selecting."""

from typing import Any, Literal

from recallscope.settings.fields import Group, setting
from recallscope.settings.strategies import JudgeName, PackerName, ScorerName

EXPANSION_PROMPT = (
    "Create three short sentences that accurately describe the topic, content, and if mentioned "
    "the date and time that are present in the current conversation"
)


def _weight(default: float, title: str, description: str) -> Any:
    return setting(default, title, description, low=0, high=10, advanced=True)


class RecallSettings(Group):
    """Recall"""

    n: int = setting(4, "Pairs to recall", "How many pairs a turn draws.", low=0, high=50)
    recall_tokens: int = setting(
        2100,
        "Recall budget",
        "Hybrid: the most tokens that recalled text may take, the profile included.",
        low=100,
        high=500_000,
    )
    brief_mentions: bool = setting(
        True, "Brief mentions", "Hybrid: after the N pairs, send other relevant ones too."
    )
    skip_unneeded: bool = setting(
        True,
        "Recall only when needed",
        "Hybrid: send only what is relevant. Off, the N drawn pairs are sent for any input.",
    )
    leniency: float = setting(
        0.0,
        "Leniency",
        "Hybrid: lowers the relevance that a pair needs to be sent; below 0, raises it.",
        low=-10,
        high=20,
    )
    profile: bool = setting(
        True, "Profile", "Send the facts, preferences and rules that you have stated."
    )
    profile_tokens: int = setting(
        700,
        "Profile budget",
        "About how many tokens the entries that are not pinned may take.",
        low=0,
        high=100_000,
        advanced=True,
    )
    temperature: float = setting(
        0.3, "Recall temperature", "0 takes the best; higher draws more widely.", low=0, high=100
    )
    selection: Literal["softmax", "blend"] = setting(
        "softmax", "Selection", "Sample by score, or match random blends of the queries."
    )
    route: Literal["pairs", "summaries", "megasummaries"] = setting(
        "pairs", "Route", "Search every pair, or descend from the best summaries."
    )
    scorer: ScorerName = setting(
        "hybrid", "Scorer", "Meaning, keywords, neighbours and dates; or cosine and magnitude."
    )
    judge: JudgeName = setting(
        "auto",
        "Judge",
        "What decides which pairs are relevant; auto is the scorer's own.",
        advanced=True,
    )
    packer: PackerName = setting(
        "auto", "Packer", "Short notes or whole pairs; auto is the scorer's own.", advanced=True
    )
    expansion_weight: float = setting(
        0.0,
        "Expansion weight",
        "Weight of the model's sentences together, where the input has 1; 0 is off.",
        low=0,
        high=10,
    )
    expansion_prompt: str = setting(
        EXPANSION_PROMPT,
        "Expansion prompt",
        "What the model is asked before each search.",
        advanced=True,
        multiline=True,
    )
    last_pair_weight: float = _weight(
        1.0, "Last pair weight", "Weight of the last pair in a follow-up, where the input has 1."
    )
    new_topic_weight: float = _weight(
        0.15, "New topic weight", "Weight of the last pair when the input stands by itself."
    )
    meaning_weight: float = _weight(1.0, "Meaning weight", "Hybrid: closeness of the embeddings.")
    keyword_weight: float = _weight(2.5, "Keyword weight", "Hybrid: shared words, rare ones most.")
    neighbour_weight: float = setting(
        0.5,
        "Neighbour weight",
        "Hybrid: credit for how well the pairs just before and after match.",
        low=0,
        high=1,
        advanced=True,
    )
    date_weight: float = _weight(3.0, "Date weight", "Hybrid: being from a date the input names.")
    detail_weight: float = _weight(0.8, "Detail weight", "Hybrid: holding names, numbers or times.")
    rerank: bool = setting(
        True,
        "Rerank",
        "Hybrid: a cross-encoder rates relevance. Off, meaning and shared words do.",
        advanced=True,
    )
    reranker: str = setting(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "Reranker",
        "The cross-encoder's name or folder; it is downloaded on first use.",
        advanced=True,
    )
    answer_checker: str = setting(
        "cross-encoder/qnli-distilroberta-base",
        "Answer checker",
        "A cross-encoder that tells whether a note answers the question. Empty turns it off.",
        advanced=True,
    )
    rerank_weight: float = _weight(
        0.2, "Rerank weight", "Weight of the cross-encoder's rating in the score."
    )
    day_first: bool = setting(
        False,
        "Day before month",
        "Prefer 3 May to March 5 for 3/5/26; the other reading counts half.",
        advanced=True,
    )
    norms: Literal["exchange", "stored"] = setting(
        "exchange",
        "Magnitudes",
        "Classic: take the norms of the current exchange, or of each stored pair.",
        advanced=True,
    )
    route_width: int = setting(
        5, "Route width", "How many summaries a descent follows.", low=1, high=100, advanced=True
    )
    pool_size: int = setting(
        50, "Pool size", "How many of the best pairs can be drawn.", low=1, high=500, advanced=True
    )
    whole_store: bool = setting(
        False, "Draw from all", "Softmax: draw from every pair on the route.", advanced=True
    )
    standardise: bool = setting(
        True, "Standardise scores", "Make one temperature fit any store.", advanced=True
    )
    skip_duplicates: bool = setting(
        True,
        "Skip duplicates",
        "Keep near-duplicates of a better pair out of the draw.",
        advanced=True,
    )


RECALL_PRESETS: dict[str, dict[str, object]] = {
    "balanced": {},
    "research": {"n": 5, "temperature": 0.1},
    "rubber-duck": {"selection": "blend", "temperature": 1.0, "expansion_weight": 1.5},
    "classic": {
        "scorer": "classic",
        "profile": False,
        "standardise": False,
        "temperature": 0.02,
        "expansion_weight": 3.0,
        "new_topic_weight": 1.0,
    },
}
