"""Preferences, in English."""

from recallscope.profile.patterns.forms import (
    ADVERBS,
    I_AM,
    I_DID,
    I_DO,
    I_HAVE,
    NAME,
    any_of,
    pattern,
)

# What is liked in passing: the assistant's last suggestion.
_POINTING = any_of(
    """it, that, this, these, those, them, him, her, your?, how, what, where, both, option, number,
    all of, another, any more"""
)
_SUGGESTION = any_of(
    """idea, sound, suggestion, plan, approach, way, first, second, third, last, latter, former,
    option, one, structure, schedule, change, tip, advice, version"""
)
_SOMETHING = rf"\b(?! ?(?:{_POINTING}|the (?:\w+ )?{_SUGGESTION}s?)\b|\W*$)"
_FEELS = any_of(
    """prefer, like, love, enjoy, adore, hate, dislike, despise, detest, loathe, avoid, refuse,
    prioriti[sz]e, value, favou?r, boycott, shun, oppose, object to, abstain, insist on, swear by,
    (?:stay|keep|shy) away, steer clear, stick (?:to|with), adhere to, (?:try|tend) to avoid,
    (?:learn|work|sleep|focus) best"""
)
_NOT = any_of("don'?t, do not, can'?t, can ?not, won'?t, will not, will never, no longer")
_DOES = any_of(
    """like, enjoy, eat, drink, wear, stand, bear, abide, stomach, tolerate, handle, watch, drive,
    smoke, fly, buy, care (?:for|about), play, listen, trust, believe in, support, consume, travel,
    swim, cook, digest, ever"""
)
_STAPLE = any_of("dairy, gluten, caffeine, alcohol, social media, any (?:form|kind|sort)")
_AS_A_RULE = any_of("only, exclusively, strictly, always, never, usually, rarely, seldom, mostly")
_NO_HABIT = any_of(
    r"""have, had, got, need, knew, thought, said, did, was, am, saw, made, took, found, meant,
    know, seem, feel, get, just, really, forget, end, \w*[^e\W]ed"""
)
_FEELING = any_of(
    """aversion, preference, dislike, distaste, fear, passion, disdain, bias, stance against, love,
    hatred, objection, fondness, weakness for, soft spot, sweet tooth, interest in, tolerance,
    patience for, commitment to"""
)
_KEEN = any_of("a fan, into, keen, fond, interested in, comfortable (?:with|in|around)")
_MINDED = any_of(
    """(?:really|big) into, averse, opposed, fond of, (?:afraid|terrified|frightened|scared) of,
    uncomfortable (?:with|in|around), fascinated, passionate"""
)
_JUDGEMENT = any_of(r"\w+(?:ing|ive|ful|ous|able|ible|ish|less), dull, hard, bland, too")

PATTERNS = (
    pattern("preference", r"\bmy favou?rite (?P<of>\w+(?: \w+)?) (?:is|are) ", matter="favourite"),
    pattern(
        "preference",
        rf"{I_DO}{_FEELS}{_SOMETHING}",
        rf"\bI(?:'ve| have) always (?:preferred|liked|loved|hated){_SOMETHING}",
        r"\bI(?:'d| would) (?:much |always )?rather .+ than ",
        rf"{I_DO}{_NOT} {ADVERBS}(?:{_DOES}{_SOMETHING}|(?:drink|smoke|drive|fly|swim)\W*$)",
        rf"{I_DO}{_NOT} {ADVERBS}(?:want|use|have|do) (?:{_STAPLE}|any.*\b(?:ever|at all))\b",
        rf"\bI (?:\w+ly |will )?{_AS_A_RULE} (?!{_NO_HABIT}\b)\w+ \S",
        rf"^I use {NAME}",
        rf"{I_HAVE}(?:an?|no|zero|little) (?:[\w-]+,? ){{0,3}}{_FEELING}\b",
        rf"{I_AM}(?:not (?:\w+ ){{0,2}}{_KEEN}|{_MINDED}){_SOMETHING}",
        rf"(?:{I_DO}(?:follow|keep to|eat|maintain)|{I_AM}on) an? (?:[\w-]+,? ){{1,4}}(?:diet"
        r"|lifestyle)",
        r"\bI (?:firmly|strongly) believe",
        rf"{I_DO}find (?!out|myself|that|this|it (?:hard|difficult|interesting)|an?\b|the\b)"
        rf"\S.{{0,80}}\b{_JUDGEMENT}\b",
        r"\b(?:isn'?t|aren'?t|is not|are not)(?: really)? (?:my (?:thing|cup of tea|style)"
        r"|for me\W*$)",
        r"^not a (?:\w+ )?fan of",
        rf"^I\b.*\b(?:and|but) {ADVERBS}prefer\b",
        r"^(?!this|that|it)\w.*\b(?:matters?|(?:is|are) (?:\w+ )?important) (?:most "
        r"|a lot )?to me\b",
        r"\b(?:makes?|gives?) me (?:sick|nauseous|queasy|a rash|hives|migraines|headaches)\b",
        rf"{I_DID}(?:given up|gave up|quit|cut out|stopped (?:eat|drink)ing|gone off) (?!on\b|my\b"
        r"|the\b)\w",
    ),
)
