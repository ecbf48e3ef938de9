"""Files as people save them read as clean ones do; broken ones name the place and the cause."""

import gzip
import io
import json
import random
import tracemalloc

import pytest

from recallscope.errors import FormatError, InputError
from recallscope.formats import limits
from recallscope.formats.files import json_stream
from recallscope.formats.files.rows import read_rows
from recallscope.formats.first_pass import read_history
from tests.support.exports import diary, gpt_chat, lines, named, pairs_of, said, zipped

CSV = 'time,input,reply\n2024-03-10T09:00,„Gruß“ vom Café?,"One, two\nthree"\n,Again,Yes\n'
JSONL = (
    '{"time": "2024-03-10T09:00", "input": "„Gruß“ vom Café?", "reply": "One, two\\nthree"}\n'
    '{"input": "Again", "reply": "Yes"}\n'
)
CLEAN = pairs_of(JSONL)
DECLARED = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
UNDECLARED = ["utf-16-le", "utf-16-be", "cp1252"]


def delimited(delimiter):
    return CSV.replace(",", delimiter).replace(f"One{delimiter}", "One,")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", DECLARED + UNDECLARED)
def test_encoding_and_line_ends_change_nothing(encoding, newline):
    for text in (CSV, JSONL):
        data = text.replace("\n", newline).encode(encoding)
        name = encoding if encoding in UNDECLARED else None
        assert pairs_of(data, "chat.txt", encoding=name) == CLEAN


@pytest.mark.parametrize("encoding", UNDECLARED)
def test_an_undeclared_encoding_is_asked_for(encoding):
    for text in (CSV, JSONL, "input,reply\nCafé,Yes\n"):
        with pytest.raises(FormatError, match=r"chat.txt, line \d.*not utf-8 text.*--encoding"):
            said(text.encode(encoding), "chat.txt")


def test_the_first_undecodable_byte_is_placed():
    data = ("input,reply\n" + "Grüße,Yes\n" * 20_000).encode() + "Café,No\n".encode("cp1252")
    for file in (named(data, "chat.csv"), zipped({"a.json": diary(1), "chat.csv": data})):
        with pytest.raises(FormatError, match="csv, line 20,002, column 4: this is not utf-8"):
            said(file)


def test_valid_utf8_is_never_read_as_anything_else():
    rng = random.Random(0)
    for _ in range(200):
        first = rng.choice([0xC0, 0x410, 0x4E00, 0x6300, 0xAC00, 0x1F600])
        text = "".join(chr(first + rng.randrange(60)) for _ in range(rng.randint(1, 5)))
        encoding = rng.choice([None, "cp1252"])
        assert said(f"input,reply\n{text},ok\n", "a.csv", encoding=encoding) == [(text, "ok")]


@pytest.mark.parametrize(
    "text",
    [
        delimited(";"),
        delimited("\t"),
        "sep=;\n" + delimited(";"),
        "My chats, March\n\n,,\n" + CSV,
        "[Export] of March\n" + CSV,
        CSV.replace("time,input,reply", " Created At (UTC) , QUESTION ,Answer,,"),
        CSV.replace("time,input,reply", "Timestamp,Prompt,Response"),
        CSV.replace("\n,Again", "\n\n,,\ntime,input,reply\n, Again") + "\n\n\x1a",
        "\n\n" + JSONL.replace("}\n", "}\n\n{}\n\ufeff"),
        JSONL.replace('"input"', '"Question"').replace('"reply"', '"ANSWER"'),
        json.dumps([json.loads(line) for line in JSONL.splitlines()], indent=2),
    ],
)
def test_layout_and_column_names_change_nothing(text):
    assert pairs_of(text, "chat.csv") == CLEAN


def test_a_lone_surrogate_becomes_a_replacement_mark():
    assert said(rb'{"input": "a\ud83db", "reply": "\ud83d\ude00"}') == [("a\ufffdb", "😀")]


@pytest.mark.parametrize(("encoding", "text"), [("cp1251", "Где мой ключ"), ("gbk", "钥匙在哪里")])
def test_another_script_is_not_garbled_in_silence(encoding, text):
    data = f"input,reply\n{text},ok\n".encode(encoding)
    with pytest.raises(FormatError, match="--encoding"):
        said(data, "chat.csv")
    assert said(data, "chat.csv", encoding=encoding) == [(text, "ok")]


@pytest.mark.parametrize("option", [{"encoding": "rot13"}, {"timezone": "../Mars"}])
def test_an_unknown_encoding_or_zone_is_refused(option):
    with pytest.raises(InputError, match="is not a"):
        said(CSV, "chat.csv", **option)


