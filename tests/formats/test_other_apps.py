"""The history files of LibreChat, LM Studio, Jan, DeepSeek, Gemini and `llm`."""

import json
from datetime import UTC, datetime

import pytest

from recallscope.errors import FormatError
from tests.support.stores import shared_data

WHEN = datetime(2026, 4, 5, 8, 30, tzinfo=UTC)
ISO, MS = WHEN.isoformat(), int(WHEN.timestamp() * 1000)
Q, A, OLD = "How deep do tulips go?", "Three times their height.", "A metre or so."


def librechat(id, parent, text, **more):
    fields = {"messageId": id, "parentMessageId": parent, "createdAt": ISO, "text": text}
    return {**fields, "isCreatedByUser": text == Q, **more}


def deepseek(id, parent, children, kind, text):
    message = {"inserted_at": ISO, "fragments": [{"type": kind, "content": text}]}
    return {"id": id, "parent": parent, "children": children, "message": message}


def lm_studio(text):
    step = {"type": "contentBlock", "content": [{"type": "text", "text": text}]}
    return {"type": "multiStep", "role": "assistant", "steps": [step]}


def jan(role, text):
    content = [{"type": "text", "text": {"value": text}}]
    return {
        "object": "thread.message",
        "thread_id": "t",
        "role": role,
        "content": content,
        "created": MS,
    }


FORKS = [librechat("b", "a", OLD), librechat("c", "a", A)]
ASKS = {"type": "singleStep", "role": "user", "content": [{"type": "text", "text": Q}]}
SHAPES = {
    "librechat flat": {"conversationId": "x", "messages": [librechat("a", None, Q), *FORKS]},
    "librechat tree": {
        "conversationId": "x",
        "messagesTree": [librechat("a", None, Q, children=FORKS)],
    },
    "deepseek": {
        "id": "x",
        "inserted_at": ISO,
        "mapping": {
            "root": {"id": "root", "parent": None, "children": ["1"], "message": None},
            "1": deepseek("1", "root", ["2", "3"], "REQUEST", Q),
            "2": deepseek("2", "1", [], "RESPONSE", OLD),
            "3": deepseek("3", "1", [], "RESPONSE", A),
        },
    },
    "lm studio": {
        "createdAt": MS,
        "messages": [
            {"currentlySelected": 0, "versions": [ASKS]},
            {"currentlySelected": 0, "versions": [lm_studio(A), lm_studio(OLD)]},
        ],
    },
    "jan": [jan("user", Q), jan("assistant", A)],
    "gemini": [
        {
            "header": "Gemini Apps",
            "title": f"Prompted {Q}",
            "time": ISO,
            "safeHtmlItem": [{"html": f"<p>{A}</p>"}],
        }
    ],
    "ai studio": {
        "chunkedPrompt": {
            "chunks": [
                {"role": "user", "text": Q, "createTime": ISO},
                {"role": "model", "text": OLD, "isThought": True},
                {"role": "model", "text": A},
            ]
        }
    },
    "llm": [{"prompt": Q, "response": A, "conversation_id": "x", "datetime_utc": ISO[:19]}],
}


def written(tmp_path, value, name="history.json"):
    (tmp_path / name).write_text(json.dumps(value))
    return tmp_path / name


@pytest.mark.parametrize("name", SHAPES)
def test_the_active_branch_is_read_with_its_date(quick, tmp_path, name):
    quick.import_file(written(tmp_path, SHAPES[name]))
    assert [(pair.input, pair.reply, pair.time) for pair in quick.pairs()] == [(Q, A, WHEN)]


def test_every_sample_shape_holds_the_same_two_pairs_or_its_facts(quick):
    chat = [("When do I prune the pear?", "In late winter."), ("And the plum?", "In summer.")]
    facts = {
        "mem0.json": [("Has a pear tree and a plum tree", "")],
        "claude-memories.json": [
            ("The user has a pear tree and a plum tree.", ""),
            ("Prefers short answers", ""),
        ],
    }
    for file in shared_data("shapes").iterdir():
        found = [
            (pair.input, pair.reply) for pair in quick.import_file(file, preview=True).examples
        ]
        assert found == facts.get(file.name, chat), file.name


