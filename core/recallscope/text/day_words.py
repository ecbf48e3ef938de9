"""Words for nearby days in other languages, put into the English that `dates.py` reads."""

import re

from recallscope.text.calendar import MONTH
from recallscope.text.folding import fold

# German, Spanish, French, Italian, Portuguese, Dutch, Russian; then Japanese, Chinese and Korean.
_SPOKEN = {
    "day before yesterday": (
        "vorgestern|anteayer|antes de ayer|avant-hier|l'altro ?ieri|anteontem|eergisteren"
        "|позавчера",
        "一昨日|おととい|그저께|그제",
    ),
    "yesterday": ("gestern|ayer|anoche|ieri|ontem|gisteren|вчера", "昨日|きのう|昨夜|어제"),
    "today": ("heute|hoy|aujourd'hui|oggi|hoje|vandaag|сегодня", "今日|今天|오늘"),
    "day after tomorrow": (
        "übermorgen|pasado mañana|après-demain|dopodomani|overmorgen|послезавтра",
        "明後日|あさって|后天|모레",
    ),
    "tomorrow": (
        "(?<!guten )(?<!am )morgen|(?<!la )(?<!esta )mañana|demain|domani|amanhã|завтра",
        "明日|あした|明天|내일",
    ),
    "last week": (
        "(?:letzte|vorige|vergangene)n? woche|semana pass?ada|semaine (?:dernière|passée)"
        "|settimana scorsa|scorsa settimana|vorige week|прошлой неделе",
        "先週|지난 ?주",
    ),
    "next week": (
        "nächsten? woche|próxima semana|semana que v(?:iene|em)|semaine prochaine"
        "|prossima settimana|settimana prossima|volgende week|следующей неделе",
        "来週|下个?(?:周|星期)(?![一二三四五六日天])|다음 ?주",
    ),
    "last month": (
        "(?:letzten|vorigen|vergangenen) monat|m[eê]s pass?ado|mois dernier|mese scorso"
        "|vorige maand|прошлом месяце",
        "先月|지난 ?달",
    ),
    "talked": (
        "gesprochen|geredet|besprochen|hablamos|hablado|parlé|parlato|falamos|conversamos"
        "|besproken|говорили|обсуждали",
        "話し|話を|얘기|이야기",
    ),
}
_PATTERNS = [
    (re.compile(rf"\b(?:{fold(spaced)})\b|{fold(joined)}"), f" {english} ")
    for english, (spaced, joined) in _SPOKEN.items()
]
# "Hier" is yesterday in French, and here in German and Dutch.
_FRENCH = re.compile(r"\b(?:nous|je|quoi|avons|qu|j|est-ce|dit|fait|soir|matin)\b")
_BARE_MONTH = re.compile(rf"\b(summari[sz]e|recap|(?:summary|recap|overview) of) (?=(?:{MONTH})\b)")


# How long something holds. A month's name counts only after "until", since `Mai` may be a person.
_UNTIL = (
    r"(?:bis|hasta|jusqu'(?:en|a|au)|fino ad?|tot|до)"
    r"(?: (?:ende|mitte|zum|zu|fin|fine|finales|fim|final|eind|конца)(?: de| di)?)?"
)
_MONTH_NAMES = (
    "januari?|janner|janvier|janeiro|enero|gennaio|январ[ьяю]",
    "februari?|febrero|febbraio|fevrier|fevereiro|феврал[ьяю]",
    "marzo?|mars|marco|maart|март[ау]?",
    "aprile?|abril|avril|апрел[ьяю]",
    "maio?|mayo|maggio|mei|мая",
    "junio?|junho|juin|giugno|июн[ьяю]",
    "julio?|julho|juillet|luglio|июл[ьяю]",
    "august(?:us)?|agosto|aout|август[ау]?",
    "septemb(?:er|re)|sep?tiembre|settembre|setembro|сентябр[ьяю]",
    "oktober|oct[ou]bre|ottobre|outubro|октябр[ьяю]",
    "novemb(?:er|re|ro)|noviembre|ноябр[ьяю]",
    "de[cz]emb(?:er|re|ro)|dici?embre|декабр[ьяю]",
)
_NUMBERS = (
    "eine?n?|una?|une|uma?|een|од(?:ин|ну)",
    "zwei|dos|deux|due|dois|duas|twee|дв[ае]",
    "drei|tres|trois|tre|drie|три",
    "vier|cuatro|quatre|quatt?ro|четыре",
    "funf|cinco|cinq|cinque|vijf|пять",
    "sechs|seis|six|sei|zes|шесть",
)
_UNITS = {
    "days": "tage?|dias?|jours?|giorn[oi]|dag(?:en)?|дн[яеи]+|день",
    "weeks": "wochen?|semanas?|semaines?|settiman[ae]|we(?:ek|ken)|недел[юиь]",
    "months": "monate?|mes(?:es)?|mois|mes[ei]|maand(?:en)?|месяц(?:а|ев)?",
}
_FOR = "fur|por|durante|pour|pendant|per|voor|на"
_DURATIONS = [
    (re.compile(rf"\b(?:{_UNTIL}) (?:{names})\b"), f"until {month}")
    for month, names in zip(MONTH.split("|"), _MONTH_NAMES, strict=False)
] + [
    (re.compile(rf"\b(?:{_FOR}) (?:{count}|{fold(numbers)}) (?:{names})\b"), f"for {count} {unit}")
    for count, numbers in enumerate(_NUMBERS, 1)
    for unit, names in _UNITS.items()
]


def durations_in_english(text: str) -> str:
    """`in_english`, and also its "until March" and "for two weeks"."""
    # Portuguese `até` is told by its accent: once folded, it is the verb of "I never ate mayo".
    text = in_english(re.sub(r"(?i)\baté\b", "hasta", text))
    for pattern, english in _DURATIONS:
        text = pattern.sub(english, text)
    return text


def in_english(text: str) -> str:
    """The text, folded, with its words for nearby days in English."""
    text = fold(text)
    if _FRENCH.search(text):
        text = re.sub(r"(?<!avant-)\bhier\b", "yesterday", text)
    for pattern, english in _PATTERNS:
        text = pattern.sub(english, text)
    text = re.sub(r"\b(?:a|the next) fortnight\b", "two weeks", text)
    return _BARE_MONTH.sub(r"\1 in ", text)
