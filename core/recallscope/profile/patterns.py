"""The ways in which people state something lasting about themselves, in English and Chinese.

A pattern's `matter` names what it is about, so that a later statement can supersede an earlier one.
"""

import re
from dataclasses import dataclass

from recallscope.records.profile import EntryKind


@dataclass(frozen=True)
class Pattern:
    """One form of words. It is looked for in a clause, with plain apostrophes."""

    kind: EntryKind
    words: re.Pattern[str]
    matter: str = ""  # a group named `of` adds to it
    single: bool = False  # a person has one at a time
    alone: bool = False  # only the match is lasting, and not the rest of its clause


def _of(kind: EntryKind, *forms: str, matter: str = "", **options: bool) -> Pattern:
    return Pattern(kind, re.compile("|".join(forms), re.IGNORECASE), matter, **options)


_ADVERBS = (
    r"(?:(?!only|rarely|recently|finally|initially|originally|previously)\w+ly |also |just |still "
    r"|do |much |very |quite |kinda |now |always |often |both |no longer )*"
)
_I = rf"\bI {_ADVERBS}"
_I_AM = rf"\bI(?:'?m| am) {_ADVERBS}"
_I_HAVE = rf"\bI(?:'ve got| have got|'ve| {_ADVERBS}have) "
_WE = r"\b(?:I|we)(?:'ve| have)? (?:\w+ly |just |now |all |since )*"
_NOT = rf"(?:don'?t|do not|can'?t|can ?not|won'?t|will not|will never|no longer) {_ADVERBS}"
_NAME = r"(?-i:[A-ZÀ-ÞĀ-ž])[\w'-]+"
_PLACE = (
    rf"(?:the |an? (?:\w+ ){{1,3}}(?:in|near) |(?:north|south|east|west|central|rural)\w* )?{_NAME}"
)
_NOT_A_DATE = r"(?!(?-i:Jan|Feb|March|April|May|June|July|Aug|Sept|Oct|Nov|Dec)|\w+day\b)"
# What is liked in passing: the assistant's last suggestion.
_THIS = (
    r"(?! ?(?:it|that|this|these|those|them|him|her|your?|how|what|where|both|option|number|all of"
    r"|the (?:\w+ )?(?:idea|sound|suggestion|plan|approach|way|first|second|third|last|latter"
    r"|former"
    r"|option|one|structure|schedule|changes?|tip|advice|version)s?)\b|\W*$)"
)
_COUNT = r"(?:an?|one|two|three|four|five|six|\d+|twin)"
_KIN = (
    r"(?:sister|brother|son|daughter|child|kid|twin|grand\w+|nephew|niece|cousin|aunt|uncle|baby"
    r"|toddler|friend|colleague|neighbou?r)"
)
_PET = r"(?:cat|dog|puppy|kitten|rabbit|horse|parrot|hamster|tortoise|pet)"
_ONE_OF = (
    r"(?:wife|husband|partner|spouse|girlfriend|boyfriend|fianc\w+|mum|mom|mother|dad|father|boss"
    r"|manager|dentist|doctor|gp|vet|therapist|landlord|landlady|accountant|lawyer|solicitor|bank)"
)
_DIET = r"(?:vegetarian|vegan|pesc[ae]tarian|veggie)"
_ILLNESS = (
    r"(?:diabet\w+|asthma\w*|co?eliac|epilep\w+|arthritis|adhd|autis\w+|dyslexi\w+|migraines|eczema"
    r"|hypertension|high (?:blood pressure|cholesterol)|ibs|insomnia|hay ?fever|gout|tinnitus|ptsd"
    r"|allerg(?:y|ies)|intolerance|sensitivit(?:y|ies)|disease|disorder|syndrome|disability"
    r"|(?:medical|heart|skin|chronic) condition|chronic \w+|bad (?:back|knees?|hip)|pacemaker"
    r"|(?:sensitive|dry|oily) skin|(?:motion|sea|travel) ?sickness|vertigo|flat feet|\w*phobia)"
)
_LANGUAGE = (
    r"(?:english|french|german|spanish|italian|portuguese|dutch|russian|chinese|mandarin|japanese"
    r"|korean|polish|arabic|hindi|(?:british|american|uk|us) spellings?)"
)
_TO_YOU = (
    r"(?:answer|reply|respond|use|write|give|include|provide|show|keep|format|explain|add|list|cite"
    r"|speak|talk|address|call|be|put|start|end|mention|suggest|recommend|ask|tell|avoid|skip|stick"
    r"|convert|assume|remind|don'?t|do not|never|always|no|only|make|leave|confirm|offer)\b"
)
_OPENS = (
    r"^\W*(?:(?:and|but|also|so|oh|ok|okay|just|please|kindly|remember to|make sure (?:to|you)) )*"
)
_HENCEFORTH = (
    r"(?:from (?:now|here|today) on(?:wards?)?|going forward|in (?:the )?future|henceforth"
    r"|by default|at all times|in (?:all|every|each) (?:of )?(?:your )?(?:answer|repl|response)\w*)"
)
_RULE = "|".join(
    (
        rf"{_OPENS}(?:always|never|don'?t ever|do not ever) (?!mind|been|had|seen|heard|thought|got"
        r"|\w+[^suia\W]s\b|the |a |an |good|happy|nice|so |too |again|knew|said|did|was|fails"
        r"|\w*[^e\W]ed\b|\w+ing\b)\w+ \S",
        rf"{_OPENS}{_HENCEFORTH},? (?:please |can you |could you |I want you to "
        rf"|you should )?{_TO_YOU}",
        rf"{_OPENS}(?:(?:can|could) you (?:please )?)?{_TO_YOU}[^?]*\b"
        rf"(?!in the future){_HENCEFORTH}",
        rf"{_OPENS}(?:when(?:ever)?|every time|each time|any time|if) (?:I ask|you)\b[^,?]*,"
        rf" (?:please )?{_TO_YOU}",
        rf"{_OPENS}{_TO_YOU}[^?]*\b(?:whenever|every time|each time|any time) (?:I|you)\b",
        r"\b(?:I(?:'d| would)? (?:want|like|need|prefer) you to|you (?:should|must)"
        r"|(?:can|could|would) you(?: please)?) (?:always|never)\b",
        rf"{_OPENS}(?:keep|make) (?:all )?(?:your |the )?(?:answers|replies|responses)\b",
        rf"{_OPENS}(?:(?:answer|reply|respond|speak)(?: to)?(?: me)? only|only (?:answer|reply"
        r"|respond)) ",
        rf"{_OPENS}stop (?:using|saying|adding|apologi|calling|starting|ending|telling|giving)",
        r"(?:以后|今后|从现在(?:起|开始)|每次|总是|始终|永远|一律)[，,]?(?:都|请|你|要)*"
        r"(?:用|使用|回答|回复|给|不要|别|叫我|称呼|保持|提供|附上|加上)|请(?:一直|总是|始终|永远)",
    )
)
RULE = re.compile(_RULE, re.IGNORECASE)
RULE_MATTERS = {
    "language": re.compile(
        rf"\b(?:in|use) (?:\w+ )?{_LANGUAGE}\b|[中英日法德][文语]", re.IGNORECASE
    ),
    "units": re.compile(r"\b(?:metric|imperial)\b|公制|英制", re.IGNORECASE),
    "temperatures": re.compile(r"\b(?:celsius|fahrenheit)\b|摄氏|华氏", re.IGNORECASE),
}
CONDITION = re.compile(r"\b(?:when(?:ever)?|if|every time|each time)\b|的时候|如果", re.IGNORECASE)