def test_columns_that_are_not_imported_are_named():
    history = read_history(named("input,reply,mood\nQ,A,calm\n", "chat.csv"))
    assert history.notes == ['These columns are not imported: "mood".']


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", JSONL + '{"input": "x" "reply"}\n', "a.jsonl, line 3, column 14: .*valid JSON"),
        ("a.jsonl", JSONL + '{"input": "cut', "line 3, .*incomplete"),
        ("a.json", json.dumps(diary(2))[:-1], "before its list is closed"),
        ("a.jsonl", JSONL + '{"input": "x", "said": "y"}', 'line 3: .*"said".*no "input" and'),
        ("a.jsonl", JSONL + '{"input": {"a": 1}, "reply": ""}', "line 3: the input must be text"),
        ("a.jsonl", '{"input": "x", "time": "March"}', 'line 1: the time "March" is not a whole'),
        ("a.jsonl", '{"kind": "summary", "text": "x"}', "needs its text and its sources"),
        ("a.csv", CSV + ',"never closed\nand on\n', "line 5: a quote is opened and never closed"),
        ("a.csv", CSV + ",Red, green,Yes\n", "line 5: the row has 4 cells under 3"),
        ("a.csv", "time,reply\n,Yes\n", "line 1: .*the columns input and reply"),
        ("a.json", [{**gpt_chat("Q"), "mapping": []}], 'item 1: "mapping" must be an object'),
        ("a.json", "", "a.json: the file is empty"),
        ("a.json", bytes(range(256)), "line 1: this is not utf-8 text"),
        ("a.gz", gzip.compress(b"[]"), "unpack it first"),
        ("a.parquet", b"PAR1 cut", "Parquet file is damaged"),
        ("a.xlsx", zipped({"xl/workbook.xml": "x"}).getvalue(), "save the sheet as CSV"),
        ("a.zip", zipped({"a.json": diary(9)}).getvalue()[:-30], "archive is damaged"),
        ("a.zip", zipped({"photo.png": "x"}).getvalue(), "no chat history"),
        ("a.zip", zipped({"a.json": diary(1), "b.json": "[{"}).getvalue(), "a.zip/b.json, line 1"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_broken_file_names_itself_the_place_and_the_cause(name, data, message):
    with pytest.raises(FormatError, match=message) as failure:
        said(data, name)
    assert str(failure.value).startswith(name) and "\n" not in str(failure.value)


def test_files_beside_the_folder_of_an_account_export_are_read():
    files = {
        "account/conversations.json": [gpt_chat("Q", "A")],
        "account/uploads/log.csv": "input,reply\nAttached,No\n",
        "notes.csv": "input,reply\nMine,Yes\n",
    }
    assert said(zipped(files)) == [("Q", "A"), ("Mine", "Yes")]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FormatError, match=r"There is no file at .*absent\.json"):
        read_history(tmp_path / "absent.json")


class TestLimits:
    @pytest.mark.parametrize("depth", [limits.NESTING + 1, 200_000])
    def test_nesting(self, depth):
        with pytest.raises(FormatError, match="nested deeper than the limit of 100"):
            said('{"input": "Q", "reply": "A", "x": ' + "[" * depth + "]" * depth + "}")

    def test_message_length(self):
        most = "x" * 2_000_000
        for text in (lines({"input": "Q", "reply": most}), f"input,reply\nQ,{most}\n"):
            assert said(text, "chat.txt") == [("Q", most)]
            with pytest.raises(FormatError, match=r"line [12]: .*limit of 2,000,000"):
                said(text.replace("x", "xxx", 1), "chat.txt")

    def test_expansion_is_refused_before_anything_is_unpacked(self):
        reports = []
        with pytest.raises(FormatError, match="limit of 200 times its packed size"):
            read_history(zipped({"a.json": b" " * 34 * 2**20}), progress=reports.append)
        assert not reports

    def test_archives_inside_archives(self):
        file = zipped({"a.jsonl": JSONL})
        for _ in range(limits.ARCHIVE_DEPTH):
            file = zipped({"inner.zip": file.getvalue()})
        with pytest.raises(FormatError, match="nested more than 2 deep"):
            said(file)

    @pytest.mark.parametrize("limit", ["TEXT_BYTES", "PAIRS", "RECORD_CHARACTERS"])
    def test_sizes(self, monkeypatch, limit):
        monkeypatch.setattr(limits, limit, 1)
        for text in (JSONL, CSV):
            with pytest.raises(FormatError, match="limit of"):
                said(text, "chat.txt")


@pytest.mark.parametrize("chunk", [1, 7, 64])
def test_records_may_straddle_the_reading_window(monkeypatch, chunk):
    rows = [
        {**row, "input": "é😀\\" * n, "x": [True, None, -1.5e-9]} for n, row in enumerate(diary(9))
    ]
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    for text in (json.dumps(rows, indent=1), lines(*rows)):
        assert [value for _, value, _ in json_stream.json_values("a", io.StringIO(text))] == rows


def test_a_large_export_is_never_in_memory_whole(tmp_path):
    path = tmp_path / "conversations.json"
    chats = [{**gpt_chat("Q", "A", id=str(n)), "ballast": "x" * 200_000} for n in range(150)]
    path.write_text(json.dumps(chats))
    reports = []
    tracemalloc.start()
    try:
        assert len(read_history(path, progress=reports.append).pairs) == 150
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 3
    assert len(reports) > 10 and reports[-1].done == reports[-1].total


def test_other_tables_are_read_by_their_own_columns():
    columns = {"question": ("ask",), "fact": ()}
    rows = read_rows(b"Checks\nASK;Fact\nWho?;Ada\n", columns, required=["question"])
    assert list(rows) == [("line 3", {"question": "Who?", "fact": "Ada"})]
    with pytest.raises(FormatError, match="line 1: a row must have the column question"):
        list(read_rows(b'{"fact": "Ada"}', columns, required=["question"]))
