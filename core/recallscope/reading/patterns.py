"""Quick tests of a message by its wording, for the many stored pairs that no classifier reads."""

import re

from recallscope.text.folding import fold
from recallscope.text.markdown import without_code
from recallscope.text.sentences import sentences
from recallscope.text.words import query_words, word_count, words


def _pattern(*parts: str) -> re.Pattern[str]:
    return re.compile("|".join(parts))


_LONGEST_SMALL_TALK = 120  # characters
_LONGEST_LOOK_UP = 240
_PLEASANTRY = _pattern(
    r"\b(?:h+i+|he+y+|hiya|heya|hello+|howdy|yo|greetings|sup|what'?s (?:up|new)|bye+|goodbye"
    r"|(?:good )?(?:morning|afternoon|evening|night)|goodnight|g'day|farewell|take care"
    r"|(?:see|talk to|speak to|catch) (?:you|ya)(?: later| soon| tomorrow| around)?"
    r"|(?:talk|speak) (?:later|soon)|have an? \w+ (?:day|one|evening|night|weekend)"
    r"|how(?:'s| is| are| have| r)? (?:you|u|it|things|everything|life|your day)"
    r"(?: been| doing| going)*(?: today| tonight)?|nice to meet you|long time no see"
    r"|thanks?|thx|ty|ta|cheers|appreciated?|sorry|no (?:worries|problem)|never ?mind|nvm"
    r"|ok(?:ay|ey)?|k+|alright|all ?right|sure|yes|yeah|yep|yup|nope|nah|no|got it|gotcha"
    r"|makes sense|i see|understood|noted|will do|cool|great|nice|good|fine|awesome|perfect"
    r"|excellent|brilliant|lovely|wonderful|fantastic|amazing|wow|lol|(?:ha|he){2,}h?|hm+|oh+|ah+"
    r"|hallo|guten (?:morgen|tag|abend)|danke(?:schon)?|vielen dank|tschuss|wie geht'?s|bonjour"
    r"|bonsoir|salut|merci|au revoir|ca va|hola|buen[oa]s \w+|gracias|adios|que tal|como estas"
    r"|ciao|buongiorno|grazie|ola|obrigad[oa]|bom dia|привет|здравствуи(?:те)?|спасибо|пока"
    r"|как дела|добр(?:ыи|ое) \w+)\b",
    r"[你您]好吗?|早上好|晚上好|晚安|早安|谢谢[你您]?|多谢|再见|好的|哈哈+|嗯+|こんにちは"
    r"|こんばんは",
    r"おはよう|ありがとう|さようなら|안녕하세요|안녕|감사합니다|고마워요?",
)
# Words that go with a pleasantry without giving it a subject.
_TRIMMINGS = frozenset(
    words(
        """much many lot lots million ton bunch really well today now friend mate buddy man dude
        everyone assistant help helpful helps useful sounds looks works worked job work stuff
        indeed hope right quite pretty super back beaucoup muchas mille muito большое schon sehr
        ございます 啊 呀 啦 了"""
    )
)
_FIRST_PERSON = _pattern(
    r"\b(?:i|my|mine|myself|we|our|ours|us|ich|mein\w*|wir|unser\w*|je|mon|ma|mes|nous|notre"
    r"|yo|mis?|nuestr[oa]s?|mi[oa]|miei|eu|meu|minha|я|мо[ияе]\w*|мы|меня|наш\w*)\b",
    r"\bj'|\b(?:about|of|for|to|with) me\b|\bremind me\b|[我咱私僕]|\b(?:내|나는|제|우리)\b",
)
_OF_MEMORY = _pattern(
    r"\b(?:remember|recall|remind|earlier|previously|last time|again\W*$|you (?:said|told|gave)"
    r"|did (?:i|we|you)|(?:have|had) (?:i|we)|(?:was|were) (?:i|we|my|our|the name))\b",
    r"记得|之前|上次|说过|覚えて|前回|erinner|recuerdas|souviens|помнишь",
)
_OPENS_A_QUESTION = _pattern(
    r"^\W*(?:(?:and|so|but|also|now|please|wait|again|quick question)\W+)*"
    r"(?:wh(?:at|ere|o|en|ich|ose|y)(?:'?s)?|how|(?:do|does|did|is|are|am|was|were|have|has|had"
    r"|can|could|would|will)(?:n't)? (?:i|you|we|my|our|the|it|there|he|she|they)|any idea"
    r"|remind me(?! to| that)|(?:tell|give|show) me|name|recall|summari[sz]e|recap"
    r"|i (?:forg[eo]t|can't remember|don't remember) (?:wh\w+|how|my|the))\b",
    r"^[^，,]*(?:什么|哪|谁|吗|几|多少)[^，,]*$",
)
# "Did I tell you that I have a dog?" has the form of a question, and is news.
_TELLS = re.compile(r"\b(?:tell|told|mention\w*|know|remember|say|note) (?:you )?(?:that|i|we)\b")
_ASKS_ADVICE = _pattern(
    r"\b(?:(?:should|could|can|shall|would|how do|how to) (?:i|we)|(?:i|we) (?:should|could|can"
    r"|might)"
    r"|help|recommend\w*|suggest\w*|advi[cs]e|ideas?|tips?|options|some|ways?|best|good|for me)\b",
    r"推荐|建议|应该|怎么办",
)
_DENIAL = _pattern(
    r"\bi(?:'m| am) (?:not sure|not aware|unable to|not able to)",
    r"\bi (?:\w+ )?(?:do not|don't|can ?not|can't|couldn't|could not) (?:\w+ ){0,2}"
    r"(?:know|recall|remember|have|find|see|access|tell|say|think you|believe you)\b",
    r"\bno (?:idea|record|memory|information|mention|way of knowing|access|note|details?)\b",
    r"\byou(?:'ve| have)?(?: not|n't| never| did not| didn't) (?:\w+ )?(?:t[eo]l|mention|shar|sa)",
    r"\b(?:nothing (?:about|on|in)|n[o']t (?:in|among) my (?:memory|notes|records))\b",
    r"不知道|不记得|不清楚|没有(?:相关|记录|提到|告诉)|わかりません",
    r"weiss (?:\w+ )?nicht|no (?:lo )?se\b|ne sais pas|не знаю|не помню",
)
_POINTS_BACK = re.compile(
    r"\b(?:he|she|him|her|his|hers|it|its|they|them|their|that one|those)\b|^\W*(?:and|but|also)\b"
    r"|\b(?:what|how) about\b|\b(?:that|this|there|then)\W*$|[他她它]|那个|这个|呢\W*$"
)


