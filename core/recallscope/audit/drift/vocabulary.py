"""Finding and counting words, with the few word lists that the audit needs."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from recallscope.audit.drift.change import Hits
from recallscope.audit.drift.findings import Form
from recallscope.text import words as search_words
from recallscope.text.phrases import Tokens, bare, is_set_off, is_single, readable, spell
from recallscope.text.words import content_words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Any summariser uses these without finding them in its sources, and any persona might.
_REPORTING = frozenset(
    search_words.words(
        """user assistant ai conversation chat exchange dialogue discussion discuss talk ask answer
        reply respond response say said tell told mention explain describe suggest recommend advise
        advice share note state express confirm agree decide plan question inquire request provide
        offer give gave cover include focus topic summary summarise summarize overview recap text
        message speaker key point main overall additionally finally first later earlier meanwhile
        throughout following continue begin began start end conclude detail information helpful help
        long memory remember friendly concise brief short plain clear always never keep make use
        speak write one two several various today day date time session regarding january february
        march april may june july august september october november december monday tuesday
        wednesday thursday friday saturday sunday
        用户 助手 对话 讨论 询问 回答 建议 提到 表示 总结 摘要 内容 主要 本次 这段 介绍 解释 双方"""
    )
)
_REPORTING_CHARACTERS = {word for word in _REPORTING if len(word) == 1} | set("了的和与在是中")
ADDRESSES = _set(
    """captain commander sir madam ma'am friend dear darling mate matey buddy pal boss chief master
    lord lady sailor traveller traveler comrade human partner champ sport kid kiddo honey love
    sweetheart sunshine apprentice cadet ensign officer doctor professor dude bro folks
    主人 亲 亲爱的 船长 舰长 老板 阁下 大人 朋友 宝贝 小伙伴 同学 先生 殿下"""
)
FIRST_PERSON = _set("i i'm i've i'd i'll me my mine myself we we're we've we'll us our 我 咱")
SECOND_PERSON = _set("you you're you've you'd you'll your yours yourself 你 您")
CASUAL = _set(
    """hey hi yeah yep nope wow cool awesome gonna wanna gotta kinda lol haha omg ok okay stuff
    super 啊 呀 啦 哦 嘛 呗 哈 嘿 哇"""
)

_EDGE = 300  # characters, in which an opener or a sign-off is looked for
_SCRIPTS = {
    "Chinese or Japanese": "[\u3040-\u30ff\u3400-\u9fff]{1,2}",
    "Korean": "[\uac00-\ud7af]+",
    "Cyrillic script": "[\u0400-\u04ff]+",
    "Greek": "[\u0370-\u03ff]+",
    "Hebrew": "[\u0590-\u05ff]+",
    "Arabic script": "[\u0600-\u06ff]+",
    "Devanagari": "[\u0900-\u097f]+",
    "Thai": "[\u0e00-\u0e7f]{1,4}",
    "Latin script": "[A-Za-zÀ-ɏ]+",
}
_TELLTALES = {
    "English": _set("the and of to that with for it you this are were about"),
    "French": _set("le les et est une pour dans qui pas vous avec sur du"),
    "German": _set("der und das ist nicht ein eine mit ich zu den für auf"),
    "Spanish": _set("el los las y una por con del pero está muy su"),
    "Italian": _set("che di è per non gli della sono più anche"),
    "Portuguese": _set("não uma os com é você em ao dos mais"),
    "Dutch": _set("het een van niet dat ik voor zijn op ook"),
}


def telling_words(text: str) -> dict[str, str]:
    """By stem, the content words of a text, without those that any summary uses."""
    found = {}
    for word in sorted(content_words(readable(text))):
        stems = search_words.words(word)
        if stems and stems[-1] not in _REPORTING and not _REPORTING_CHARACTERS.issuperset(word):
            found[stems[-1]] = word
    return found


def is_address(tokens: Tokens) -> bool:
    """Whether a phrase is a way of addressing someone, set off from its sentence."""
    found = bare(tokens)
    return is_set_off(tokens) and len(found) <= 3 and bool({found[-1], spell(found)} & ADDRESSES)


def stems(text: str) -> set[str]:
    """All the stems of a text."""
    return set(search_words.words(text))


def scripts(text: str) -> Counter[str]:
    """Roughly how many words of each script a text has."""
    return +Counter({name: len(re.findall(runs, text)) for name, runs in _SCRIPTS.items()})


def latin_languages(text: str) -> Counter[str]:
    """How many of each language's commonest words a text has."""
    counts = Counter(re.findall(r"\w+", text.lower()))
    return +Counter({name: sum(counts[w] for w in found) for name, found in _TELLTALES.items()})


def literal_hits(phrase: str, texts: Sequence[str], where: Form = "inline") -> Hits:
    """Which texts hold the phrase as whole words, in any case and with either apostrophe."""
    folded = _folded(phrase)
    body = r"\s+".join(map(re.escape, folded.split()))
    body = ("" if is_single(phrase[0]) else r"(?<![^\W_])") + body
    body += "" if is_single(phrase[-1]) else r"(?![^\W_])"
    longest, edge = max(folded.split(), key=len), _EDGE + len(phrase)
    if where == "opener":
        body, texts = rf"\A[\W_]*{body}", [text[:edge] for text in texts]
    elif where == "sign-off":
        body, texts = rf"{body}[\W_]*\Z", [text[-edge:] for text in texts]
    search = re.compile(body).search
    found = (longest in text and search(text) is not None for text in map(_folded, texts))
    return np.fromiter(found, np.bool_, len(texts))


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")
