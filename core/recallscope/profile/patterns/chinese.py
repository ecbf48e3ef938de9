"""Facts, preferences and rules, in Chinese."""

from recallscope.profile.patterns.forms import any_of, pattern

# The characters of the patterns that traditional writing has otherwise.
TRADITIONAL = "對過歡討厭現從來後請總遠歲養隻個師員愛經剛來聽較別實時懷給稱開遠這們貓為"
SIMPLIFIED = "对过欢讨厌现从来后请总远岁养只个师员爱经刚来听较别实时怀给称开远这们猫为"
_WHEN = any_of("现在, 目前, 一直, 已经, 刚刚?, 最近, 上个?[周月], 其实, 也, 平时, 从来")
_I = rf"(?:我们?|本人){_WHEN}*"
_DEGREE = any_of("个人, 一向, 真的, 比较, 特别, 非常, 很, 最, 更, 不太, 不再, 不, 只, 从不")
_INDOORS = r"(?!.{0,4}(?:楼|酒店|宾馆|宿舍|房间))"
_ORDER = any_of("用, 使用, 回答, 回复, 给, 不要, 别, 叫我, 称呼, 保持, 提供, 附上, 加上")

PATTERNS = (
    pattern("fact", r"我叫(?![你他她了])|我的名字[是叫]", matter="name"),
    pattern("fact", r"我(?:今年|已经)?[\d一二三四五六七八九十]{2,3}岁", matter="age"),
    pattern("fact", rf"(?:{_I}(?:住在|搬到|搬去|搬家到|定居)|我家在){_INDOORS}", matter="home"),
    pattern("fact", r"我的?生日是", matter="birthday"),
    pattern("fact", rf"{_I}在(?!家).{{1,15}}(?:工作|上班)", matter="employer"),
    pattern(
        "fact", rf"(?:{_I}(?:不再|不)?是|作为)一?[个名]?纯?素食|{_I}(?:不再|不)?吃素", matter="diet"
    ),
    pattern(
        "fact",
        rf"{_I}(?:[^你他她]{{0,12}}(?:过敏|不耐受)|怀孕|来自|老家|在家(?:工作|上班))",
        rf"{_I}(?:患有|有|得了).{{0,6}}(?:病|症|高血压|哮喘)",
        rf"{_I}是(?:一[名个位]|个|.{{0,6}}[师生员家者人]\W*$)",
        rf"{_I}(?:有|养了)[一两二三四五\d]+[个只条].{{0,4}}[孩儿猫狗哥姐弟妹]",
    ),
    pattern(
        "preference",
        rf"{_I}{_DEGREE}*(?:喜欢|讨厌|偏好|偏爱|受不了|害怕|爱[吃喝看听])(?![这那你它])",
        rf"{_I}(?:不|从不|不能|不再|只)[吃喝穿坐]",
    ),
)
RULES = (
    rf"(?:以后|今后|从现在(?:起|开始)|每次|总是|始终|永远|一律)[，,]?[都请你要]*{_ORDER}",
    r"请(?:一直|总是|始终|永远)|^请?(?:别|不要)再(?:用|使用|叫我|道歉)",
)
