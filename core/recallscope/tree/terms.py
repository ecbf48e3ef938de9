"""Sentences, content words, and the names, numbers and dates in a text."""

import re

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])|\n+")
_WORD = re.compile(rf"[^\W_{_CJK}]{{3,}}|\d+|(?=([{_CJK}]{{2}}))")
_NUMBER = re.compile(r"(?:[^\W\d_]{1,24}-)?[A-Za-z]{0,8}\d(?:[0-9A-Za-z]|[.,:/-](?=\d))*")
# A capital that follows a lower-case word, so that it is not merely the start of a sentence.
_NAME = re.compile(r"(?<=[a-zß-ÿ0-9,;] )[A-ZÀ-Þ][^\W\d_]{1,40}")
_DATE = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|yester)day|tomorrow"
    r"|(?:last|next) (?:night|week|weekend|month|year)|(?:day|week|month|year)s? ago)\b"
    r"|[周週][一二三四五六日]|星期[一二三四五六日天]|昨天|明天",
    re.IGNORECASE,
)
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """the and that this with for you your are was were have has had not but can could would
        should will what when where which who how why they them their there then than these those
        from into about just like some any all out its our also been being does did doing very
        really much more most too yes okay thanks thank please sure great good well noted let get
        got know think want need here one don didn isn his her she him now user assistant""",
    )
)


def sentences(text: str) -> list[str]:
    """The sentences and lines of a text."""
    return [stripped for part in _SENTENCE_END.split(text) if (stripped := part.strip())]


def content_words(text: str) -> set[str]:
    """The distinct words that carry meaning; for Chinese, Japanese and Korean, character pairs."""
    return {match[1] or match[0] for match in _WORD.finditer(text.lower())} - _COMMON


def key_terms(text: str) -> list[str]:
    """The names, numbers and dates, each once, in order."""
    matches = [match for pattern in (_NUMBER, _NAME, _DATE) for match in pattern.finditer(text)]
    matches.sort(key=lambda match: match.start())
    return list(dict.fromkeys(match[0] for match in matches))


def date_words(text: str) -> list[str]:
    """Weekdays, and words such as `yesterday` and `last week`."""
    return _DATE.findall(text)


def lacks(text: str, terms: list[str]) -> list[str]:
    """The terms that are not in `text` as whole words."""
    folded = text.lower()
    return [
        term
        for term in terms
        if not re.search(rf"(?<![0-9a-z]){re.escape(term.lower())}(?![0-9a-z])", folded)
    ]
