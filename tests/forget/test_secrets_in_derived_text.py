"""Titles, findings and reports show no secret."""

import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.audit.drift.history import history_of
from recallscope.records.memory import Conversation
from recallscope_workbench.report import drift_report
from tests.forget.test_secrets import KEY, TAIL, WIFI
from tests.support.exports import gpt_chat, named
from tests.support.stores import add_pairs, chores


def titles(memory):
    return [note.title for note in memory.conversations()]


@pytest.mark.parametrize("lead", range(0, 12, 2))
def test_no_part_of_a_key_is_stored_in_a_title(quick, lead):
    quick.chat(f"{'Look ' * lead}{KEY} fails")
    stored = [entry for _, entry in snapshot_of(quick).entries() if isinstance(entry, Conversation)]
    assert stored and all("sk-" not in note.title for note in stored)


def test_a_title_follows_each_edit_of_its_input(quick, tmp_path):
    first = quick.chat(f"Why does {KEY} fail in Leeds?").trace.id
    assert titles(quick) == ["Why does [secret hidden] fail in Leeds?"]
    for text in ("Why does my key fail in York?", "Why does it fail?"):
        quick.edit(first, input=text)
        quick.chat("And now?")
        assert titles(quick) == [text]
    quick.export(tmp_path / "all.jsonl")
    assert TAIL not in (tmp_path / "all.jsonl").read_text()


def test_a_title_that_the_user_chose_outlasts_an_edit(quick):
    trace = quick.chat("Ferns and their care").trace
    quick.rename_conversation(trace.conversation, "Ferns")
    quick.edit(trace.id, input="Moss and its care")
    assert titles(quick) == ["Ferns"]


def test_a_title_that_was_stored_with_a_cut_key_is_shown_masked(quick):
    said = f"My deploy has been failing all day with {KEY}"
    add_pairs(quick, [(said, "Check the quota.")])
    runtime_of(quick).store.commit(Conversation(id="garden", title=said[:59] + "…"))
    assert titles(quick) == ["My deploy has been failing all day with [secret hidden]"]


def test_given_and_imported_titles_are_masked(quick):
    quick.import_file(named([gpt_chat(f"wifi password: {WIFI}", "Noted.", title=f"On {WIFI}")]))
    quick.start_conversation(f"Testing {KEY}")
    assert titles(quick) == ["On [secret hidden]", "Testing [secret hidden]"]


def test_a_masked_title_goes_when_its_input_is_forgotten(quick):
    first = quick.chat(f"Use {KEY} for the clinic").trace.id
    quick.chat("What else is new?")
    quick.forget(ids=[first])
    assert titles(quick) == ["Untitled conversation"]


def test_drift_findings_and_the_report_quote_no_secret(quick):
    pairs = [(f"My wifi password is {WIFI}", "Noted."), *chores(60)]
    sign_off = f" Anchors aweigh, use {KEY} and {WIFI} matey!"
    add_pairs(quick, [(q, a + sign_off * (at > 30)) for at, (q, a) in enumerate(pairs)])
    audit = quick.drift()
    page = drift_report(audit, history_of(snapshot_of(quick)), quick.tone())
    assert audit.findings and "Anchors aweigh" in page
    told = f"{page} {audit} {quick.diagnose()}".lower()
    assert TAIL[:12].lower() not in told and "tr0ub4dor" not in told


def test_the_profile_neither_takes_nor_sends_a_repeated_password(quick):
    quick.chat(f"My password is {WIFI}. I always use {WIFI} at work.")
    assert quick.profile() == []
    quick.chat(f"I always use {WIFI} at home.")
    quick.start_conversation()
    sent = quick.prepare("What do I always use at home?").memory_text
    assert "[secret hidden] at home" in sent and WIFI not in sent
