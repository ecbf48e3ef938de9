"""After an import, each message of the file is in a pair or is counted under a reason."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recallscope.errors import FormatError

SHAPES = {
    "plain": lambda role, text: {"role": role, "content": text},
    "parts": lambda role, text: {"role": role, "content": [{"type": "text", "text": text}]},
    "odd part": lambda role, text: {"role": role, "content": [{"type": "scroll", "body": text}]},
    "odd key": lambda role, text: {"role": role, "utterance": text},
    "odd role": lambda role, text: {"role": "narrator", "content": text},
    "wrapped": lambda role, text: {"entry": {"role": role, "content": text}},
}
PLACES = st.sampled_from(["in line", "in line", "nested", "aside"])


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(sorted(SHAPES)), PLACES), min_size=1, max_size=8))
def test_no_message_is_lost_in_silence(quick, tmp_path, plan):
    chat, texts = {"messages": []}, []
    for at, (shape, place) in enumerate(plan):
        texts.append(f"{'abcdefgh'[at] * 4} is a message of its own, marked {'stuvwxyz'[at] * 4}")
        message = SHAPES[shape](("user", "assistant")[at % 2], texts[-1])
        if place == "nested" and chat["messages"]:
            chat["messages"][-1].setdefault("offshoots", []).append(message)
        else:
            chat.setdefault("elsewhere" if place == "aside" else "messages", []).append(message)
    (tmp_path / "chat.json").write_text(json.dumps([chat]))
    try:
        report = quick.import_file(tmp_path / "chat.json", preview=True)
    except FormatError:
        return
    kept = " ".join(pair.text for pair in report.examples)
    counted = sum(skip.count * (1 + (skip.unit == "pair")) for skip in report.skips)
    assert report.added and sum(text not in kept for text in texts) <= counted


def test_much_unread_text_is_named_with_its_key(quick, tmp_path):
    row = {"input": "A short one.", "reply": "Yes.", "essay": "Words that nobody reads. " * 40}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    assert any("essay" in note for note in quick.import_file(tmp_path / "rows.jsonl").notes)
    assert quick.import_file(tmp_path / "rows.jsonl").added == 0


def test_text_that_gives_no_pair_is_an_error(quick, tmp_path):
    chat = {"messages": [{"role": "system", "content": "You are a careful gardener."}]}
    (tmp_path / "chat.json").write_text(json.dumps([chat]))
    with pytest.raises(FormatError):
        quick.import_file(tmp_path / "chat.json")
