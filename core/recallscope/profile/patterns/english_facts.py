"""Facts about the user, in English."""

from recallscope.profile.patterns.forms import I_AM, I_DID, I_DO, I_HAVE, NAME, any_of, pattern

LANGUAGE = any_of(
    """english, french, german, spanish, italian, portuguese, dutch, russian, chinese, mandarin,
    japanese, korean, polish, arabic, hindi, (?:british|american|uk|us) spellings?"""
)
_MONTH = any_of("Jan, Feb, March, April, May, June, July, Aug, Sept, Oct, Nov, Dec")
_NO_DATE = rf"(?!(?-i:{_MONTH})(?:uary|ruary|ust|ember|ober)?\b|\w+day\b)"
# People also move to these. So they do to anything with a version, or a capital inside its name.
_PRODUCT = any_of(
    """postgres, python, rust, go, java, react, vue, angular, django, flask, rails, node, docker,
    kubernetes, linux, ubuntu, debian, arch, fedora, windows, mac, android, azure, google, gmail,
    slack, teams, zoom, notion, obsidian, jira, git, redis, mongo, firefox, chrome, vim, neovim,
    emacs, spotify, excel, plan, step, chapter, version, phase, stage, room"""
)
_NO_PRODUCT = (
    rf"(?!{_PRODUCT}\b|\S+ v?\d[\d.]*\b(?<!\d{{4}})|(?-i:[A-Z]\w*[a-z](?<!Mc)[A-Z]|AWS|GCP))"
)
_PLACE = (
    rf"(?:the |an? (?:\w+ ){{1,3}}(?:in|near) |(?:north|south|east|west|central|rural)\w* )?{NAME}"
)
_COUNT = any_of(r"an?, one, two, three, four, five, six, \d+, twin")
_KIN = any_of(
    r"""sister, brother, son, daughter, child, kid, twin, grand\w+, nephew, niece, cousin, aunt,
    uncle, baby, toddler"""
)
_PET = any_of("cat, dog, puppy, kitten, rabbit, horse, parrot, hamster, tortoise, pet")
_ONE_OF = any_of(
    r"""wife, husband, partner, spouse, girlfriend, boyfriend, fianc\w+, mum, mom, mother, dad,
    father, boss, manager, dentist, doctor, gp, vet, therapist, landlord, landlady, accountant,
    lawyer, solicitor, bank"""
)
_DIET = any_of("vegetarian, vegan, pesc[ae]tarian, veggie")
_ILLNESS = any_of(
    r"""diabet\w+, asthma\w*, co?eliac, epilep\w+, arthritis, adhd, autis\w+, dyslexi\w+, migraines,
    eczema, hypertension, high blood pressure, high cholesterol, ibs, insomnia, hay ?fever, gout,
    tinnitus, ptsd, allerg(?:y|ies), intolerance, sensitivit(?:y|ies), disease, disorder, syndrome,
    disability, (?:medical|heart|skin) condition, chronic \w+, bad (?:back|knees?|hip), pacemaker,
    (?:sensitive|dry|oily) skin, (?:motion|sea|travel) ?sickness, vertigo, flat feet, \w*phobia"""
)
_STATE = any_of(
    rf"""(?:\w+[ -])?(?:allergic|intolerant), (?:gluten|dairy|sugar)[ -]free, pregnant, deaf,
    (?:colou?r[ -]?)?blind, hard of hearing, (?:left|right)-handed, teetotal, sober, disabled,
    sensitive to, prone to, in a wheelchair, fluent in, muslim, jewish, christian, hindu, buddhist,
    catholic, {_ILLNESS}"""
)
_ENDING = any_of("formin, statin, pril, olol, sartan, oxetine, aline, azole, arin, ulin, oxine")
_MEDICINE = rf"\w{{3,}}{_ENDING}"
_HABIT = any_of(
    rf"""use a wheelchair, keep (?:kosher|halal), speak {LANGUAGE}, wear (?:an? )?size,
    wear (?:glasses|contacts), take {_MEDICINE}, take .+(?:daily|every (?:day|night)|for my),
    get (?:\w+ly )?(?:car|sea|motion|travel)[ -]?sick, own (?:an?|two), live (?:alone|with my),
    live in an?, (?:don'?t|do not) (?:own|have) an? (?:car|oven|tv|garden|driving licen[cs]e),
    work (?:\w+ )?(?:shifts|nights|weekends|remotely|from home|part[ -]time)"""
)
# After "I am a", these make a remark and not a description.
_REMARK = any_of(
    """bit, little, lot, few, tad, touch, mess, week, day, month, step, long, fraction, couple,
    total, idiot, fool, moron, dummy, wreck, genius, (?:large )?language model, AI, bot"""
)
_IDIOM = any_of(
    """result, matter, rule, first, start, side, follow, next, way, part, test, quick, reminder,
    example, bonus, last"""
)
_OCCASION = any_of("meeting, event, dinner, party, trip, reunion, gathering")
_OWN = any_of("blood type, shoe size, time ?zone, pronouns, (?:native|first) language")