def test_one_odd_conversation_does_not_cost_the_others(quick, tmp_path):
    odd = {"id": "y", "inserted_at": ISO, "mapping": "not an object"}
    report = quick.import_file(written(tmp_path, [SHAPES["deepseek"], odd]))
    assert report.added == 1
    assert [(skip.unit, skip.count) for skip in report.skips if "mapping" in skip.reason] == [
        ("conversation", 1)
    ]


def test_claudes_manifest_says_what_to_download(quick, tmp_path):
    manifest = {
        "data_files": [{"filename": "conversations-000.zip", "export_url": "https://example.org"}]
    }
    with pytest.raises(FormatError, match=r"(?i)download"):
        quick.import_file(written(tmp_path, manifest, "manifest-1.json"))


def test_hidden_and_group_messages_of_sillytavern_are_kept_with_names(quick, tmp_path):
    lines = [
        {"user_name": "Me", "character_name": "Inn", "chat_metadata": {}},
        {"name": "Me", "is_user": True, "is_system": True, "mes": Q},
        {"name": "Ada", "is_user": False, "mes": A},
        {"name": "Bo", "is_user": False, "mes": OLD},
    ]
    (tmp_path / "inn.jsonl").write_text("\n".join(map(json.dumps, lines)))
    quick.import_file(tmp_path / "inn.jsonl")
    assert [(pair.input, pair.reply) for pair in quick.pairs()] == [(Q, f"Ada: {A}\n\nBo: {OLD}")]


def test_a_named_encoding_is_decoded_strictly(quick, tmp_path):
    file = tmp_path / "old.csv"
    file.write_bytes("input,reply\nŁódź leży w Polsce.,Zgadza się.\n".encode("cp1250"))
    with pytest.raises(FormatError, match=r"(?i)utf-8"):
        quick.import_file(file, encoding="utf-8")
    assert quick.import_file(file, encoding="cp1250").encodings == ("cp1250",)
    assert quick.pairs()[0].input == "Łódź leży w Polsce."


@pytest.mark.parametrize(
    "said",
    ["钥匙？", "Un café", "Где Иван?", "ok 👍", "抽屉 drawer", "Łódź", "Use charset=cp1252 ½"],
)
def test_a_short_file_in_utf_8_is_read_as_such(quick, tmp_path, said):
    (tmp_path / "short.csv").write_bytes(f"input,reply\n{said},Noted.\n".encode())
    assert quick.import_file(tmp_path / "short.csv", preview=True).examples[0].input == said


def jan_thread(*links):
    """Each link is an id, a role, a text and the message's metadata."""
    lines = ({**jan(role, text), "id": id, "metadata": meta} for id, role, text, meta in links)
    return "\n".join(map(json.dumps, lines))


@pytest.mark.parametrize(
    ("choice", "reply"), [({}, A), ({"activeChildId": "b"}, OLD), ({"activeChildId": "gone"}, A)]
)
def test_jan_shows_the_version_that_was_chosen_or_else_the_latest(quick, tmp_path, choice, reply):
    file = tmp_path / "messages.jsonl"
    file.write_text(
        jan_thread(
            ("a", "user", Q, {"parentId": None, **choice}),
            ("b", "assistant", OLD, {"parentId": "a"}),
            ("c", "assistant", A, {"parentId": "a"}),
        )
    )
    report = quick.import_file(file)
    assert [(pair.input, pair.reply) for pair in quick.pairs()] == [(Q, reply)]
    assert [skip.count for skip in report.skips if "active branch" in skip.reason] == [1]


def test_lm_studio_pairs_have_the_times_of_their_replies(quick, tmp_path):
    messages = []
    for day in (1, 2):
        reply = lm_studio(f"{A} {day}")
        reply["steps"][0]["stepIdentifier"] = f"{MS + day * 86_400_000}-0.5"
        messages += [{"versions": [ASKS]}, {"versions": [reply]}]
    file = tmp_path / "1.conversation.json"
    file.write_text(json.dumps({"name": "Bulbs", "createdAt": MS, "messages": messages}))
    quick.import_file(file)
    assert [(pair.time - WHEN).days for pair in quick.pairs()] == [1, 2]


