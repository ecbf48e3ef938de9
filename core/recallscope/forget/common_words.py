"""Telling a name from the English word that is spelt like it: `Will` from `I will`.

It goes by capitals and by the grammar words on either side. People also type names in lower case,
so in doubt a match is the name.
"""

import calendar
import re

from recallscope.text.folding import Span, fold_case
from recallscope.text.sentences import TITLES

_REACH = 80  # characters on either side
_MODAL = "will|may|can|shall|might|must|could|should|would"
_ARTICLE = "a|an|the|my|your|our|their|its|his|every|each|another|any|some"
_PRONOUN = "i|we|you|he|she|it|they|there"
_OBJECT = "a|an|the|my|your|our|their|his|me|us|him|them|it"
_RELATION = (
    r"(?:brother|sister|son|daughter|wife|husband|partner|mum|mom|dad|mother|father|uncle|aunt"
    r"|cousin|nephew|niece|friend|boss|colleague|neighbou?r|called|named|name is|name's)"
)
_TITLE = "|".join(TITLES).lower()

# Each pattern reads the text around a match, in lower case and with `§` in the match's place.
_AS_A_PERSON = re.compile(rf"(?:{_RELATION},?|\b(?:{_TITLE})\.?) §")
_AS_A_WORD = re.compile(
    rf"\b(?:{_ARTICLE}|i|we|he|she|they|please|let's|[a-z]+'ll|don't) §"
    rf"|\b(?:a|an|the) [a-z]+(?<!ed) §|§ [a-z]{{4,}}ly\b(?! [a-z])"
    rf"|(?:^|[.!?] |\b(?:to|you|not|{_MODAL}) )§ (?:{_OBJECT})\b"
)
_MODAL_AS_A_PERSON = re.compile(
    r"§(?:'s|\s*(?:[^\w\s]|$)| (?:and|or|is|was|has|had|does|did|who|from|about|at|in|on|to|for"
    rf"|with|said|told|went|came|got|left|{_MODAL}|[a-z]+(?<!e)ed|[a-z]+[^su\W]s)(?:n't)?\b)"
    r"|\b(?:with|to|from|for|about|ask|asked|tell|told|call|met|saw|see|did|does|is|was) §"
)
_MODAL_ALONE = re.compile(rf"\b(?:{_PRONOUN}) §(?!'s)")
_COMMAND = re.compile(rf"§ (?:{_OBJECT}|this|that)\b(?!'|(?: [a-z]+)? (?:is|was|has)\b)")
_QUESTION = re.compile(rf"(?:{_MODAL}) (?:{_PRONOUN}|{_ARTICLE}|this|that|these|do)\b")
_MONTH = re.compile(
    r"\b(?:in|since|until|early|late|mid|next|last)[ -]§(?!'s)|§ \d|\d\w* (?:of )?§"
)
_SENTENCE_START = re.compile(r"(?:\A|[.!?:\n])[\W\d]*\Z")
_CAPITAL_WITHIN = re.compile(r"[a-z] [A-Z][a-z]")


def is_common_word(text: str, span: Span) -> bool:
    """Whether the match of a name at `span` is clearly the ordinary word instead."""
    start, end = span
    before, written, after = text[max(start - _REACH, 0) : start], text[start:end], text[end:]
    after = after[:_REACH].partition("\n")[0]
    line = before.rpartition("\n")[2].removeprefix("User: ").removeprefix("Assistant: ")
    around = fold_case(f"{line.replace('§', '')}§{after.replace('§', '')}")
    if _AS_A_PERSON.search(around):
        return False
    if written.title() in calendar.month_name and _MONTH.search(around):
        return True
    if not written.islower():
        is_verb = _COMMAND.search(around) or _QUESTION.match(fold_case(written + after))
        return bool(is_verb and _SENTENCE_START.search(before))
    if _AS_A_WORD.search(around):
        return True
    if re.fullmatch(_MODAL, written):
        return bool(_MODAL_ALONE.search(around) or not _MODAL_AS_A_PERSON.search(around))
    # Someone who gives other names in the sentence a capital would have given this one too.
    sentence = re.split(r"[.!?]", line)[-1] + written + re.split(r"[.!?]", after)[0]
    return _CAPITAL_WITHIN.search(sentence) is not None
