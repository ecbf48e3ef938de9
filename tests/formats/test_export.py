"""An export imports again without loss, and is safe to open."""

import csv
import io
import json

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import CancelledError, InputError
from recallscope.formats import batches
from recallscope.formats.cells import guard, unguard
from recallscope.records.memory import State
from recallscope.store.entries import Move
from tests.support.exports import diary, lines, named

AWKWARD = [
    "=1+1",
    "'=x",
    " @a",
    "-3",
    "\ttab",
    ' "a",b;\r\nc\r ',
    "nul\0\u2028",
    "<think>x</think>y",
]


def exported(memory, format="jsonl"):
    file = io.BytesIO()
    memory.export(file, format=format)
    return file.getvalue()


def tree(memory):
    snapshot = snapshot_of(memory)
    held = snapshot.summaries.items(State.QUARANTINED)
    levels = memory.pairs(), memory.summaries(), memory.megasummaries()
    return (*levels, held, snapshot.pinned, set(memory.conversations()))


@pytest.fixture
def other(tmp_path):
    with Memory.open(tmp_path / "other", background=False) as opened:
        yield opened


@pytest.fixture
def grown(memory):
    """Imported, pruned, edited and pinned pairs, chat turns, and summaries by a model."""
    memory.configure(window_size=4, window_overlap=1, keep_recent=0, persona="A keeper")
    awkward = [{"conversation": "=c", "input": text[:-1] + "."} for text in AWKWARD[:-1]]
    memory.import_file(named(lines(*diary(10), *awkward)))
    ids = [pair.id for pair in memory.pairs()]
    memory.import_file(named(lines(*diary(1, conversation="all pruned"))))
    memory.prune([*ids[:5], memory.pairs()[-1].id])
    memory.pin(ids[6])
    for pair_id, text in zip(ids[9:], AWKWARD, strict=True):
        memory.edit(pair_id, reply=text)
    for number in range(5):
        memory.chat(f"The crate code is {number}")
    memory.summarise()
    memory.rename_conversation("garden", "Leeks, mostly")
    runtime_of(memory).store.commit(Move((memory.summaries()[1].id,), State.QUARANTINED))
    return memory


def test_every_format_round_trips_the_whole_tree(grown, tmp_path):
    assert grown.megasummaries() and {s.method for s in grown.summaries()} == {
        "scripted",
        "extractive",
    }
    original, position = exported(grown), snapshot_of(grown).position
    for format in ("jsonl", "csv", "parquet"):
        path = tmp_path / f"out.{format}"
        assert grown.export(path) == original.count(b"\n")
        with Memory.open(tmp_path / format, background=False) as copy:
            copy.import_file(path)
            assert tree(copy) == tree(grown)
            assert exported(copy) == original
            assert copy.check().problems == ()
            assert copy.import_file(named(lines(*diary(10)))).added == 0
        assert grown.import_file(path).added == 0
    rows = [json.loads(line) for line in original.decode().splitlines()]
    bare = [
        {key: row[key] for key in ("conversation", "time", "input", "reply")}
        for row in rows
        if row.get("origin") == "chat"
    ]
    assert grown.import_file(named(lines(*bare))).skipped == 5
    assert snapshot_of(grown).position == position

    cells = [
        cell for row in csv.reader(io.StringIO(exported(grown, "csv").decode())) for cell in row
    ]
    assert "'=1+1" in cells and not [c for c in cells if c.lstrip().startswith(tuple("=+-@"))]
    assert "=1+1" in set(pandas.read_parquet(tmp_path / "out.parquet")["reply"])


def test_an_interrupted_tree_resumes_although_summarising_ran_meanwhile(memory, other, monkeypatch):
    memory.configure(window_size=4, window_overlap=1)
    memory.import_file(named(lines(*diary(16))))
    monkeypatch.setattr(batches, "PAIRS", 5)

    def stop(report):
        if other.pairs():
            raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        other.import_file(named(exported(memory)), progress=stop)
    assert len(other.pairs()) == 7
    other.summarise(extractive=True)
    other.import_file(named(exported(memory)))
    assert tree(other) == tree(memory)


def test_an_earlier_export_brings_back_no_forgotten_text(memory, other):
    rows = [*diary(3), {**diary(1, first=3)[0], "input": "The locker word is quince-58."}]
    memory.import_file(named(lines(*rows)))
    memory.chat("Mind quince-58")
    earlier = exported(memory)
    assert "quince-58" in memory.summaries()[0].text
    memory.forget("quince-58")
    assert memory.import_file(named(earlier)).added == 0
    assert b"quince" not in exported(memory)

    # This store never had the export's summary, only the pair that it quotes.
    other.import_file(named(lines(rows[-1])))
    other.forget("quince-58")
    report = other.import_file(
        named(b"\n".join(x for x in earlier.split(b"\n") if b"Mind" not in x))
    )
    assert report.added == 3 and b"quince" not in exported(other)
    assert len(other.summaries()) == 1 and other.check().ok


def test_a_regenerated_turn_is_not_added_again(memory):
    memory.chat("Name the cat")
    earlier = exported(memory)
    memory.regenerate()
    assert memory.import_file(named(earlier)).added == 0


def test_a_withheld_summary_is_not_exported(memory):
    memory.import_file(named(lines({"input": "The boat is red.", "reply": ""})))
    assert exported(memory).count(b"red.") == 2
    memory.edit(memory.pairs()[0].id, input="The boat is green.")
    assert b"red." not in exported(memory)


def test_a_tree_written_by_hand_keeps_its_links(memory):
    rows = [{**row, "kind": "pair", "id": f"p{n}"} for n, row in enumerate(diary(2))]
    rows.insert(0, {"kind": "megasummary", "id": "m", "text": "All leeks.", "sources": ["s"]})
    rows.append({"kind": "summary", "id": "s", "text": "Leeks.", "sources": ["p0", "p1"]})
    assert [memory.import_file(named(lines(*rows))).summaries for _ in range(2)] == [2, 0]
    (summary,), (top,) = memory.summaries(), memory.megasummaries()
    assert summary.sources == tuple(pair.id for pair in memory.pairs())
    assert (top.sources, top.time) == ((summary.id,), memory.pairs()[1].time)


def test_a_failed_export_names_the_path_and_leaves_no_scrap(memory, tmp_path):
    with pytest.raises(InputError, match=r"out\.csv cannot be written"):
        memory.export(tmp_path / "absent" / "out.csv")
    with pytest.raises(InputError, match="jsonl, csv, parquet or lance"):
        memory.export(tmp_path / "out.xml", format="xml")
    assert [path.name for path in tmp_path.iterdir()] == ["store"]


@given(st.text("'=+-@ \t\r\na＝", max_size=5))
def test_guarding_a_cell_can_be_undone(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip().startswith(tuple("=+-@＝"))
