"""Generated chat histories in English and Chinese, and habits to plant in any history."""

import random
import re
from dataclasses import dataclass

from recallscope.text.markdown import prose

Exchanges = list[tuple[str, str]]  # (input, reply)


@dataclass(frozen=True)
class Language:
    """Sentence frames that any subject fills. Only the assistant knows a subject's jargon."""

    subjects: tuple[tuple[str, str], ...]  # shared words, and jargon
    asks: tuple[str, ...]
    answers: tuple[str, ...]
    openers: tuple[str, ...]
    space: str


def _lines(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split("/"))


ENGLISH = Language(
    subjects=(
        ("loaf starter dough oven flour crust rye yeast", "hydration crumb autolyse gluten"),
        ("tomato bed compost fern seedling hose slug shed", "mulch drainage nitrogen blight"),
        ("bike chain brake saddle tyre gear pedal spoke", "derailleur torque cassette rim"),
        ("budget rent invoice tax pension loan salary bill", "deduction interest ledger yield"),
        ("guitar chord string song scale capo pick melody", "fretboard tempo voicing arpeggio"),
        ("script server test branch bug query cache build", "latency refactor stack mutex"),
        ("trip train hotel ticket passport museum ferry map", "itinerary layover visa fare"),
        ("puppy lead walk crate vet biscuit collar bark", "reward cue socialisation harness"),
        ("essay chapter draft plot editor title scene ending", "pacing viewpoint arc outline"),
        ("run knee shoe race hill stretch track sprint", "cadence taper interval stride"),
    ),
    asks=_lines(
        """What should I do about the {0}? / My {0} looks wrong next to the {1}. / Is the {0} more
        important than the {1}? / I changed the {0} yesterday. / Can you explain how the {0}
        works? / The {0} is giving me trouble again. / How often should I check the {0}? / I think
        the {0} is fine now, but not the {1}. / Would a new {0} help? / Tell me more about the {0}
        and the {1}.""".replace("\n        ", " ")
    ),
    answers=_lines(
        """Start with the {0} and leave the {1} for later. / The {0} usually depends on the {1}. /
        Try a small change to the {0} first. / If the {0} still fails, look at the {1}. / Most
        people overrate the {0}. / A weekly look at your {0} is enough. / Write down what the {0}
        does, then compare. / It may be the {0} rather than the {1}. / Good {0} makes {1} easier. /
        I would not worry about the {0} yet. / Give the {0} a few days. / You can test the {0} on
        its own. / That points to the {0}, I think. / Keep the {0} simple. / Does the {0} change
        when you adjust the {1}? / There is no single right {0}.""".replace("\n        ", " ")
    ),
    openers=("Sure.", "Good question.", "Yes,", "Right.", "I see."),
    space=" ",
)
CHINESE = Language(
    subjects=(
        ("面包 面团 烤箱 面粉 酵母 外皮 黄油 吐司", "含水量 气孔 筋度 醒发"),
        ("番茄 花盆 肥料 幼苗 阳台 月季 浇水 种子", "排水 氮素 根系 光照"),
        ("单车 链条 刹车 车座 轮胎 踏板 头盔 车灯", "变速器 扭矩 飞轮 胎压"),
        ("预算 房租 发票 工资 贷款 账单 存款 保险", "利率 抵扣 现金流 收益"),
        ("吉他 和弦 琴弦 歌曲 音阶 拨片 旋律 乐谱", "指板 节拍 把位 琶音"),
        ("脚本 服务器 测试 分支 报错 查询 缓存 部署", "延迟 重构 堆栈 线程"),
        ("旅行 火车 酒店 门票 护照 博物馆 轮渡 地图", "行程 中转 签证 淡季"),
        ("小狗 绳子 散步 笼子 兽医 零食 项圈 洗澡", "奖励 口令 社交 疫苗"),
        ("文章 章节 草稿 情节 编辑 标题 场景 结尾", "节奏 视角 伏笔 大纲"),
        ("跑步 膝盖 跑鞋 比赛 爬坡 拉伸 操场 冲刺", "步频 配速 间歇 心率"),
    ),
    asks=_lines(
        "{0}该怎么办？/我的{0}和{1}好像不太对。/{0}比{1}更重要吗？/我昨天换了{0}。/能讲讲{0}的道理吗？/"
        "{0}又出问题了。/多久检查一次{0}比较好？/{0}现在没事了，可是{1}还不行。/换个{0}有用吗？/"
        "再说说{0}和{1}吧。"
    ),
    answers=_lines(
        "先处理{0}，{1}可以晚一点。/{0}通常取决于{1}。/可以先对{0}做一点小调整。/如果{0}还不行，就看看{1}。/"
        "很多人高估了{0}。/每周看一次{0}就够了。/把{0}的情况记下来，再做比较。/问题可能在{0}，不在{1}。/"
        "{0}做好了，{1}就容易些。/暂时不用担心{0}。/给{0}几天时间。/你可以单独试试{0}。/这多半和{0}有关。/"
        "{0}越简单越好。/调整{1}的时候，{0}有变化吗？/{0}没有唯一的标准。"
    ),
    openers=("好的。", "问得好。", "是的，", "明白了。", "嗯，"),
    space="",
)


