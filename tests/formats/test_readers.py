"""Each chat app's export gives the pairs that its user saw."""

import pytest

from recallscope.errors import FormatError
from recallscope.formats.first_pass import read_history
from tests.support.exports import EPOCH, gpt_chat, gpt_message, lines, named, pairs_of, said, zipped
from tests.support.stores import shared_data


def skips(data):
    return {reason: n for (_, reason), n in read_history(named(data)).skips.counts.items()}


def turn(role, content, **more):
    return {"role": role, "content": content, **more}


class TestChatGPT:
    def test_only_the_active_branch_is_kept(self):
        chat = gpt_chat("Name the cat", "Pebble")
        chat["mapping"]["other"] = {"message": gpt_message("assistant", "Moss"), "parent": "m0"}
        assert said([chat]) == [("Name the cat", "Pebble")]
        assert skips([chat]) == {"an alternative that is not on the active branch": 1}
        assert said([{**chat, "current_node": "other"}]) == [("Name the cat", "Moss")]
        assert said([{**chat, "current_node": None}]) == [("Name the cat", "Moss")]

    def test_links_give_the_order_although_a_reply_is_dated_before_its_question(self):
        chat = gpt_chat(gpt_message("user", "Q"), gpt_message("assistant", "A", time=EPOCH - 5))
        chat["mapping"] = dict(reversed(chat["mapping"].items()))
        (pair,) = pairs_of([chat], timezone="+08:00")
        assert (pair.input, pair.reply) == ("Q", "A")
        assert pair.time.isoformat() == "2024-03-10T00:30:00+08:00"

    def test_null_times_and_title_invent_no_date(self):
        messages = gpt_message("user", "Q", time=None), gpt_message("assistant", "A", time=None)
        (pair,) = pairs_of([{**gpt_chat(*messages, title=None), "create_time": EPOCH}])
        assert pair.time is None

    def test_instructions_reasoning_and_tools_are_nobodys_words(self):
        instructions = gpt_message("user")
        instructions["content"] = {"content_type": "user_editable_context", "user_profile": "x"}
        chat = gpt_chat(
            instructions,
            gpt_message("user", "x", metadata={"is_visually_hidden_from_conversation": True}),
            gpt_message("user", {"content_type": "image_asset_pointer"}, "What is it?"),
            gpt_message("assistant", "x", kind="thoughts"),
            gpt_message("assistant", "x", kind="reasoning_recap"),
            gpt_message("assistant", "x", recipient="bio"),
            gpt_message("tool", "x"),
            gpt_message("assistant", "A fern.", recipient="all", metadata={"model_slug": "m"}),
        )
        (pair,) = pairs_of([chat])
        assert (pair.input, pair.reply, pair.model) == ("What is it?", "A fern.", "m")
        assert sorted(skips([chat]).values()) == [1, 2, 2, 2]

    def test_a_voice_chat_keeps_its_transcript_and_a_reply_loses_its_link_markup(self):
        spoken = gpt_message("user", {"content_type": "audio_transcription", "text": "Where?"})
        reply = 'In \ue200entity\ue202["city","Oslo",0]\ue201. \ue200cite\ue202turn0\ue201'
        assert said([gpt_chat(spoken, reply)]) == [("Where?", "In Oslo.")]

    def test_a_question_answered_only_by_a_tool_stays_apart_from_the_next(self):
        call = gpt_message("assistant", "{}", recipient="dalle")
        assert said([gpt_chat("Draw it", call, "Thanks", "Welcome")]) == [
            ("Draw it", ""),
            ("Thanks", "Welcome"),
        ]

    def test_a_loop_of_links_is_refused(self):
        chat = gpt_chat("Q", "A")
        chat["mapping"]["m0"]["parent"] = "m1"
        with pytest.raises(FormatError, match=r"chat\.json, line 1, item 1: .*its own ancestor"):
            said([chat])

    def test_conversations_arrive_oldest_first(self):
        new = gpt_chat(gpt_message("user", "New", time=EPOCH + 9000), id="b")
        assert said([new, gpt_chat("Old")]) == [("Old", ""), ("New", "")]

    def test_a_zip_gives_its_shards_and_nothing_else(self):
        files = {
            "x/conversations-001.json": [gpt_chat("Second", "B", id="b")],
            "x/conversations-000.json": [gpt_chat("First", "A")],
            "x/shared_conversations.json": [{"id": "s", "conversation_id": "b", "title": "T"}],
            "x/file-attachment.csv": "question,answer\nNot,mine\n",
            "__MACOSX/x/conversations-000.json": b"\x00\x05\x16\x07",
        }
        assert said(zipped(files)) == [("First", "A"), ("Second", "B")]
        assert said(zipped({"inner.zip": zipped(files).getvalue()})) == said(zipped(files))

    def test_an_unpacked_export_is_read_from_its_folder(self, tmp_path):
        (tmp_path / "conversations.json").write_bytes(named([gpt_chat("Q", "A")]).getvalue())
        (tmp_path / "user.json").write_text("{}")
        assert [draft.pair.reply for draft in read_history(tmp_path).pairs] == ["A"]


