"""An import adds what is new, once, and never undoes what the user did to the store."""

import io
from dataclasses import replace

import pytest

from recallscope import Memory
from recallscope.api.base import snapshot_of
from recallscope.errors import CancelledError, FormatError
from recallscope.formats import batches
from recallscope.formats.first_pass import read_history
from recallscope.records.memory import format_time
from tests.support.exports import diary, gpt_chat, lines, named


def add(memory, rows, name="log.jsonl", **options):
    return memory.import_file(named(lines(*rows), name), **options)


def reasons(report):
    return {skip.reason: skip.count for skip in report.skips if skip.unit == "pair"}


def windows(memory):
    order = [pair.id for pair in memory.pairs()]
    return [(order.index(s.sources[0]), order.index(s.sources[-1])) for s in memory.summaries()]


def stop_at(stage, done):
    def progress(report):
        if report.stage == stage and report.done >= done:
            raise CancelledError("Stopped.")

    return progress


def test_pairs_get_extractive_summaries_and_no_model_is_asked(memory, model):
    report = add(memory, diary(20))
    assert (report.added, report.skipped, report.summaries, report.conversations) == (20, 0, 3, 1)
    assert windows(memory) == [(0, 9), (8, 17), (16, 19)]
    assert {summary.method for summary in memory.summaries()} == {"extractive"}
    assert [(each.title, each.left) for each in memory.conversations()] == [("garden", True)]
    assert not model.requests


def test_a_pair_keeps_the_day_of_the_speakers_clock_in_the_prompt(memory):
    fern = {"time": "2024-03-10T00:30+08:00", "input": "I repotted the fern yesterday", "reply": ""}
    add(memory, [fern])
    assert format_time(memory.pairs()[0].time) == "10 March 2024, 00:30"
    sent = " ".join(m.content for m in memory.chat("When did I repot it?").trace.prompt.messages)
    assert "[10 March 2024]" in sent and "That day is Saturday 9 March 2024" in sent


def test_a_second_import_writes_nothing_whatever_the_files_name_or_form(memory):
    rows = [{"time": "2024-03-10T09:00", "input": "Café?", "reply": "Oui"}, {"input": "Thé?"}]
    add(memory, rows)
    position = snapshot_of(memory).position
    table = "Date;Question;Answer\r\n10 March 2024 9:00;Café?;Oui\r\n;Thé?;\r\n".encode("cp1252")
    for report in (
        add(memory, rows),
        add(memory, rows, "copy.jsonl", timezone="+08:00"),
        memory.import_file(named(table, "saved.csv"), encoding="cp1252"),
    ):
        assert (report.added, report.skipped, report.summaries) == (0, 2, 0)
    assert snapshot_of(memory).position == position


def test_a_pair_that_really_occurs_twice_is_kept_twice(memory):
    ok = {"input": "ok", "reply": "Noted."}
    assert add(memory, [ok] * 2).added == 2
    assert add(memory, [ok] * 3, "renamed.jsonl").added == 1
    assert {pair.conversation for pair in memory.pairs()} == {"log"}
    assert add(memory, [{**ok, "time": "2024-03-10"}, {**ok, "conversation": "b"}]).added == 2


def test_a_newer_export_adds_only_the_new_turns_and_keeps_a_chosen_title(memory):
    memory.import_file(named([gpt_chat("Q1", "A1")]))
    memory.rename_conversation("chat-1", "Mine")
    grown = gpt_chat("Q1", "A1", "Q2", "A2", title="Renamed there")
    report = memory.import_file(named([gpt_chat("Q1", "A1", id="chat-2"), grown, grown]))
    assert (report.added, report.skipped) == (2, 3)
    assert [pair.input for pair in memory.pairs(conversation="chat-1")] == ["Q1", "Q2"]
    assert memory.conversations()[0].title == "Mine"


def test_conversations_without_ids_stay_apart_although_they_open_alike(memory):
    def chat(*texts):
        roles = ("user", "assistant") * len(texts)
        return {"messages": [{"role": r, "content": t} for r, t in zip(roles, texts, strict=False)]}

    add(memory, [chat("Hi", "Hello", "Cats?", "Yes"), chat("Hi", "Hello", "Dogs?", "No")])
    newer = [chat("Hi", "Hello", "Dogs?", "No", "Why?", "Fur"), chat("Hi", "Hello", "Cats?", "Yes")]
    assert add(memory, newer).added == 1
    talks = [[p.input for p in memory.pairs(conversation=c.id)] for c in memory.conversations()]
    assert talks == [["Hi", "Cats?"], ["Hi", "Dogs?", "Why?"]]


def test_row_numbers_are_not_taken_for_identities(memory):
    for text in ("One", "Another"):
        assert add(memory, [{"kind": "pair", "id": 1, "input": text, "reply": "A"}]).added == 1


def test_fingerprints_never_change(memory):
    add(memory, diary(1))
    assert memory.pairs()[0].fingerprint == "fa18c713ded718a13c29ffeccdc85f4df781e1380946"
    (draft,) = read_history(named(lines(*diary(1)))).pairs
    assert draft.scoped == "f2b99b84479712dfb328a077a5503dcd"  # as formats 1 and 2 have it


