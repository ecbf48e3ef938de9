"""The `import` and `export` commands."""

import io
import json

import pytest

from tests.support.exports import diary, lines


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(lines(*diary(3)))
    return path


def test_import_counts_and_export_lists_pairs_in_order(cli, log, tmp_path):
    store = ("--store", tmp_path / "store")
    assert cli("import", log, "--preview", "--json", *store).json["added"] == 3
    assert not (tmp_path / "store").exists()
    first = cli("import", log, log, "--json", *store)
    assert (first.json["added"], first.json["skipped"]) == (3, 3)
    assert "Embedding pairs: 3 of 3" in first.err
    assert "Left out 3 pairs: already in the store." in cli("import", log, *store).out

    rows = [json.loads(line) for line in cli("export", *store).out.splitlines()]
    assert [{key: row[key] for key in diary(1)[0]} for row in rows[:3]] == diary(3)
    assert (rows[3]["kind"], rows[3]["sources"]) == ("summary", [row["id"] for row in rows[:3]])
    assert cli("export", "--json", *store).json == rows
    assert cli("export", tmp_path / "out.csv", "--json", *store).json["rows"] == 4
    assert (tmp_path / "out.csv").read_text("utf-8-sig").startswith("id,kind,conversation")


def test_one_broken_file_among_several_adds_nothing(cli, log, tmp_path):
    dated = tmp_path / "dated.csv"
    dated.write_text("date,question,answer\n01/02/2024,Q,A\n")
    store = ("--store", tmp_path / "store")
    failed = cli("import", log, dated, "--json", *store)
    assert (failed.status, failed.out) == (1, "")
    assert failed.err.splitlines()[-1].startswith('dated.csv, line 2: the date "01/02/2024"')
    assert not (tmp_path / "store").exists()
    (report,) = cli("import", dated, "--month-first", "--json", *store).json["files"]
    assert report["start"].startswith("2024-01-02")


def test_standard_input_and_the_size_limit(cli, log, memory, monkeypatch):
    memory.configure(max_pairs=2)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(log.read_bytes())))
    assert cli("import", "-", "--json", "--store", memory.path).json["over_limit"] == 1