class TestClaude:
    def test_text_blocks_win_over_text_and_thinking_is_left_out(self):
        blocks = [
            {"type": "thinking", "thinking": "x"},
            {"type": "tool_use", "name": "search"},
            {"type": "tool_result", "content": [{"type": "text", "text": "x"}]},
            {"type": "text", "text": "Seven."},
        ]
        messages = [
            {"sender": "human", "text": "How many?", "content": []},
            {"sender": "assistant", "text": "x Seven.", "content": blocks},
            {"sender": "human", "text": "", "content": [{"type": "text", "text": "Sure?"}]},
            {"sender": "assistant", "text": "x", "content": blocks[:1]},
            {"sender": "human", "text": ""},
            {"sender": "assistant", "text": ""},
        ]
        file = named([{"uuid": "c", "chat_messages": messages}], "conversations.json")
        assert said(file) == [("How many?", "Seven."), ("Sure?", "")]

    def test_reasoning_inside_an_older_exports_text_is_left_out(self):
        reply = {"sender": "assistant", "text": "Yes. <antThinking>A list?</antThinking> Here."}
        assert said([{"chat_messages": [reply]}]) == [("", "Yes. Here.")]

    def test_the_latest_branch_is_kept(self):
        messages = [
            {"uuid": "q", "parent_message_uuid": "0-4", "sender": "human", "text": "Name it"},
            {"uuid": "a", "parent_message_uuid": "q", "sender": "assistant", "text": "Pebble"},
            {"uuid": "b", "parent_message_uuid": "q", "sender": "assistant", "text": "Moss"},
        ]
        assert said([{"chat_messages": messages}]) == [("Name it", "Moss")]
        chosen = {"chat_messages": messages, "current_leaf_message_uuid": "a"}
        assert said([chosen]) == [("Name it", "Pebble")]


class TestOpenWebUI:
    @staticmethod
    def chat(**answer):
        messages = {
            "q": turn("user", "How many?", parentId=None, timestamp=EPOCH),
            "a": {"role": "assistant", "parentId": "q", **answer},
            "other": turn("assistant", "Nine.", parentId="q"),
        }
        history = {"messages": messages, "currentId": "a"}
        return {"history": history, "messages": [messages["other"]], "timestamp": EPOCH * 1000}

    def test_the_wrapper_and_the_list_are_optional(self):
        chat = self.chat(content='<details type="reasoning" done="true">\n> 9?\n</details>\nSeven.')
        for data in (chat, [chat], {"chat": chat}, [{"id": "c", "chat": chat}]):
            (pair,) = pairs_of(data)
            assert (pair.reply, pair.time.timestamp()) == ("Seven.", EPOCH)

    def test_an_answer_may_lie_in_output(self):
        output = [
            {"type": "reasoning", "content": [{"type": "output_text", "text": "9?"}]},
            {"type": "message", "content": [{"type": "output_text", "text": "Seven."}]},
        ]
        assert said(self.chat(content="", output=output)) == [("How many?", "Seven.")]


class TestSillyTavern:
    @pytest.mark.parametrize("header", [[], [{"user_name": "You", "character_name": "Ada"}]])
    def test_greeting_chosen_swipe_and_hidden_message(self, header):
        text = lines(
            *header,
            {"name": "Ada", "is_user": False, "mes": "Hello", "send_date": "June 19, 2023 2:20pm"},
            {"is_user": True, "mes": "Name it", "send_date": "2024-7-12@01h31m37s"},
            {"is_user": False, "is_system": True, "mes": "Hidden"},
            {"is_user": False, "mes": "Moss", "swipes": ["Pebble", "Moss"]},
        )
        assert said(text) == [("", "Hello"), ("Name it", "Hidden\n\nMoss")]
        assert [str(pair.time) for pair in pairs_of(text)] == [
            "2023-06-19 14:20:00",
            "2024-07-12 01:31:37",
        ]

    def test_a_time_that_cannot_be_read_leaves_the_pair_undated_and_says_so(self):
        history = read_history(named(lines({"is_user": True, "mes": "Hi", "send_date": "soon"})))
        assert history.pairs[0].pair.time is None
        assert "no date" in history.notes[0]


