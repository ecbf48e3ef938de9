"""What a question asks for, as against the subject that it is about."""

import re

from recallscope.text.folding import fold_spacing
from recallscope.text.sentences import sentences
from recallscope.text.words import STOP_WORDS, query_words, words

_ENDS = STOP_WORDS - {"and", "or"} | {"behind", "like", "among", "around", "across", "towards"}
_PHRASE = rf"((?: (?!(?:{'|'.join(sorted(_ENDS))})\b)[\w'-]+){{1,6}})"
_QUESTION = re.compile(
    rf"\b(?:what|which)(?:(?:'s| is| are| was| were) (?:the|my|our|his|her|their){_PHRASE}"
    rf"|(?: (?:kind|sort|type)s? of)?{_PHRASE} (?:do|does|did|is|are|was|were|ha[sd]|have)\b)"
)
_PARTICIPLE = re.compile(r" \w{2,}[^e\W]ed$")
# An answer gives these as a value, and seldom by the word.
_VALUES = frozenset(
    words("time date day week month year age name number count amount price cost total size")
)
# "What car do I drive?" is answered by a make, without the word. A long question is seldom so.
_LEAST_SUBJECT = 4  # words


def unmentioned(question: str, text: str) -> str | None:
    """What is asked for, if `text` has no word for it: `mood`, in "What was the mood at …?"."""
    nouns = asked_for(question)
    terms = set(words(" ".join(nouns)))
    if not terms or terms & (_VALUES | set(words(text))):
        return None
    return " or ".join(nouns) if len(set(query_words(question)) - terms) >= _LEAST_SUBJECT else None


def asked_for(question: str) -> list[str]:
    """The last noun of each phrase after `what` or `which`."""
    match = _QUESTION.search(fold_spacing(" ".join(sentences(question)[-1:])))
    phrases = re.split(r" (?:and|or)\b", match[1] or match[2]) if match else []
    return [_PARTICIPLE.sub("", " ".join(one.split())).split()[-1] for one in phrases if one]
