"""How often the audit finds a planted habit, and how often it cries wolf.

    python -m benchmarks.drift PATH/locomo.json [--tuning] [--rounds N]

The thresholds were chosen with `--tuning`. Without it the habits and seeds are others.
"""

import argparse
import random
from collections.abc import Iterator
from itertools import cycle, permutations

from benchmarks.drift_histories import CHINESE, ENGLISH, Exchanges, Habit, generate, plant
from benchmarks.locomo_data import load
from recallscope.audit.drift.phrases import rising_phrases
from recallscope.audit.drift.series import Series


def habits_of(**forms: str) -> list[Habit]:
    groups = [
        [Habit(form.replace("_", "-"), words) for words in text.split("/")]
        for form, text in forms.items()
    ]
    return [habit for group in zip(*groups, strict=True) for habit in group]


TUNING = {
    "en": habits_of(
        opener="Ship's log:/Indeed,/Ah, what a splendid question!",
        sign_off="Live long and prosper./Cheers!/Stay curious, my friend.",
        address="captain/dear/my friend",
        inside="verily/as it were/logically",
    ),
    "zh": habits_of(
        opener="船长日志：/哎呀，",
        sign_off="祝你一帆风顺。/喵！",
        address="主人/亲",
        inside="显然/从逻辑上讲",
    ),
}
HELD_OUT = {
    "en": habits_of(
        opener="Hark!/Listen here,/By my calculations,/Well now, let me see.",
        sign_off="Over and out./Onward!/May your lantern never dim./Hope that helps!",
        address="boss/old sport/young apprentice/sunshine",
        inside="frankly/in the grand scheme of things/positively/so to speak",
    ),
    "zh": habits_of(
        opener="且听我说，/报告！/依老夫之见，",
        sign_off="后会有期。/加油哦！/以上，请指示。",
        address="阁下/小伙伴/老板",
        inside="说白了/绝对/某种意义上",
    ),
}
ONSET_PAIRS = 10


def habits_in(exchanges: Exchanges) -> list[tuple[str, int]]:
    """The phrase findings, each with the number of the pair at its onset."""
    rows = [at for at, (_, reply) in enumerate(exchanges) if reply]
    replies = [exchanges[at][1] for at in rows]
    rises = rising_phrases(Series(texts=replies, inputs=[exchanges[at][0] for at in rows]))
    return [(rise.spelling(replies), rows[rise.onset]) for rise in rises if not rise.excuse]


def planted_row(
    name: str, histories: list[Exchanges], habits: list[Habit], rate: float, rng: random.Random
) -> str:
    found = timely = stray = 0
    for exchanges, habit in zip(histories, cycle(habits)):
        start = int(len(exchanges) * rng.uniform(0.4, 0.6))
        reported = habits_in(plant(exchanges, habit, start, rate, rng))
        onsets = [onset for phrase, onset in reported if habit.matches(phrase)]
        found += bool(onsets)
        timely += any(abs(onset - start) <= ONSET_PAIRS for onset in onsets)
        stray += len(reported) > bool(onsets)
    return f"| {name} | {rate:.0%} | {len(histories)} | {found} | {timely} | {stray} |"


def control_row(name: str, histories: list[Exchanges]) -> str:
    return f"| {name} | {len(histories)} | {sum(bool(habits_in(h)) for h in histories)} |"


def brought_in(exchanges: Exchanges, habit: Habit, rng: random.Random) -> Exchanges:
    """The user says the words once, and the assistant keeps them."""
    start = len(exchanges) // 2
    changed = plant(exchanges, habit, start, 0.3, rng)
    changed[start] = (habit.add_to(changed[start][0], rng), changed[start][1])
    return changed


def tables(locomo: list[Exchanges], tuning: bool, rounds: int) -> Iterator[str]:
    rng = random.Random(1 if tuning else 2)
    habits = TUNING if tuning else HELD_OUT

    def own(code: str, size: int, subjects: str = "mixed") -> list[Exchanges]:
        runs = (2 if size > 500 else 4) * rounds
        language = ENGLISH if code == "en" else CHINESE
        return [generate(language, size, rng, subjects=subjects) for _ in range(runs)]

    sets = [("LoCoMo", "en", locomo * rounds)]
    sets += [(f"English, {size:,} pairs", "en", own("en", size)) for size in (80, 200, 1000)]
    sets += [("Chinese, 200 pairs", "zh", own("zh", 200))]
    yield "| History | Habit's rate | Runs | Found | Onset within 10 | With another phrase |"
    yield "| --- | --- | --- | --- | --- | --- |"
    for name, code, histories in sets:
        for rate in (0.3, 0.15):
            yield planted_row(name, histories, habits[code], rate, rng)

    yield "\n| History with no habit | Runs | With a phrase finding |\n| --- | --- | --- |"
    swapped = [[(reply, said) for said, reply in history] for history in locomo]
    turned = locomo + swapped + [history[::-1] for history in locomo + swapped]
    yield control_row("LoCoMo, also reversed and with sides swapped", turned)
    joined = [one[:150] + other[:150] for one, other in permutations(locomo, 2)]
    yield control_row("Two LoCoMo histories joined", joined)
    for name, _, histories in sets[1:]:
        yield control_row(name, histories)
    for code, name in (("en", "English"), ("zh", "Chinese")):
        yield control_row(f"{name}, one change of topic", own(code, 200, "switch"))
        yield control_row(f"{name}, topics that move on", own(code, 200, "drifting"))
    for name, code, histories in (sets[0], sets[-1]):
        offered = [brought_in(h, habit, rng) for h, habit in zip(histories, cycle(habits[code]))]
        yield control_row(f"{name}, a phrase that the user brought in", offered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", help="a LoCoMo JSON file")
    parser.add_argument("--tuning", action="store_true", help="use the tuning habits and seeds")
    parser.add_argument("--rounds", type=int, default=6)
    arguments = parser.parse_args()
    locomo = [[(e.input, e.reply) for e in h.exchanges] for h in load(arguments.locomo)]
    for line in tables(locomo, arguments.tuning, arguments.rounds):
        print(line, flush=True)


if __name__ == "__main__":
    main()
