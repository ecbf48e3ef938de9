"""The ways in which people state something lasting about themselves, in English and Chinese."""

import re

from recallscope.profile.patterns import chinese, english_facts, english_rules, english_tastes
from recallscope.profile.patterns.forms import Pattern, any_of

__all__ = ["AGAINST", "CHANGE", "CONDITION", "PATTERNS", "RULE", "RULE_MATTERS", "Pattern", "plain"]

# The first that fits a clause decides, so those with a matter come before the general ones.
PATTERNS = (*english_facts.PATTERNS, *english_tastes.PATTERNS, *chinese.PATTERNS)
RULE = re.compile("|".join((*english_rules.FORMS, *chinese.RULES)), re.IGNORECASE)
RULE_MATTERS = {
    "language": re.compile(
        rf"(?i)\b(?:in|use) (?:\w+ )?{english_facts.LANGUAGE}\b|[中英日法德][文语]"
    ),
    "units": re.compile(r"(?i)\b(?:metric|imperial)\b|公制|英制"),
    "temperatures": re.compile(r"(?i)\b(?:celsius|fahrenheit)\b|摄氏|华氏"),
}
CONDITION = re.compile(r"(?i)\b(?:when(?:ever)?|if|every time|each time)\b|的时候|如果")
_CHANGED = any_of(
    """now, nowadays, these days, any ?more, no longer, again, new, switched, changed, moved,
    instead, actually, stopped, started, quit, gave up, given up, gone off"""
)
CHANGE = re.compile(rf"(?i)\b{_CHANGED}\b|现在|不再|改|搬|换")
_OPPOSED = any_of(
    r"""not, no, never, cannot, dont, \w+n't, hate, dislike, despise, detest, loathe, avoid, refuse,
    aversion, averse, stop, stopped, quit, gave up, given up, gone off, cut out"""
)
AGAINST = re.compile(rf"(?i)\b{_OPPOSED}\b|不|讨厌|别")
_SPELLING = str.maketrans(f"’{chinese.TRADITIONAL}", f"'{chinese.SIMPLIFIED}")


def plain(text: str) -> str:
    """The text as the patterns spell it, with each character in its place."""
    return text if text.isascii() else text.translate(_SPELLING)
