from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope.models.reasoning import ReasoningFilter


@pytest.mark.parametrize(
    ("raw", "kept"),
    [
        ("<think>maybe 9</think>Seven.", "Seven."),
        ("maybe 9</think>Seven.", "Seven."),
        ("\n<think>\nmaybe 9\n</think>\n\nSeven.", "Seven."),
        ("<think>a</think><think>b</think> Seven.", "Seven."),
        ("<think>maybe 9, or", ""),
        ("<thin air>", "<thin air>"),
        ("Close it with `</think>`.", "Close it with `</think>`."),
        ("It writes <think>a</think> first.", "It writes <think>a</think> first."),
        ("<think>hm</think>Use `</think>` to end.", "Use `</think>` to end."),
    ],
)
def test_reasoning_goes_and_the_answer_stays(raw, kept):
    assert ReasoningFilter("How many?").strip(raw) == kept


@pytest.mark.parametrize(
    "reply",
    ["<think> opens reasoning, and </think> closes it.", "The </think> tag ends reasoning."],
)
def test_an_answer_about_the_tags_keeps_them(reply):
    reasoning = ReasoningFilter("What does <think> mean?")
    assert reasoning.strip(reply) == reply
    assert "".join(map(reasoning.feed, reply)) + reasoning.flush() == reply


@given(st.sets(st.integers(1, 29)))
def test_a_stream_hides_reasoning_wherever_its_chunks_break(cuts):
    raw = "<think>maybe 9</think>\n\nSeven."
    edges = [0, *sorted(cuts), len(raw)]
    reasoning = ReasoningFilter()
    shown = [reasoning.feed(raw[a:b]) for a, b in pairwise(edges)]
    assert "".join(shown) + reasoning.flush() == "Seven."
