"""Search terms, and the index that holds them."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope.recall.keywords import Keywords, bm25
from recallscope.recall.postings import Postings
from recallscope.records.memory import Pair, State
from recallscope.store.level import Level
from recallscope.store.level_arrays import LevelArrays
from recallscope.text.words import words

PIECES = ["key", "Keys", "café", "钥匙", "the", "o'brien's", "4172", " ", "\n", "\u3000", "-", "😀"]


def arrays_of(texts):
    arrays = LevelArrays(2)
    for row, text in enumerate(texts):
        pair = Pair(id=str(row), conversation="one", input=text, reply="")
        arrays.add(row + 1, pair, np.zeros((0, 2), np.float32))
    return arrays


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Café", "cafe"),
        ("cafe\u0301", "CAFÉ"),
        ("Straße", "strasse"),
        ("Łódź", "lodz"),
        ("ＡＢＣ１２", "abc12"),
        ("repotting", "repotted"),
        ("bought", "buying"),
        ("children", "child"),
        ("Ann’s", "ann"),
        ("ёлка", "елка"),
    ],
)
def test_spellings_of_one_word_give_one_term(written, asked):
    assert words(written) == words(asked) != []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("蓝色钥匙放在第二个抽屉里。", "钥匙"),
        ("我的猫很胖", "猫"),
        ("用Python写", "python"),
        ("毎朝コーヒーを飲む", "コーヒー"),
        ("열쇠는 서랍에 있다", "열쇠"),
        ("मेरी किताब कहाँ है", "किताब"),
    ],
)
def test_a_word_is_found_inside_text_of_any_script(text, word):
    assert words(word)
    assert set(words(word)) <= set(words(text))


def test_small_words_and_contractions_are_no_terms():
    assert words("I don't know what it's for") == ["know"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=12))
def test_an_index_grown_row_by_row_holds_exactly_the_words_of_each_text(texts):
    arrays = arrays_of(texts)
    for position in range(len(texts) + 1):
        index = Postings.of(Level(arrays, position))
    counted = [Counter(words(text)) for text in texts]
    assert index.lengths(len(texts)).tolist() == [terms.total() for terms in counted]
    for term in {term for terms in counted for term in terms}:
        rows, counts = index.find(term, len(texts))
        expected = {row: terms[term] for row, terms in enumerate(counted) if term in terms}
        assert dict(zip(rows.tolist(), counts.tolist(), strict=True)) == expected


def test_a_past_position_scores_as_it_did_whatever_threads_indexed_since():
    texts = [f"key {'door ' * (row % 4)} word{row % 7}" for row in range(200)]
    terms = ["key", "door", "word3"]
    then = [bm25(Level(arrays_of(texts[:size]), size), terms) for size in range(0, 200, 10)]
    arrays = arrays_of(texts)
    arrays.move(201, "3", State.PRUNED)
    with ThreadPoolExecutor(4) as threads:
        now = list(threads.map(lambda at: bm25(Level(arrays, at), terms), range(190, -1, -10)))
    assert all(map(np.array_equal, then, reversed(now)))


def test_a_rare_word_outweighs_a_common_one():
    level = Level(arrays_of(["garden fern", "garden gate", "garden shed", "brass valve"]), 4)
    assert bm25(level, words("garden valve")).argmax() == 3


@pytest.mark.parametrize("size", [7, 300])
def test_neighbours_lend_their_words_alike_in_small_and_large_levels(size):
    texts = ["fern" if row in (2, 3) else "gate" for row in range(size)]
    keywords = Keywords(Level(arrays_of(texts), size), ["fern"])
    counts = np.array([0.3, 0.4 + 0.3, 1 + 0.4, 1 + 0.45, 0.45 + 0.4, 0.4, 0])
    full = keywords.own()[2] * 1.6
    assert keywords.with_neighbours(0.5)[:7] == pytest.approx(full * counts / (counts + 0.6))
