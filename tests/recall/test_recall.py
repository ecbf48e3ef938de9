"""`Memory.recall` and the `recall` command."""

from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import InputError
from recallscope.records.memory import State
from recallscope.settings import PRESETS
from recallscope.store.entries import Move, Put
from tests.support.stores import START, add_pairs

OTHERS = [("The vet is on Mill Lane.", "Noted."), ("The boat is red.", "Noted."), ("Hello", "Hi")]


def inputs(memory, text, n=1, **changes):
    return [pair.input for pair in memory.recall(text, n=n, temperature=0, **changes).pairs]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("What is my cat called?", "My cat is called"),
        ("where is my ship docked", "The boat is moored"),
        ("besancon", "My sister"),
        ("钥匙", "蓝色钥匙"),
        ("茶", "我每天"),
        ("What did I cook last Tuesday?", "I cooked mushroom"),
        ("What did I cook in March?", "I cooked lentil"),
        ("What did I cook on 3/16/26?", "I cooked lentil"),
        ("what were we chatting about yesterday", "I cooked mushroom"),
    ],
)
def test_the_pair_that_answers_comes_first(history, text, start):
    assert inputs(history, text)[0].startswith(start)


def test_the_most_relevant_summary_comes_even_with_no_pairs(history):
    found = history.recall("the rusty anchor", n=0)
    assert (found.pairs, found.summary.conversation) == ([], "boat")


@pytest.mark.parametrize("preset", PRESETS)
def test_parts_add_up_and_pairs_stand_best_first(history, preset):
    found = history.recall("the cat in March", n=5, seed=3, preset=preset)
    scores = {candidate.id: candidate.score for candidate in found.search.candidates}
    assert [pair.id for pair in found.pairs] == sorted(found.search.drawn, key=scores.get)[::-1]
    assert sum(candidate.probability for candidate in found.search.candidates) == pytest.approx(1)
    for candidate in found.search.candidates:
        assert sum(candidate.parts.values()) == pytest.approx(candidate.score, abs=1e-5)


def test_a_seed_repeats_a_draw_and_recalling_writes_nothing(history):
    position = snapshot_of(history).position
    draws = [history.recall("cat", temperature=5, seed=seed).search.drawn for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]
    assert (snapshot_of(history).position, history.retrievals()) == (position, {})


def test_every_method_copes_with_no_pair_one_and_two(memory):
    variants = [{"preset": name} for name in PRESETS]
    variants += [{"route": "megasummaries", "whole_store": True}]
    variants += [{"scorer": "classic", "norms": "stored"}]
    for size in range(3):
        for changes in variants:
            found = memory.recall("the boat yesterday?", **changes)
            assert (len(found.pairs), found.summary) == (size, None)
        add_pairs(memory, [OTHERS[size]])


def test_a_pruned_pair_is_neither_recalled_nor_lends_its_words(memory):
    vet, *_ = add_pairs(memory, OTHERS)
    runtime_of(memory).store.commit(Move((vet.id,), State.PRUNED))
    candidates = memory.recall("Mill Lane", meaning_weight=0, rerank=False).search.candidates
    assert [candidate.score for candidate in candidates] == [0, 0]


def test_a_pair_without_a_vector_is_found_by_its_words(memory):
    first, *_ = add_pairs(memory, OTHERS)
    bare = replace(first, id="bare", input="The valve is brass.")
    runtime_of(memory).store.commit(Put(bare))
    assert inputs(memory, "brass valve") == ["The valve is brass."]


def test_a_date_is_the_speakers_and_not_the_utc_day(memory):
    for day in (9, 10, 11):
        time = datetime.fromisoformat(f"2024-03-{day:02}T00:30+08:00")
        add_pairs(memory, [(f"I repotted fern {day}", "")], conversation=str(day), start=time)
    assert inputs(memory, "what happened on 2024-03-09")[0].endswith("9")