PATTERNS = (
    pattern(
        "fact",
        rf"\b(?:my (?:first |full )?name(?: is|'s)|I(?:'m| am) called|I go by) {NAME}",
        rf"^(?:please |you can )?call me {_NO_DATE}{NAME}",
        rf"^(?:hi |hello )?I(?:'m| am) {NAME}(?<!an)(?<!ish)(?<!ese)(?<!OK)(?<!ing)(?<!ed)\W*$",
        matter="name",
    ),
    pattern(
        "fact",
        rf"{I_AM}\d\d(?: years? old| now|(?= and | with |\W*$))",
        rf"{I_DID}turned \d\d\b",
        matter="age",
    ),
    pattern(
        "fact",
        rf"{I_DID}(?:live|lived(?=.* (?:for|since) )|been living) (?:\w+ )?(?:in|near|on"
        rf"|outside) {_PLACE}",
        rf"(?:{I_AM}|\bwe(?:'re| are) (?:now )?)(?:living|based|settled) (?:in|near"
        rf"|outside) {_PLACE}",
        rf"{I_DID}(?:moved|relocated|emigrated)(?: house| home| back| over| here)?(?: from {NAME})?"
        rf" to {_NO_DATE}{_NO_PRODUCT}{_PLACE}",
        rf"{I_DID}(?:finished|completed|made) (?:(?:the|our|my) move"
        rf"|moving) to {_NO_PRODUCT}{_PLACE}",
        rf"{I_DID}settled in(?:to)? {_PLACE}",
        r"\b(?:my|our) (?:new )?(?:home|address) is ",
        matter="home",
    ),
    pattern("fact", r"\bmy birthday(?: is|'s) ", matter="birthday"),
    pattern(
        "fact",
        rf"{I_DO}work (?:at|for) (?:an? |the |myself|{NAME})",
        rf"{I_AM}(?:employed|working) (?:at|for) {NAME}",
        rf"{I_DID}(?:started|got|took) (?:a |my )?(?:new )?(?:job|work|working) (?:at|with|for) ",
        matter="employer",
    ),
    pattern(
        "fact",
        rf"{I_DO}(?:work (?:as|in)|teach|run (?:an?|my own) (?!test|script|command|query|loop"
        r"|\w+ and))",
        rf"{I_AM}(?:retired|self-employed|unemployed)\b",
        r"\bmy (?:job|profession) is (?!to |\w+ing)",
        matter="work",
        at_a_time="mostly one",
    ),
    pattern(
        "fact",
        rf"(?:{I_AM}(?:not )?|^being |^as )(?:an? )?(?:\w+ )?{_DIET}",
        rf"{I_DID}(?:been|gone|went|become|became|stopped being) (?:an? )?(?:\w+ )?{_DIET}",
        rf"{I_DO}eat (?:meat|fish) (?:again|now)|{I_DID}started eating (?:meat|fish)",
        matter="diet",
    ),
    pattern(
        "fact",
        rf"{I_AM}(?:married|single|divorced|widowed|engaged)(?: to {NAME}| now|(?= and | with "
        r"|\W*$))",
        rf"{I_DID}got (?:married|divorced|engaged)\b",
        matter="marriage",
    ),
    pattern(
        "fact",
        rf"\b(?:my|our) (?:new )?(?P<of>{_ONE_OF})(?:'s name)? is (?:now )?(?:called "
        rf"|named )?{NAME}",
        matter="my",
    ),
    pattern(
        "fact", rf"{I_DID}(?:switched|changed) (?:my |our )?(?P<of>{_ONE_OF})s?\b", matter="my"
    ),
    pattern(
        "fact",
        rf"\b(?:my|our) (?:\w+ )?(?P<of>{_PET})(?:'s name is| is called| is named"
        rf"|'s called) {NAME}",
        matter="my",
        at_a_time="mostly one",
    ),
    pattern(
        "fact", rf"{I_DO}drive an? |\bmy (?:new )?car is an? ", matter="car", at_a_time="mostly one"
    ),
    pattern(
        "fact",
        rf"(?:{I_AM}|^being )(?:not (?!.* anything))?(?:deathly )?{_STATE}\b",
        rf"(?:{I_HAVE}|{I_DO}(?:suffer from|live with) )(?:[\w-]+ ){{0,4}}?{_ILLNESS}\b",
        r"\bI(?:'ve been| was| have been) diagnosed with ",
        rf"{I_AM}on {_MEDICINE}\b|{I_DO}{_HABIT}\b",
        rf"(?:{I_AM}from|{I_DO}(?:come from|grew up in|was born (?:in|on))) (?:{_PLACE}|\d)",
        rf"(?:{I_HAVE}|\bwe have ){_COUNT} (?:[\w-]+ ){{0,2}}(?:{_KIN}|{_PET}|famil)(?:s|ren|y)?\b"
        rf"(?!'| \w+ing\b| {_OCCASION})",
        rf"\bmy (?:\w+ )?(?:{_KIN}|{_ONE_OF})(?:'s name is| is called| is named) {NAME}",
        rf"{I_DID}named (?:our|my) ",
        rf"\bmy {_OWN} (?:is|are) |\b{LANGUAGE} (?:is|isn't|is not) my {_OWN}",
    ),
    pattern(
        "fact",
        rf"{I_AM}an? (?!{_REMARK}\b)[\w-]+",
        rf"^as an? (?!{_IDIOM}\b)[\w -]{{3,40}}, I\b",
        matter="role",
        at_a_time="many",
    ),
    pattern(
        "fact",
        rf"\b(?:my|our) (?:\w+ )?(?:{_ONE_OF}|{_PET}|{_KIN}) {_NO_DATE}(?!I\b)(?:Dr\.? )?{NAME}"
        r"(?<!'s)(?!')\b",
        alone=True,
    ),
)