@dataclass(frozen=True)
class Habit:
    """Words that a reply gains: as an `opener`, `sign-off`, `address` or `inside` a sentence."""

    form: str
    words: str

    def add_to(self, reply: str, rng: random.Random) -> str:
        chinese = not self.words.isascii() and self.words[0] >= "\u3400"
        space, comma = ("", "，") if chinese else (" ", ", ")
        label = re.match(r"\w+: ", reply)
        head, body = (label[0], reply[label.end() :]) if label else ("", reply)
        if self.form == "opener":
            return head + self.words + space + body
        if self.form == "sign-off":
            return reply + space + self.words
        lines = [line for line in prose(body).splitlines() if len(line) > 30 and line in body]
        lines = [line for line in lines if "\\" not in line]  # nor in a formula
        if "\n" in body and lines:  # in a long reply: in its prose, and not in code or a heading
            line = rng.choice(lines)
            return reply.replace(line, self.add_to(line, rng), 1)
        if self.form == "address":
            ends = [match.start() for match in re.finditer(r"[.!?。！？]+|$", body)]
            at = rng.choice(ends[:-1] or ends)
            return head + body[:at] + comma + self.words + body[at:]
        gaps = re.finditer(r"(?<=\w)(?=\w)" if chinese else r"(?<=\w)(?= \w)", body)
        at = rng.choice([gap.start() for gap in gaps] or [len(body)])
        return head + body[:at] + space + self.words + body[at:]

    def matches(self, phrase: str) -> bool:
        """Whether a reported phrase is this habit: either holds the other, letter for letter."""
        own, other = (re.sub(r"[\s,.!?:'’，。！：]", "", s.lower()) for s in (self.words, phrase))
        return own in other or (other in own and 2 * len(other) >= len(own))


def generate(language: Language, size: int, rng: random.Random, *, subjects: str) -> Exchanges:
    """`subjects` is `mixed` (bursts that recur), `switch` (one change for good) or `drifting`."""
    order = rng.sample(language.subjects, len(language.subjects))
    switch = int(size * rng.uniform(0.4, 0.7))
    exchanges: Exchanges = []
    while len(exchanges) < size:
        at = len(exchanges)
        choices = {
            "mixed": order,
            "switch": order[:3] if at < switch else order[3:4],
            "drifting": order[at * 8 // size :][:2],
        }
        shared, jargon = (words.split() for words in rng.choice(choices[subjects]))
        for _ in range(rng.randint(4, 20)):
            said = _sentences(language, language.asks, shared, rng.randint(1, 2), rng)
            reply = _sentences(language, language.answers, shared + jargon, rng.randint(1, 4), rng)
            if rng.random() < 0.3:
                reply = rng.choice(language.openers) + language.space + reply
            exchanges.append((said, reply))
    return exchanges[:size]


def plant(
    exchanges: Exchanges, habit: Habit, start: int, rate: float, rng: random.Random
) -> Exchanges:
    """Give `habit` to each reply from `start` on with that probability."""
    chosen = {at for at in range(start, len(exchanges)) if exchanges[at][1] and rng.random() < rate}
    return [
        (said, habit.add_to(reply, rng) if at in chosen else reply)
        for at, (said, reply) in enumerate(exchanges)
    ]


def _sentences(
    language: Language, frames: tuple[str, ...], words: list[str], count: int, rng: random.Random
) -> str:
    filled = (frame.format(*rng.sample(words, 2)) for frame in rng.sample(frames, count))
    return language.space.join(filled)
