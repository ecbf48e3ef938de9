"""Writing systems, as ranges for a regular expression's character class."""

import re

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
UNSPACED += "\U00020000-\U000323af"
# Korean has spaces, but joins particles to the word, so it too is searched by its characters.
BY_CHARACTER = UNSPACED + "\uac00-\ud7af"
EMOJI = "\U0001f000-\U0001faff\u2600-\u27bf\u2b50"

_BY_CHARACTER = re.compile(f"[{BY_CHARACTER}]")


def is_by_character(term: str) -> bool:
    """Whether a term starts in a script that is searched by its characters."""
    return _BY_CHARACTER.match(term) is not None