class TestOpenAI:
    MESSAGES = (
        turn("developer", "x"),
        turn("user", [{"type": "text", "text": "Weather?"}, {"type": "image_url"}]),
        turn("assistant", None, tool_calls=[{"id": "1"}]),
        turn("tool", "x"),
        turn("function", "x"),
        turn("assistant", "<think>maybe snow</think>Rain."),
    )

    def test_all_layouts_agree(self):
        messages = list(self.MESSAGES)
        for data in (messages, [messages], lines({"messages": messages}), lines(*messages)):
            assert said(data) == [("Weather?", "Rain.")]
            assert pairs_of(data)[0].time is None

    def test_each_line_is_a_conversation_and_may_lack_the_user(self):
        one, other = [turn("user", "Q")], [turn("assistant", "A")]
        for data in (lines(one, other), lines({"messages": one}, {"messages": other})):
            assert said(data) == [("Q", ""), ("", "A")]
            assert len({pair.conversation for pair in pairs_of(data)}) == 2

    def test_a_table_may_have_a_message_to_a_row(self):
        text = "Chat,Role,Text\na,User,Q\nb,User,Other\na,User,More\na,Assistant,A\n"
        assert said(text, "log.csv") == [("Q\n\nMore", "A"), ("Other", "")]

    @pytest.mark.parametrize(
        "rows",
        [
            ["03 assistant A2", "02 user Q2", "01 assistant A1", "00 user Q1"],
            ["02 assistant A2", "02 user Q2", "00 assistant A1", "00 user Q1"],
            ["02 user Q2", "02 assistant A2", "00 user Q1", "00 assistant A1"],
            ["00 user Q1", "00 assistant A1", "00 user Q2", "00 assistant A2"],
            ["05 user Q1", "04 assistant A1", "07 user Q2", "06 assistant A2"],
        ],
    )
    def test_messages_are_paired_whichever_end_is_listed_first(self, rows):
        cells = [row.split() for row in rows]
        listed = [turn(role, text, time=f"2024-03-01 10:{minute}") for minute, role, text in cells]
        for data in (lines(*listed), {"messages": listed}, {"data": listed}):
            assert said(data) == [("Q1", "A1"), ("Q2", "A2")]

    def test_turning_messages_round_is_noted_and_needs_their_times_to_show_it(self):
        newest_first = [turn("assistant", "A", time=EPOCH + 5), turn("user", "Q", time=EPOCH)]
        assert any("newest first" in note for note in read_history(named(newest_first)).notes)
        early_reply = [turn("user", "Q", time=EPOCH + 5), turn("assistant", "A", time=EPOCH)]
        assert said(early_reply) == [("Q", "A")]
        assert said([turn("assistant", "Hi"), turn("user", "Q")]) == [("", "Hi"), ("Q", "")]

    @pytest.mark.parametrize("key", ["response", "Answer", "completion", "output"])
    @pytest.mark.parametrize("under", ["messages", "conversations"])
    def test_a_reply_beside_the_messages_is_kept_once_or_counted(self, key, under):
        asked, answered = [turn("user", "Q")], [turn("user", "Q"), turn("assistant", "A")]
        for listed in (asked, answered):
            assert said({under: listed, key: "A"}) == [("Q", "A")]
            assert not skips({under: listed, key: "A"})
        assert sum(skips({under: answered, key: "B"}).values()) == 1

    def test_a_reply_that_explains_the_think_tag_keeps_it(self):
        reply = "Models write <think> and </think> around reasoning."
        question = "What does <think> mean?"
        assert said([turn("user", question), turn("assistant", reply)]) == [(question, reply)]


def test_sharegpt_leaves_out_calls_and_observations():
    roles = ("system", "human", "function_call", "observation", "gpt")
    turns = [{"from": role, "value": role} for role in roles]
    assert said([{"id": 0, "conversations": turns}]) == [("human", "gpt")]


def test_records_are_found_inside_a_wrapper():
    assert said({"version": 2, "conversations": [gpt_chat("Q", "A")]}) == [("Q", "A")]
    assert said({"data": [{"prompt": "Q", "response": "A"}]}) == [("Q", "A")]


@pytest.mark.parametrize("column", ["message", "Text", "content"])
def test_user_is_a_name_beside_a_column_of_what_was_said(column):
    history = read_history(named(f"user,{column},response\nkim,Q,A\n", "log.csv"))
    assert [(one.pair.input, one.pair.reply) for one in history.pairs] == [("Q", "A")]
    assert 'not imported: "user"' in " ".join(history.notes)
    assert said([{"user": "Q", "assistant": "A", column: "<u>Q</u><a>A</a>"}]) == [("Q", "A")]


def test_an_instruction_is_not_lost_beside_an_input():
    rows = [{"instruction": "Translate", "input": "Hund", "output": "Dog"}]
    assert said(rows) == [("Translate\n\nHund", "Dog")]


def test_an_archive_names_the_files_that_hold_no_history():
    history = read_history(zipped({"a.jsonl": lines({"input": "Q"}), "b.json": {"theme": "dark"}}))
    assert len(history.pairs) == 1
    assert history.skips.places == {
        ("file", "it is not a chat history that can be read"): "export.zip/b.json"
    }


@pytest.mark.parametrize(
    ("name", "format", "count", "start", "reply"),
    [
        ("chatgpt.json", "ChatGPT", 5, "Can you explain how photosynthesis", "Photosynthesis is"),
        ("claude-thinking.json", "Claude", 1, "Can you greet me?", "Hello there!"),
        ("open-webui.json", "Open WebUI", 1, "what was the ruling", "The principle"),
    ],
)
def test_real_exports(name, format, count, start, reply):
    history = read_history(shared_data(f"exports/{name}"))
    first = history.pairs[0].pair
    assert (history.formats, len(history.pairs), first.time.year) == ([format], count, 2025)
    assert first.input.startswith(start) and first.reply.startswith(reply)
