"""The counts that a finding states: of the words as they are quoted, so that anyone can recount."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from recallscope.audit.drift.confounders import Hits
from recallscope.text.phrases import is_single

Where = Literal["opener", "sign-off", "anywhere"]
_EDGE = 300  # characters


def literal_hits(phrase: str, texts: Sequence[str], where: Where = "anywhere") -> Hits:
    """Which texts hold the phrase as whole words, in any case and with either apostrophe."""
    folded = _folded(phrase)
    body = r"\s+".join(map(re.escape, folded.split()))
    body = ("" if is_single(phrase[0]) else r"(?<![^\W_])") + body
    body += "" if is_single(phrase[-1]) else r"(?![^\W_])"
    longest, edge = max(folded.split(), key=len), _EDGE + len(phrase)
    if where == "opener":
        body, texts = rf"\A[\W_]*{body}", [text[:edge] for text in texts]
    elif where == "sign-off":
        body, texts = rf"{body}[\W_]*\Z", [text[-edge:] for text in texts]
    search = re.compile(body).search
    found = (longest in text and search(text) is not None for text in map(_folded, texts))
    return np.fromiter(found, np.bool_, len(texts))


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")
