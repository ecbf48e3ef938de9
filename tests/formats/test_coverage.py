"""After an import, each message of the file is in a pair or is counted under a reason."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recallscope.errors import FormatError
from recallscope.formats.first_pass import read_history
from tests.support.exports import gpt_chat, gpt_message, named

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


ESSAY = "Words that nobody reads. " * 80
SHORT = [{"role": "user", "content": "A short one."}, {"role": "assistant", "content": "Yes."}]
CLAUDE = [{"sender": "human", "text": "A short one."}, {"sender": "assistant", "text": "Yes."}]


def test_some_unread_text_is_named_with_its_key(quick):
    row = {"input": "A long one. " * 300, "reply": "Yes.", "essay": ESSAY}
    assert any('under "essay"' in note for note in quick.import_file(named(row)).notes)
    assert quick.import_file(named(row)).added == 0


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([{"role": "user", "content": [{"kind": "verse", "body": "Hi"}]}], "a part of the kind"),
        ([{"input": "", "reply": ""}], "both empty"),
        ([], "no message"),
        ("input,reply\n", "no message"),
        ({"input": "A short one.", "reply": "Yes.", "essay": ESSAY}, '99% .* under "essay"'),
        (f"input,reply,essay\nA short one.,Yes.,{ESSAY}\n", 'under "essay"'),
        ([*SHORT, {"role": "narrator", "content": ESSAY}], 'its role, "narrator"'),
        ([*SHORT, {"role": "user", "content": [{"type": "verse", "body": ESSAY}]}], '"verse"'),
        ({"messages": SHORT, "older": [{"role": "user", "content": ESSAY}]}, "cannot be read"),
        ({"chat_messages": [*CLAUDE, {"sender": "human", "body": ESSAY}]}, "chat_messages"),
        ([gpt_chat("A short one.", "Yes."), {"turns": [ESSAY]}], 'item 2, .* keys "turns"'),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_with_no_pair_or_mostly_unread_is_refused(quick, data, cause):
    with pytest.raises(FormatError, match=cause):
        quick.import_file(named(data, "chat.txt"))
    assert quick.pairs() == quick.conversations() == []


@pytest.mark.parametrize(
    "data",
    [
        [{"role": "system", "content": ESSAY}, *SHORT],
        [SHORT[0], {"role": "tool", "content": ESSAY}, SHORT[1]],
        [SHORT[0], {**SHORT[1], "reasoning_content": ESSAY}],
        [SHORT[0], {"role": "assistant", "content": f"<think>{ESSAY}</think>Yes."}],
        [SHORT[0], {"role": "assistant", "content": [{"type": "thinking", "text": ESSAY}, "Yes."]}],
        {"messages": SHORT, "tools": [{"description": ESSAY}], "metadata": {"note": ESSAY}},
        {"conversations": SHORT, "rejected": ESSAY},
        {"input": ESSAY, "reply": "Yes.", "text": f"[INST] Task: {ESSAY} [/INST] Yes. </s>"},
        {"chat_messages": CLAUDE, "summary": ESSAY},
        {
            "chat_messages": [
                {**CLAUDE[0], "uuid": "q"},
                {"sender": "assistant", "text": ESSAY, "uuid": "a", "parent_message_uuid": "q"},
                {**CLAUDE[1], "uuid": "b", "parent_message_uuid": "q"},
            ]
        },
        gpt_chat("A short one.", gpt_message("tool", ESSAY), gpt_message("assistant", "Yes.")),
    ],
)
def test_what_is_left_out_on_purpose_is_not_unread(data):
    history = read_history(named(data))
    assert [draft.pair.reply for draft in history.pairs] == ["Yes."]
    assert not any("cannot be read" in note for note in history.notes)


def test_text_that_gives_no_pair_is_an_error(quick, tmp_path):
    chat = {"messages": [{"role": "system", "content": "You are a careful gardener."}]}
    (tmp_path / "chat.json").write_text(json.dumps([chat]))
    with pytest.raises(FormatError):
        quick.import_file(tmp_path / "chat.json")