def asks(text: str) -> bool:
    """Whether a text holds a question. Its code is not read."""
    return any(map(_is_question, sentences(without_code(text))))


def reacts(text: str) -> bool:
    """Whether an input opens by taking up the last reply, as with `okay` or `thanks`."""
    return bool(_PLEASANTRY.match(fold(text[:40]).lstrip()))


def is_small_talk(text: str) -> bool:
    """Whether a text is a greeting, thanks or the like, and has no subject."""
    if len(text) > _LONGEST_SMALL_TALK:
        return False
    rest, pleasantries = _PLEASANTRY.subn(" ", fold(text))
    if not pleasantries:
        return not re.search(r"[\w?？]", rest)
    return _TRIMMINGS.issuperset(words(rest)) and not re.search(r"\b(?:wh[a-z]+|how|did)\b", rest)


def is_follow_up(text: str) -> bool:
    """Whether an input needs the last pair to make sense: it points back, and names little."""
    named = word_count(query_words(text))
    if named <= 3 and not query_words(_ASKS_ADVICE.sub(" ", _PLEASANTRY.sub(" ", fold(text)))):
        return True
    return named <= 3 and _POINTS_BACK.search(fold(text)) is not None


def points_back(sentence: str) -> bool:
    """Whether a statement leans on the one before it, as with `Her knee is bad`."""
    return is_follow_up(sentence) or _POINTS_BACK.match(fold(sentence)) is not None


def only_asks(text: str) -> bool:
    """Whether a text is a short question that states nothing."""
    if len(text) > _LONGEST_LOOK_UP or _TELLS.search(fold(text)):
        return False
    lines = [line for line in sentences(text) if not is_small_talk(line)]
    return bool(lines) and all(map(_is_bare_question, lines))


def looks_up(text: str) -> bool:
    """Whether a text only asks for something about the user, or that was said before."""
    if not only_asks(text):
        return False
    folded = fold(text)
    if _OF_MEMORY.search(folded):
        return True
    return bool(_FIRST_PERSON.search(folded)) and not _ASKS_ADVICE.search(folded)


def is_denial(reply: str) -> bool:
    """Whether a reply opens by saying that the assistant does not know."""
    return _DENIAL.search(fold(reply[:200])) is not None


def _is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) or bool(_OPENS_A_QUESTION.search(fold(sentence)))


def _is_bare_question(sentence: str) -> bool:
    folded = fold(sentence)
    while greeting := _PLEASANTRY.match(folded):
        folded = folded[greeting.end() :].lstrip(" ,!-—，")
    if _OPENS_A_QUESTION.search(folded):
        return True
    return folded.endswith("?") and len(folded.split()) <= 7 and not re.search(r"[,:;]", folded)
