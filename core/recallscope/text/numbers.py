"""English numbers below a hundred, as digits, so that `ninety` and `90th` are both `90`."""

import re

_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split(), 1)}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_COMPOUND = f"({'|'.join(_TENS.split())})[- ]({'|'.join(_SMALL.split()[:9])})"
_NUMBER = re.compile(rf"\b(?:{_COMPOUND}|({'|'.join(_VALUES)}))\b", re.IGNORECASE | re.ASCII)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")


def in_digits(text: str) -> str:
    """The text with its numbers written one way."""

    def value(match: re.Match[str]) -> str:
        return str(sum(_VALUES[word.lower()] for word in match.groups() if word))

    return _ORDINAL.sub("", _NUMBER.sub(value, text))