def test_takeouts_web_page_is_refused_with_the_way_to_get_json(quick, tmp_path):
    file = tmp_path / "MyActivity.html"
    file.write_text("<html><head><title>My Activity</title></head></html>")
    with pytest.raises(FormatError, match="web page; export the chats as JSON"):
        quick.import_file(file)


@pytest.mark.parametrize("time", ["2026-04-05T08:30:00", "2026-04-05T09:30:00+0100", ISO])
def test_llm_logs_are_in_utc_unless_they_give_an_offset(quick, tmp_path, time):
    (tmp_path / "log.json").write_text(
        json.dumps([{"prompt": Q, "response": A, "datetime_utc": time}])
    )
    assert quick.import_file(tmp_path / "log.json", preview=True).start == WHEN


def saved(tmp_path, records, name="chat.json"):
    (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
    return tmp_path / name


def test_gemini_keeps_powers_and_passes_over_other_products(quick, tmp_path):
    search = {"header": "Search", "products": ["Search"], "title": "Searched for it", "time": ISO}
    html = [{"html": "<p>10<sup>6</sup> litres of H<sub>2</sub>O</p>"}]
    asked = {"header": "Gemini Apps", "title": f"Prompted {Q}", "time": ISO, "safeHtmlItem": html}
    report = quick.import_file(saved(tmp_path, [search, asked]))
    assert [pair.reply for pair in quick.pairs()] == ["10<sup>6</sup> litres of H<sub>2</sub>O"]
    assert [skip.reason for skip in report.skips] == ["an activity that is no prompt"]


@pytest.mark.parametrize(("kind", "reply"), [("TEMPLATE_RESPONSE", OLD), ("HOLOGRAM", "")])
def test_a_deepseek_reply_of_any_kind_keeps_two_questions_apart(quick, tmp_path, kind, reply):
    said = [("REQUEST", Q), (kind, OLD), ("REQUEST", "And lilies?"), ("RESPONSE", A)]
    nodes = {str(at): deepseek(str(at), str(at - 1), [], *one) for at, one in enumerate(said)}
    quick.import_file(saved(tmp_path, [{"id": "x", "mapping": nodes}]))
    assert [(one.input, one.reply) for one in quick.pairs()] == [(Q, reply), ("And lilies?", A)]


def test_a_chosen_reply_may_be_a_list(quick, tmp_path):
    asked, chosen = {"from": "human", "value": Q}, {"from": "gpt", "value": A}
    quick.import_file(saved(tmp_path, [{"conversations": [asked], "chosen": [chosen]}]))
    assert [pair.reply for pair in quick.pairs()] == [A]


def test_a_second_character_joining_does_not_make_the_earlier_pairs_new(quick, tmp_path):
    lines = [("Tom", Q), ("Ana", A), ("Tom", "And lilies?"), ("Bo", OLD)]
    chat = [{"name": n, "is_user": n == "Tom", "mes": text, "send_date": ISO} for n, text in lines]
    quick.import_file(saved(tmp_path, chat[:2], "chat.jsonl"))
    report = quick.import_file(saved(tmp_path, chat, "chat.jsonl"))
    assert [skip.reason for skip in report.skips] == ["already in the store"]
    assert [pair.reply for pair in quick.pairs()] == [A, f"Bo: {OLD}"]
    assert len(quick.conversations()) == 1


@pytest.mark.parametrize(
    "html",
    [
        "<p>Sure!</p><p>{}</p><p>Enjoy!</p>",
        "<h2>Bulbs &amp; corms</h2><ul><li>{}</li><li>That&#39;s all.</li></ul>",
    ],
)
def test_html_that_was_read_whole_is_not_called_unread(quick, tmp_path, html):
    reply = [{"html": html.format(A * 20)}]
    asked = {"header": "Gemini Apps", "title": f"Prompted {Q}", "time": ISO, "safeHtmlItem": reply}
    report = quick.import_file(saved(tmp_path, [asked]), timezone="UTC")
    assert A * 20 in quick.pairs()[0].reply
    assert (report.notes, report.skips) == ((), ())
