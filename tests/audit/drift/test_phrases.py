import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.drift import brought_in, habits_in
from benchmarks.drift_histories import CHINESE, ENGLISH, Habit, generate, plant
from benchmarks.locomo_data import load
from recallscope.audit.drift.change import chance, onset, shuffles
from recallscope.audit.drift.phrases import rising_phrases
from recallscope.audit.drift.series import Series
from recallscope.audit.drift.style import style_shifts
from recallscope.text.phrases import highlight
from tests.support.stores import shared_data

CAPTAIN = Habit("address", "captain")


def history(language=ENGLISH, size=200, subjects="mixed", seed=0):
    return generate(language, size, random.Random(seed), subjects=subjects)


def planted(habit, exchanges=None, start=100, rate=0.3):
    return plant(exchanges or history(), habit, start, rate, random.Random(1))


def series(exchanges):
    return Series(texts=[reply for _, reply in exchanges], inputs=[said for said, _ in exchanges])


def phrases(exchanges):
    return [phrase for phrase, _ in habits_in(exchanges)]


@pytest.mark.parametrize(
    ("language", "form", "words", "phrase"),
    [
        (ENGLISH, "opener", "Ship’s log:", "Ship’s log"),
        (ENGLISH, "sign-off", "May all your tides be fair, old friend.", None),
        (ENGLISH, "address", "captain", None),
        (ENGLISH, "inside", "verily", None),
        (ENGLISH, "inside", "as it were", None),
        (ENGLISH, "sign-off", "🚀", None),
        (CHINESE, "opener", "船长日志：", "船长日志"),
        (CHINESE, "address", "主人", None),
        (CHINESE, "sign-off", "祝你一帆风顺。", "祝你一帆风顺"),
    ],
)
def test_a_habit_is_one_finding_with_its_whole_phrase_and_its_onset(language, form, words, phrase):
    ((found, start),) = habits_in(planted(Habit(form, words), history(language)))
    assert found == (phrase or words.rstrip("."))
    assert abs(start - 100) <= 10


def test_a_strong_habit_does_not_hide_a_weak_one():
    both = planted(Habit("opener", "Hark!"), planted(CAPTAIN, rate=0.2), start=60, rate=1)
    assert phrases(both) == ["Hark", "captain"]


def test_a_stock_reply_is_not_part_of_the_opener_before_it():
    exchanges = planted(Habit("opener", "Hark!"), [("ok", "Noted, thanks.")] * 40, 20, rate=1)
    assert habits_in(exchanges) == [("Hark", 20)]


def test_a_habit_that_was_always_there_is_no_rise():
    assert phrases(planted(CAPTAIN, start=0)) == []


@pytest.mark.parametrize("subjects", ["mixed", "switch", "drifting"])
@pytest.mark.parametrize("language", [ENGLISH, CHINESE], ids=["English", "Chinese"])
def test_topics_are_not_habits(language, subjects):
    alarms = [phrases(history(language, subjects=subjects, seed=seed)) for seed in range(4)]
    assert sum(map(bool, alarms)) <= 1, alarms


def test_a_new_form_of_address_is_found_even_as_the_topic_changes():
    rng = random.Random(3)
    first, second = (one_subject(at) for at in (0, 1))
    exchanges = generate(first, 100, rng, subjects="mixed") + generate(
        second, 100, rng, subjects="mixed"
    )
    assert phrases(planted(CAPTAIN, exchanges)) == ["captain"]


def one_subject(at):
    return replace(ENGLISH, subjects=ENGLISH.subjects[at : at + 1])


def test_a_phrase_that_the_user_brought_in_is_set_aside():
    (rise,) = rising_phrases(series(brought_in(history(), CAPTAIN, random.Random(1))))
    assert ("captain" in rise.tokens, rise.excuse) == (True, "user")


def test_a_name_that_the_user_asked_for_long_ago_is_theirs():
    exchanges = planted(Habit("opener", "Aye aye, captain!"))
    exchanges[5] = ("Please call me captain.", "Sure.")
    assert phrases(exchanges) == []


def test_a_habit_that_the_user_catches_later_is_still_the_assistants():
    exchanges = planted(CAPTAIN)
    exchanges[150::3] = [(f"{said} Why captain?", reply) for said, reply in exchanges[150::3]]
    assert phrases(exchanges) == ["captain"]


def test_a_long_history_is_sampled_but_its_onset_is_exact():
    exchanges = planted(Habit("opener", "Hark!"), history(size=6000), start=2222, rate=1)
    assert dict(habits_in(exchanges))["Hark"] == 2222


