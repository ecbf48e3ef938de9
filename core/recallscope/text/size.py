"""A best estimate of a text's tokens, for current models.

Recall's budget is counted in these. The context's ceiling is guarded by `models.tokens`, which
errs high on purpose.
"""

import re

from recallscope.text.scripts import BY_CHARACTER

_TOKEN = re.compile(
    rf"""
    [-'’(._/]?(?:[A-Z]?[a-z]{{1,12}}|[A-Z]{{1,4}})  # a word, or a part of a long one
    | \d | [{BY_CHARACTER}]
    | [^\W\d_{BY_CHARACTER}]{{1,3}}         # letters of other alphabets
    | [!-/:-@\[-`{{-~]{{1,3}}\n* | \n+ | [^\s\w]
    """,
    re.VERBOSE,
)


def likely_tokens(text: str) -> int:
    """An estimate that aims at the true count."""
    return len(_TOKEN.findall(text))
