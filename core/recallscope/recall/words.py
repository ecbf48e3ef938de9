"""Text to search terms: case and accents folded, English stemmed, unspaced scripts in pairs."""

import re
import threading
import unicodedata

import Stemmer

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no spaces, or particles joined to the word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_UNSPACED += "\uac00-\ud7af\U00020000-\U000323af"
# Indic vowel signs are marks, which `\w` leaves out.
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
_UNSPACED_TERM = re.compile(f"[{_UNSPACED}]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|d|m|ll|re|ve)\b|\b[a-z]{1,6}n['’]t\b")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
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


def fold(text: str) -> str:
    """Lower case without accents, so that `Café` and `cafe` are the same."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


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
    return sum(0.25 if _UNSPACED_TERM.match(term) else 1 for term in terms)