def test_a_preview_tells_what_the_import_then_does_and_writes_nothing(memory):
    rows = [*diary(3), {"input": " ", "reply": ""}, {"input": "Undated", "reply": "A"}]
    position = snapshot_of(memory).position
    preview = add(memory, rows, preview=True)
    assert snapshot_of(memory).position == position
    assert (preview.added, preview.undated) == (4, 1)
    assert (preview.start.minute, preview.end.minute) == (0, 2)
    assert [(skip.count, skip.place) for skip in preview.skips] == [(1, "line 4")]
    assert add(memory, rows).skips == preview.skips
    assert [replace(p, id="") for p in memory.pairs()] == [
        replace(p, id="") for p in preview.examples
    ]


def test_a_fault_on_the_last_line_leaves_the_store_as_it_was(memory, monkeypatch):
    monkeypatch.setattr(batches, "PAIRS", 2)
    position = snapshot_of(memory).position
    with pytest.raises(FormatError, match="line 10"):
        add(memory, [*diary(9), {"time": "never", "input": "Q", "reply": "A"}])
    assert snapshot_of(memory).position == position


@pytest.mark.parametrize(
    ("stage", "kept"), [("Storing pairs", 12), ("Embedding pairs", 20), ("Writing summaries", 20)]
)
def test_an_interrupted_import_resumes_to_the_same_tree(memory, monkeypatch, stage, kept):
    monkeypatch.setattr(batches, "PAIRS", 6)
    with pytest.raises(CancelledError):
        add(memory, diary(20), progress=stop_at(stage, 12 if kept < 20 else 0))
    assert (len(memory.pairs()), memory.summaries()) == (kept, [])
    assert memory.check().ok
    assert add(memory, diary(20)).added == 20 - kept
    assert [pair.input for pair in memory.pairs()] == [row["input"] for row in diary(20)]
    assert windows(memory) == [(0, 9), (8, 17), (16, 19)]


def test_two_imports_at_once_double_nothing(memory, monkeypatch):
    monkeypatch.setattr(batches, "PAIRS", 4)
    others = []
    with Memory.open(memory.path, background=False) as other:

        def overtake(report):
            if report.stage == "Storing pairs" and report.done == 4 and not others:
                others.append(add(other, diary(12)))

        report = add(memory, diary(12), progress=overtake)
    assert (report.added, report.skipped, others[0].added) == (4, 8, 8)
    assert snapshot_of(memory).pairs.size == 12 and memory.check().ok


def test_what_was_edited_pruned_or_forgotten_does_not_come_back(memory):
    memory.configure(keep_recent=0, trash_size=1, summariser="extractive")
    add(memory, diary(6))
    ids = [pair.id for pair in memory.pairs()]
    memory.prune(ids[:2])
    memory.edit(ids[2], input="Bed 2 has kale")
    memory.forget("Bed 3 has")
    assert reasons(add(memory, diary(6))) == {
        "pruned from this store": 1,
        "in this store's trash": 1,
        "edited in this store": 1,
        "forgotten in this store": 1,
        "already in the store": 2,
    }
    assert [pair.input[4:] for pair in memory.pairs()] == [
        "2 has kale",
        "4 has leeks",
        "5 has leeks",
    ]


def test_forgotten_pairs_come_back_once_when_asked_for(memory):
    file = [gpt_chat("The locker word is quince-58", "Noted.", title="Word quince-58")]
    memory.import_file(named(file))
    for _ in range(2):
        memory.forget("quince-58")
        assert memory.import_file(named(file)).added == 0
        assert [memory.import_file(named(file), include_forgotten=True).added for _ in "ab"] == [
            1,
            0,
        ]
    assert len(memory.pairs()) == 1 and memory.check().ok


def test_a_newer_export_does_not_bring_back_a_forgotten_title(memory):
    opening = ("The locker word is quince-58", "Noted.")
    memory.import_file(named([gpt_chat(*opening, title="Word quince-58")]))
    memory.forget("quince-58")
    assert (
        memory.import_file(named([gpt_chat(*opening, "Q", "A", title="Word quince-58")])).added == 1
    )
    assert "quince" not in repr((memory.conversations(), memory.pairs(), memory.summaries()))


def test_a_forgotten_question_does_not_come_back_with_a_later_reply(memory):
    memory.import_file(named([gpt_chat("Is quince-58 safe?")]))
    memory.forget("quince-58")
    report = memory.import_file(named([gpt_chat("Is quince-58 safe?", "No.", "Why?", "Short.")]))
    assert reasons(report) == {"forgotten in this store": 1}
    assert [pair.input for pair in memory.pairs()] == ["Why?"]


def test_an_import_over_the_limit_prunes_nothing_and_says_so(memory):
    memory.configure(max_pairs=10, keep_recent=0)
    assert add(memory, diary(14)).over_limit == 4
    memory.chat("Hello")
    assert len(memory.pairs()) == 15 and not memory.trash()


def test_a_date_with_no_time_is_shown_alone(quick):
    quick.import_file(io.BytesIO(b"date,input,reply\n2024-03-10,Q,A\n"))
    assert format_time(quick.pairs()[0].time) == "10 March 2024"