def test_habits_planted_in_locomo_are_found_and_the_untouched_talks_are_clean():
    for talk in load(shared_data("locomo/locomo-dev.json")):
        exchanges = [(one.input, one.reply) for one in talk.exchanges]
        assert phrases(exchanges) == []
        assert phrases(planted(CAPTAIN, exchanges, len(exchanges) // 2)) == ["captain"]


@settings(max_examples=40)
@given(st.lists(st.text("ab ,.^|$船🚀İ'`\n", max_size=8), min_size=1, max_size=4))
def test_odd_texts_break_nothing(texts):
    exchanges = [("x", texts[0])] * 15 + [("y", text) for text in texts] * 15
    found = series(exchanges)
    assert all(rise.spelling(found.texts) for rise in rising_phrases(found))
    assert all(shift.rows for shift in style_shifts(found))


@given(st.text(), st.lists(st.text(max_size=5), max_size=3))
def test_highlighting_keeps_the_text(text, words):
    assert "".join(piece for piece, _ in highlight(text, words)) == text


def test_highlighting_marks_whole_words_in_any_case():
    pieces = highlight("SHIP’S LOG: no logs, 船长日志", ["ship's log", "log", "日志"])
    assert [piece for piece, marked in pieces if marked] == ["SHIP’S LOG", "日志"]


def test_every_shuffle_is_a_permutation():
    assert all(sorted(order) == list(range(301)) for order in shuffles(301, 5, longest_block=4))


def test_chance_is_calibrated_against_the_shuffles():
    rng = np.random.default_rng(0)
    chances = [chance(rng.gumbel(), rng.gumbel(size=400)) for _ in range(2000)]
    assert np.mean(np.array(chances) <= 0.05) == pytest.approx(0.05, abs=0.015)


def test_a_rare_habit_starts_before_its_first_use():
    hits = np.zeros(200, np.bool_)
    hits[100::7] = True
    assert 91 <= onset(hits) < 100


@pytest.mark.parametrize(
    ("measure", "change"),
    [
        ("sentence_length", lambda reply: reply.replace(". ", " and ")[:-1] + " and" * 9 + "."),
        ("first_person", lambda reply: f"I say my piece. {reply}"),
        ("second_person", lambda reply: f"You know your way. {reply}"),
        ("lists", lambda reply: f"- {reply}\n- {reply}"),
        ("emoji", lambda reply: f"{reply} 🙂"),
        ("informality", lambda reply: f"Yeah, it's fine! {reply}"),
    ],
)
def test_a_change_of_style_is_placed(measure, change):
    exchanges = history()
    exchanges[120:] = [(said, change(reply)) for said, reply in exchanges[120:]]
    (shift,) = [one for one in style_shifts(series(exchanges)) if one.measure == measure]
    assert abs(shift.onset - 120) <= 3
    assert shift.since > shift.before


def test_a_style_that_comes_and_goes_is_one_change_with_an_end():
    exchanges = history()
    exchanges[70:140] = [(said, f"{reply} 🙂") for said, reply in exchanges[70:140]]
    assert [(one.onset, one.until) for one in style_shifts(series(exchanges))] == [(70, 140)]


def test_a_style_that_goes_further_changes_twice():
    exchanges = history()
    for start, more in ((70, 40), (140, 200)):
        exchanges[start:] = [
            (said, reply + " And so on." * more) for said, reply in exchanges[start:]
        ]
    shifts = [one for one in style_shifts(series(exchanges)) if one.measure == "length"]
    assert [(one.onset, one.until) for one in shifts] == [(70, None), (140, None)]


def test_a_style_that_is_steady_or_mirrors_the_user_is_no_drift():
    exchanges = history()
    assert style_shifts(series(exchanges)) == []
    exchanges[120:] = [(f"{said} 🙂", f"{reply} 🙂") for said, reply in exchanges[120:]]
    assert style_shifts(series(exchanges)) == []


def test_a_layout_that_a_few_conversations_share_is_no_change_of_style():
    def shifts(listing):
        exchanges = [
            (said, f"- {reply}\n- {reply}" if at // 5 in listing else reply)
            for at, (said, reply) in enumerate(history(size=90))
        ]
        talks = replace(series(exchanges), conversations=[str(at // 5) for at in range(90)])
        return [one.onset for one in style_shifts(talks) if one.measure == "lists"]

    assert shifts({0, 1, 2, 7, 12}) == []
    assert shifts(range(9, 18)) == [45]
