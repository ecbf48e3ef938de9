"""Text to search terms: case and accents folded, English stemmed, unspaced scripts in pairs."""

import re
import threading

import Stemmer

from recallscope.text.folding import fold
from recallscope.text.scripts import BY_CHARACTER, is_by_character

_LETTER = rf"[^\W_{BY_CHARACTER}]"
# Indic vowel signs are marks, which `\w` leaves out.
_TOKEN = re.compile(rf"([{BY_CHARACTER}]+)|((?:{_LETTER}|[\u0900-\u0963\u0966-\u0dff])+)")
_CONTENT_WORD = re.compile(rf"{_LETTER}{{3,}}|\d+|(?=([{BY_CHARACTER}]{{2}}))")
_CLITIC = re.compile(r"(?<=\w)'(?:s|d|m|ll|re|ve)\b|\b[a-z]{1,6}n't\b")
_LONGEST_WORD = 40

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could did do does doing during each for from had has have having he her here hers
    herself him himself his how i if in into is it its itself just me more most my myself no nor
    not of off on once only or other our ours out over own same she should so some such than that
    the their theirs them themselves then there these they this those through to too under until up
    us very was we were what when where which while who whom whose why will with would you your
    yours yourself""".split()  # noqa: SIM905
)

# Beside the grammar, the words of any chat.
_COMMON = frozenset(
    """the and that this with for you your are was were have has had not but can could would
    should will what when where which who how why they them their there then than these those
    from into about just like some any all out its our also been being does did doing very
    really much more most too yes okay thanks thank please sure great good well noted let get
    got know think want need here one don didn isn his her she him now user
    assistant""".split()  # noqa: SIM905
)

# What the stemmer cannot join. Forms that are also common words (left, saw, rose) stay apart.
_IRREGULAR = {
    form: forms.split()[0]
    for forms in """become became, begin began begun, break broke broken, bring brought,
    build built, buy bought, catch caught, child children, choose chose chosen, come came,
    draw drew drawn, drink drank, drive drove driven, eat ate eaten, feel felt, find found,
    fly flew flown, forget forgot forgotten, get got gotten, give gave given, go went gone goes,
    grow grew grown, hear heard, hide hid hidden, hold held, keep kept, know knew known, lend lent,
    lose lost, make made, meet met, pay paid, ride rode, run ran, say said, see seen, sell sold,
    send sent, sing sang sung, sleep slept, speak spoke spoken, spend spent, steal stole stolen,
    swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown,
    wear wore worn, win won, write wrote written""".split(",")  # noqa: SIM905
    for form in forms.split()[1:]
}


class _English(threading.local):
    """A stemmer has state, so each thread has its own. Its cache is off: text can be forgotten."""

    def __init__(self) -> None:
        self.stem = Stemmer.Stemmer("english", 0).stemWord


_english = _English()


def words(text: str) -> list[str]:
    """The terms of a text, in order. A run of Chinese gives its characters and their pairs."""
    stem = _english.stem
    terms: list[str] = []
    for run, word in _TOKEN.findall(_CLITIC.sub("", fold(text))):
        if run:
            terms += run
            terms += (run[at : at + 2] for at in range(len(run) - 1))
        elif word not in STOP_WORDS:
            terms.append(stem(_IRREGULAR.get(word) or word[:_LONGEST_WORD]))
    return terms


def content_words(text: str) -> set[str]:
    """The distinct words that carry meaning, as they are spelt; in Chinese, character pairs."""
    return {match[1] or match[0] for match in _CONTENT_WORD.finditer(text.lower())} - _COMMON


# Words that frame a question about the past, but are unlikely to be in its answer.
_FRAME = frozenset(
    words(
        "say tell talk discuss mention ask remember remind recall know please "
        "thing anything something yesterday today ago last earlier"
    )
)


def query_words(text: str) -> list[str]:
    """The distinct terms of a question that are worth looking for."""
    return [term for term in dict.fromkeys(words(text)) if term not in _FRAME]


def word_count(terms: list[str]) -> float:
    """About how many words the terms stand for. A Chinese word gives about four terms."""
    return sum(0.25 if is_by_character(term) else 1 for term in terms)
