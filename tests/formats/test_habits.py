"""What the exports of Copilot, Gemini, Grok and others do that a plain reading gets wrong."""

import json
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest

from recallscope.errors import FormatError

WHEN = datetime(2026, 4, 5, 8, 30, tzinfo=UTC)
Q, A, Q2, A2 = "How deep do tulips go?", "Three times their height.", "And crocuses?", "Less deep."
BOTH = [(Q, A), (Q2, A2)]


@pytest.fixture
def load(quick, tmp_path):
    def load(content, name="history.json"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return quick.import_file(tmp_path / name)

    return load


def said(memory):
    return [(pair.input, pair.reply) for pair in memory.pairs()]


def skipped(report, word):
    return sum(skip.count for skip in report.skips if word in skip.reason)


def test_a_lone_exchange_that_is_listed_reply_first_is_one_pair(quick, load):
    rows = [f"Bulbs,2026-04-05T08:30:00,{who},{text}" for who, text in (("AI", A), ("Human", Q))]
    assert load("\n".join(["Conversation,Time,Author,Message", *rows]), "copilot.csv").notes
    assert said(quick) == [(Q, A)]


def test_a_greeting_stays_first_in_a_file_that_runs_forward(quick, load):
    rows = ["a,2026-04-05,AI,Hello.", f"a,2026-04-05,Human,{Q}"]
    rows += [f"b,2026-04-06,Human,{Q2}", f"b,2026-04-07,AI,{A2}"]
    load("\n".join(["Conversation,Time,Author,Message", *rows]), "chats.csv")
    assert said(quick) == [("", "Hello."), (Q, ""), (Q2, A2)]


@pytest.mark.parametrize("zipped", [False, True])
def test_ai_studios_files_need_no_suffix(quick, tmp_path, zipped):
    chunks = [{"role": "user", "text": Q}, {"role": "model", "text": A}]
    chat = json.dumps({"runSettings": {}, "chunkedPrompt": {"chunks": chunks}}, indent=2).encode()
    files = {"Tulips v2.1 notes": chat, "content": b"\xff\xfe\x00 an upload"}
    (folder := tmp_path / "studio").mkdir()
    with ZipFile(tmp_path / "studio.zip", "w") as archive:
        for name, content in files.items():
            (folder / name).write_bytes(content)
            archive.writestr(name, content)
    quick.import_file(tmp_path / "studio.zip" if zipped else folder)
    assert said(quick) == [(Q, A)]


@pytest.mark.parametrize("label", ["Prompted\xa0", "送信したメッセージ: ", "Skrev prompt: "])
def test_takeout_is_read_by_conversation_in_any_language(quick, load, label):
    def entry(asked, reply, chat, minute):
        return {
            "header": "Gemini Apps",
            "title": label + asked,
            "time": f"2026-04-05T08:{minute}:00Z",
            "details": [{"url": f"https://gemini.google.com/app/{chat}"}],
            "safeHtmlItem": [{"html": f"<p>{reply}</p>"}],
        }

    load([entry(Q2, A2, "b2", 40), entry(Q, A, "a1", 30)])
    assert said(quick) == BOTH
    assert [pair.conversation for pair in quick.pairs()] == ["a1", "b2"]


def test_librechats_errors_and_citation_marks_are_left_out(quick, load):
    cited = "\ue203Three times\ue204 their height. \ue202turn0search0\\ue202turn1news2"
    texts = [Q, cited, Q2, "An error occurred while the request was being handled."]
    listed = [{"isCreatedByUser": n % 2 == 0, "text": text} for n, text in enumerate(texts)]
    listed[-1]["error"] = True
    report = load({"messages": listed})
    assert said(quick) == [(Q, A), (Q2, "")]
    assert [(skip.count, "error" in skip.reason) for skip in report.skips] == [(1, True)]


def test_jan_is_dated_by_the_id_when_the_time_is_zero(quick, load):
    row = {"object": "thread.message", "role": "user", "content": Q, "created_at": 0}
    load([row | {"id": "01ARYZ6S41TSV4RRFFQ69G5FAV"}])
    assert quick.pairs()[0].time.timestamp() == pytest.approx(1469918176.385, abs=0.5)


def test_a_log_that_repeats_its_history_gives_each_pair_once(quick, load):
    def request(*texts):
        roles = ["user", "assistant"] * 2
        listed = [{"role": r, "content": text} for r, text in zip(roles, texts[:-1], strict=False)]
        return {"messages": listed, "response": texts[-1]}

    branch = ("And lilies?", "Deeper.")
    report = load([request(Q, A), request(Q, A, Q2, A2), request(Q, A, *branch)])
    assert said(quick) == [*BOTH, branch]
    assert (report.conversations, skipped(report, "repeats")) == (2, 4)


def test_grok_gives_its_active_branch_without_cards(quick, load):
    def response(key, parent, sender, text):
        time = {"$date": {"$numberLong": str(int(WHEN.timestamp() * 1000))}}
        fields = {"_id": key, "parent_response_id": parent, "sender": sender, "message": text}
        return {"response": fields | {"create_time": time}}

    card = '<grok:render card_id="1"><argument name="citation_id">3</argument></grok:render>'
    responses = [response("q", None, "human", Q), response("a", "q", "ASSISTANT", A + card)]
    responses.append(response("b", "q", "grok-3", "A metre or so."))
    chat = {"conversation": {"id": "g", "leaf_response_id": "a"}, "responses": responses}
    report = load({"conversations": [chat], "projects": []})
    assert [(pair.input, pair.reply, pair.time) for pair in quick.pairs()] == [(Q, A, WHEN)]
    assert skipped(report, "branch") == 1


@pytest.mark.parametrize(
    ("user", "assistant"),
    [
        ("## You\n\n", "## Assistant\n\n"),
        ("### 👤 User\n", "### 🤖 Gemini 2.5\n"),
        ("#### You said:\n", "#### ChatGPT said:\n"),
        ("**Me:** ", "**Claude:** "),
        ("---\n\n**User**\n\n", "---\n\n**Copilot**\n\n"),
        ("Human: ", "AI: "),
    ],
)
def test_a_transcript_comes_in_as_pairs(quick, load, user, assistant):
    text = "".join(f"{user}{asked}\n\n{assistant}{reply}\n\n" for asked, reply in BOTH)
    load(f"# Bulbs\n\n{text}", "chat.md")
    assert said(quick) == BOTH
    assert [one.title for one in quick.conversations()] == ["Bulbs"]


def test_headings_tables_and_dialogue_in_a_reply_stay_in_it(quick, load):
    reply = "## Answer\n\nUser: hi\n\n| Question | Answer |\n| - | - |\n\n```\n## You\n```"
    load(f"## You\n{Q}\n## Assistant\n{reply}\n", "chat.md")
    assert said(quick) == [(Q, reply)]


def test_notes_that_are_no_transcript_are_refused(load):
    with pytest.raises(FormatError, match="transcript"):
        load("# Bulbs\n\nYou plant them in autumn.\n", "notes.md")


def mem0(text, user="ada"):
    return {"id": text, "memory": text, "user_id": user, "created_at": WHEN.isoformat()}


def test_mem0s_memories_become_dated_facts_beside_the_stores_own(quick, load):
    own = quick.add_fact("I keep bees.")
    export = {"results": [mem0("Is allergic to latex"), mem0("Grows tulips")]}
    assert [load(export).added, load(export).added] == [2, 0]
    brought = [pair for pair in quick.pairs() if pair.id != own.id]
    assert {(p.conversation, p.model, p.time) for p in brought} == {
        (own.conversation, "mem0", WHEN)
    }
    assert {"Is allergic to latex", "Grows tulips"} < {entry.text for entry in quick.profile()}


def test_the_memories_of_two_people_are_not_mixed(quick, load):
    with pytest.raises(FormatError, match="bo"):
        load({"results": [mem0("Grows tulips"), mem0("Hates tulips", "bo")]})
    assert not quick.pairs()


def test_claudes_memories_are_read_beside_its_chats(quick, tmp_path):
    quick.add_fact("My PIN is in the drawer.")
    quick.forget("My PIN is in the drawer.")
    note = "**Garden**\n\nAda grows tulips. Her soil is clay.\n\n- **Style:** short answers\n"
    file = {"content": "---\nname: bees\n---\nKeeps two hives.", "updated_at": WHEN.isoformat()}
    listed = [{"sender": "human", "text": Q}, {"sender": "assistant", "text": A}]
    with ZipFile(tmp_path / "claude.zip", "w") as archive:
        archive.writestr("conversations.json", json.dumps([{"uuid": "c", "chat_messages": listed}]))
        memories = [{"conversations_memory": note, "memory_files": [file]}]
        archive.writestr("memories.json", json.dumps(memories))
    assert [quick.import_file(tmp_path / "claude.zip").added for _ in range(2)] == [5, 0]
    assert {pair.input: pair.time for pair in quick.pairs() if pair.model == "Claude"} == {
        "Ada grows tulips.": None,
        "Her soil is clay.": None,
        "Style: short answers": None,
        "Keeps two hives.": WHEN,
    }