def test_near_duplicates_do_not_fill_the_slots(memory):
    asked = [(f"What is my cat called{'?' * count}", "Your cat is Pebble.") for count in range(30)]
    add_pairs(memory, [*asked, *OTHERS])
    found = memory.recall("What is my cat called?", n=4, temperature=0)
    assert sum("Pebble" in pair.reply for pair in found.pairs) <= 2
    assert len(found.pairs) == 4
    copy = next(one for one in found.search.candidates if one.fate == "near_duplicate")
    assert copy.duplicate_of in found.search.drawn
    with_copies = inputs(memory, "my cat", 4, skip_duplicates=False)
    assert ["cat" in said for said in with_copies] == [True] * 4


def test_a_word_is_found_among_400_copies_and_they_do_not_hide_the_rest(memory):
    (pair,) = add_pairs(memory, [("蓝色钥匙放在第二个抽屉里。", "")])
    (put,) = runtime_of(memory).embed([pair])
    copies = [replace(put, item=replace(pair, id=f"copy {count}")) for count in range(399)]
    runtime_of(memory).store.commit(*copies)
    add_pairs(memory, OTHERS, conversation="other")
    found = inputs(memory, "钥匙在哪里？", 4)
    assert found[0] == pair.input
    assert len(set(found)) == 4


def test_a_rare_word_is_found_in_a_long_pair_about_something_else(memory):
    aside = "Knead the dough and let it rise overnight. " * 15 + "By the way: quince-58."
    fruit = [(f"Is the {name} ripe?", "Nearly.") for name in ("pear", "plum", "apple", "medlar")]
    add_pairs(memory, [*fruit, *OTHERS, ("How do I bake bread?", aside)])
    assert inputs(memory, "What did you say about quince?") == ["How do I bake bread?"]


def test_a_correction_is_not_skipped_as_a_near_duplicate(memory):
    line = "The code for the bicycle locker behind the north station car park is {}."
    add_pairs(memory, [(line.format(4172), "Noted."), *OTHERS])
    later = START + timedelta(days=9)
    add_pairs(memory, [(line.format(9981), "Noted.")], conversation="later", start=later)
    assert line.format(9981) in inputs(memory, "Is the locker code still 4172?", 3)


def test_similar_pairs_fill_the_slots_when_there_is_nothing_else(memory):
    line = "The reading on the water meter under the kitchen sink is {}."
    add_pairs(memory, [(line.format(count), "Noted.") for count in range(8)])
    assert len(inputs(memory, "water meter", 5)) == 5


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("  ", {}, "some text"),
        (None, {}, "some text"),
        pytest.param("x" * 2_000_001, {}, "longer than", id="oversized"),
        ("cat", {"n": -1}, "from 0 to 50"),
        ("cat", {"temperature": float("nan")}, "from 0 to 100"),
        ("cat", {"seed": -1}, "seed must be"),
        ("cat", {"rout": "pairs"}, "did you mean 'route'"),
    ],
)
def test_bad_input_is_refused_by_its_cause(history, text, options, cause):
    with pytest.raises(InputError, match=cause):
        history.recall(text, **options)


@pytest.mark.parametrize(
    "text", ["?", "\ud800", "\x00", '" OR 1=1 (', "😀", pytest.param("cat " * 5000, id="long")]
)
def test_odd_text_is_searched_like_any_other(history, text):
    assert len(history.recall(text).pairs) == 4


def test_the_command_prints_dated_pairs_with_their_scores(history, cli):
    words = ("recall", "my cat's name", "-n", 2, "--temperature", 0, "--store", history.path)
    value = cli(*words, "--json").json
    assert [pair["conversation"] for pair in value["pairs"]] == ["pets", "pets"]
    assert value["pairs"][0]["time"] == "2026-03-02T09:00:00+01:00"
    assert value["summary"]["conversation"] == "pets"
    text = cli(*words).out
    assert value["searched"] == 15 and value["pairs"][0]["input"] in text
    assert f"1: 2 March 2026, 09:00, pair {value['pairs'][0]['id']}" in text
    assert f"Score: {value['pairs'][0]['score']:.2f}" in text
    assert f"summary {value['summary']['id']} (extractive)" in text


@pytest.mark.parametrize("words", [("-n", 99), ("--set", "seed=1"), ("--set", "route=sideways")])
def test_the_command_refuses_a_bad_setting_in_one_line(history, cli, words):
    outcome = cli("recall", "cat", "--store", history.path, *words)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
