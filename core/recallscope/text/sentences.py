"""Where sentences end."""

import re

QUESTION_MARKS = ("?", "？")
TITLES = ("Dr", "Mr", "Mrs", "Ms", "Mx", "Prof", "St", "Rev", "Sr", "Sra", "Mme")
_ABBREVIATIONS = (*TITLES, "e.g", "i.e", "vs", "cf", "approx", "Jr")
_NO_END = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
_NO_END += r"(?<!\b[A-HJ-Z]\.)(?<!^\d\.)(?<!^\d\d\.)"  # an initial; a list's number
_END = re.compile(
    rf"(?<=[.!?…]){_NO_END}[^\S\n]+|(?<=[.!?…][\"”’)])[^\S\n]+(?![a-z])|(?<=[。！？])|\n+",
    re.MULTILINE,
)


def sentences(text: str) -> list[str]:
    """The sentences and lines of a text. `Dr. Okafor` and `2. Stir` stay whole."""
    return [stripped for part in _END.split(text) if (stripped := part.strip())]