PATTERNS = (
    _of(
        "fact",
        r"\b(?:my (?:first |full )?name(?: is|'s)|I(?:'m| am) called|I go by|^(?:please "
        rf"|you can )?call me) {_NAME}",
        rf"^(?:hi |hello )?I(?:'m| am) {_NAME}(?<!an)(?<!ish)(?<!ese)(?<!OK)(?<!ing)(?<!ed)\W*$",
        r"我(?:的名字)?叫(?![你他她了])|我的名字是",
        matter="name",
        single=True,
    ),
    _of(
        "fact",
        rf"{_I_AM}\d\d(?: years? old| now|(?= and | with |\W*$))|{_WE}turned \d\d\b",
        r"我(?:今年|已经)?[\d一二三四五六七八九十]{2,3}岁",
        matter="age",
        single=True,
    ),
    _of(
        "fact",
        rf"(?:{_WE}live|(?:{_I_AM}|\bwe(?:'re| are) (?:now )?)(?:living|based|settled)) (?:\w+ )?"
        rf"(?:in|near|on|outside) {_PLACE}",
        rf"{_WE}(?:moved|relocated|emigrated)(?: house| home| back| over| here)?"
        rf"(?: from {_NAME})? to {_NOT_A_DATE}{_PLACE}",
        rf"{_WE}(?:finished|completed|made|did) (?:the|our|my) (?:move|relocation) to {_PLACE}",
        rf"{_WE}(?:finished moving to|settled in(?:to)?) {_PLACE}|\b(?:my|our) (?:new )?(?:home"
        r"|address) is ",
        r"我们?(?:现在|目前|一直|已经|刚刚?|最近|上个?[周月])*(?:住在|搬到|搬去|搬家到|定居)"
        r"|我家在",
        matter="home",
        single=True,
    ),
    _of(
        "fact",
        rf"(?:{_I_AM}from|{_I}(?:come from|grew up in|was born (?:in|on))) (?:{_PLACE}|\d)|我来自"
        r"|我老家",
    ),
    _of("fact", r"\bmy birthday(?: is|'s) |我的?生日是", matter="birthday", single=True),
    _of(
        "fact",
        rf"{_I}work (?:at|for) (?:an? |the |{_NAME})|{_I_AM}(?:employed|working) (?:at"
        rf"|for) {_NAME}",
        rf"{_WE}(?:started|got|took) (?:a |my )?(?:new )?(?:job|work|working) (?:at|with|for) ",
        r"我(?:现在|目前)?在.{1,15}(?:工作|上班)",
        matter="employer",
        single=True,
    ),
    _of(
        "fact",
        rf"{_I}work (?:as|in) |\bmy (?:job|profession) is (?!to |\w+ing)|{_I_AM}(?:retired"
        r"|self-employed|unemployed)\b",
        matter="work",
    ),
    _of(
        "fact",
        rf"(?:{_I_AM}(?:not )?|{_WE}(?:been|gone|went|become|became|stopped being) )(?:an? )?"
        rf"(?:\w+ )?{_DIET}",
        rf"{_I}eat (?:meat|fish) (?:again|now)|{_WE}started eating (?:meat|fish)|^\W*as an? "
        rf"(?:\w+ )?{_DIET}",
        r"我(?:现在|一直|已经|不再|不)*(?:是个?(?:纯)?素食|吃素)",
        matter="diet",
        single=True,
    ),
    _of(
        "fact",
        rf"{_I_AM}(?:happily )?(?:married|single|divorced|widowed|engaged)(?: to {_NAME}| now|"
        r"(?= and | with |\W*$))",
        matter="marriage",
        single=True,
    ),
    _of(
        "fact",
        rf"\b(?:my|our) (?:new )?(?P<of>{_ONE_OF})(?:'s name)? is (?:now )?(?:called "
        rf"|named )?{_NAME}",
        matter="my",
        single=True,
    ),
    _of(
        "fact",
        rf"{_WE}(?:switched|changed) (?:my |our )?(?P<of>{_ONE_OF})s?\b",
        matter="my",
        single=True,
    ),
    _of(
        "fact",
        rf"\b(?:my|our) (?:\w+ )?(?P<of>{_PET})(?:'s name is| is called| is named"
        rf"|'s called) {_NAME}",
        matter="my",
    ),
    _of("fact", rf"{_I}drive an? |\bmy (?:new )?car is an? ", matter="car"),
    _of(
        "fact",
        rf"{_I_AM}(?:not |deathly |lactose[ -]|gluten[ -])*(?:allergic|intolerant|{_ILLNESS}"
        r"|pregnant|deaf"
        r"|(?:colou?r[ -]?)?blind|hard of hearing|(?:left|right)-handed|teetotal|sober|disabled"
        r"|sensitive to"
        r"|prone to|in a wheelchair|fluent in|muslim|jewish|christian|hindu|buddhist|catholic)\b",
        rf"(?:{_I_HAVE}|{_I}(?:suffer from|live with) |\bI(?:'ve been| was"
        rf"| have been) diagnosed with )(?:[\w-]+ ){{0,4}}?{_ILLNESS}\b",
        rf"{_I}(?:use a wheelchair|keep (?:kosher|halal)|speak {_LANGUAGE}|wear (?:an? )?(?:size"
        r"|glasses|contacts)"
        r"|take .{1,30}(?:daily|every (?:day|morning|night)|for my)|get (?:\w+ly )?(?:car|sea"
        r"|motion|travel)[ -]?sick"
        r"|own (?:an?|two) |live (?:alone|with my|in an? ))",
        rf"(?:{_I_HAVE}|\bwe have ){_COUNT} (?:[\w-]+ ){{0,2}}(?:(?!friend|colleague|neighbo){_KIN}"
        rf"|{_PET}|famil)(?:s|ren|y)?\b(?!'| \w+ing\b| (?:meeting|event|dinner|party|trip|reunion"
        r"|gathering))",
        rf"{_I_AM}an? (?!(?:bit|little|lot|few|tad|touch|mess|week|day|month|step|long|fraction"
        r"|couple|total)\b)[\w-]+",
        r"^\W*as an? (?!(?:result|matter|rule|first|start|side|follow|next|way|part|test|quick"
        r"|reminder|example|bonus|last)\b)[\w -]{3,40}, I\b",
        rf"\bmy (?:\w+ )?(?:{_KIN}|{_ONE_OF})(?:'s name is| is called| is named) {_NAME}"
        rf"|{_WE}named (?:our|my) ",
        r"\bmy (?:blood type|shoe size|time ?zone|pronouns|native language|first language) (?:is"
        r"|are) ",
        r"我(?:对.{1,12}过敏|(?:患有|有|得了).{0,6}(?:病|症|高血压|哮喘)|是(?:一[名个位]|个).{1,12}"
        r"|是.{0,6}(?:师|生|员|家|者|人)$|(?:有|养了)[一两二三四五\d]+[个只条].{0,4}(?:孩|儿|猫|狗"
        r"|哥|姐|弟|妹))",
    ),
    _of(
        "fact",
        rf"\b(?:my|our) (?:\w+ )?(?:{_ONE_OF}|{_PET}|(?!friend|colleague"
        rf"|neighbo){_KIN}) {_NOT_A_DATE}(?!I\b|I')(?:Dr\.? )?{_NAME}(?<!'s)(?!')\b",
        alone=True,
    ),
    _of(
        "preference",
        r"\bmy favou?rite (?P<of>\w+(?: \w+)?) (?:is|are) ",
        matter="favourite",
        single=True,
    ),
    _of(
        "preference",
        rf"(?:{_I}|\bI(?:'ve| have) always )(?:prefer(?:red)?|liked?(?<!d)|love|enjoy|adore|hate"
        r"|dislike|despise|detest|loathe|avoid"
        r"|refuse|prioriti[sz]e|value|favou?r|boycott|shun|oppose|object to|abstain|insist on"
        r"|swear by"
        r"|(?:stay|keep|shy) away|steer clear|stick (?:to|with)|adhere to|(?:try|tend"
        r"|like) to avoid"
        rf"|(?:learn|work|sleep|focus) best)\b{_THIS}",
        rf"{_I}{_NOT}(?:like|enjoy|eat|drink|wear|stand|bear|abide|stomach|tolerate|handle|watch"
        r"|drive|smoke"
        r"|fly|buy|care (?:for|about)|play|listen|trust|believe in|support|consume|travel|swim|cook"
        r"|digest|(?:want|use|have|do)(?= (?:any|anything)\b.*\b(?:ever|at all)| any (?:form|kind"
        rf"|sort)| (?:dairy|gluten|caffeine|alcohol|social media))|ever)\b{_THIS}",
        r"\bI (?:\w+ly |will )?(?:only|exclusively|strictly|always|never|usually|rarely|seldom"
        r"|mostly)"
        r" (?!(?:have|had|got|need|knew|thought|said|did|was|am|saw|made|took|found|meant|know|seem"
        r"|feel|get|just|really|forget|end)\b|\w*[^e\W]ed\b)\w+ \S",
        rf"{_I_HAVE}(?:an?|no|zero|little) (?:[\w-]+,? ){{0,3}}(?:aversion|preference|dislike"
        r"|distaste|fear|passion"
        r"|disdain|phobia|bias|stance against"
        r"|love|hatred|objection|fondness|weakness for|soft spot|sweet tooth|interest in|tolerance"
        r"|patience for|commitment to)\b",
        rf"{_I_AM}(?:not (?:\w+ ){{0,2}}(?:a fan|into|keen|fond|interested in|comfortable (?:with"
        r"|in|around))|(?:really |big )into"
        r"|averse|opposed|fond of|(?:afraid|terrified|frightened) of|uncomfortable (?:with|in"
        rf"|around)|fascinated|passionate)\b{_THIS}",
        rf"{_I}(?:follow|keep to|eat|maintain) an? (?:[\w-]+,? ){{1,4}}(?:diet|lifestyle)"
        rf"|{_I_AM}on an? (?:[\w-]+ ){{1,3}}diet",
        rf"\bI (?:firmly|strongly) believe|{_I}find (?!out|myself|that|this|it (?:hard|difficult"
        rf"|interesting)|an?\b|the\b)\S.{{0,80}}"
        r"\b(?:\w+(?:ing|ive|ful|ous|able|ible|ish|less)|dull|hard|bland|too)\b",
        r"\b(?:isn'?t|aren'?t|is not|are not)(?: really)? (?:my (?:thing|cup of tea|style)"
        r"|for me\W*$)|^\W*not a (?:\w+ )?fan of",
        rf"^I\b.*\b(?:and|but) {_ADVERBS}prefer\b|\b(?:matters?|(?:is|are) (?:\w+ )?important) "
        r"(?:most |a lot )?to me\b",
        r"\b(?:makes?|gives?) me (?:sick|nauseous|queasy|a rash|hives|migraines|headaches)\b",
        rf"{_WE}(?:given up|gave up|quit|cut out|stopped (?:eat|drink)ing|gone off) (?!on\b|my\b"
        r"|the\b)\w",
        r"我(?:个人|一直|一向|平时|从来|现在|真的|其实|比较|特别|非常|很|最|更|不太|不再|不|只|从不"
        r"|也)*"
        r"(?:喜欢|讨厌|偏好|偏爱|受不了|害怕|爱[吃喝看听])(?![这那你它])|我(?:一直|平时|从来|现在)*"
        r"(?:不|从不|不能|不再|只)[吃喝穿坐]",
    ),
)

CHANGE = re.compile(
    r"\b(?:now|nowadays|these days|any ?more|no longer|again|new|switched|changed|moved|instead"
    r"|actually"
    r"|stopped|started|quit|gave up|given up|gone off|from now on)\b|现在|不再|改|搬|换",
    re.IGNORECASE,
)
AGAINST = re.compile(
    r"\b(?:not|no|never|cannot|dont|\w+n't|hate|dislike|despise|detest|loathe|avoid|refuse|aversion"
    r"|averse"
    r"|stopped|stop|quit|gave up|given up|gone off|cut out)\b|不|讨厌|别",
    re.IGNORECASE,
)
